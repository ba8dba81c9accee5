"""A model's settings that speak of columns, restated for the columns that it is given.

Left alone, `cat_features=[3]` or a monotone constraint would land on another column.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from featsift.arrays import IntArray
from featsift.data.dataset import Dataset
from featsift.models.boosters import library_of

_NAMING_COLUMNS = ("cat_features", "text_features", "categorical_features", "categorical_feature")
_ONE_PER_COLUMN = ("monotone_constraints", "monotonic_cst", "feature_types", "feature_weights")
_GROUPING_COLUMNS = ("interaction_constraints", "interaction_cst")


def narrowed_settings(model: Any, data: Dataset, columns: IntArray) -> dict[str, Any]:
    """What to set on a model that gets `columns`, in this order and maybe some twice."""
    settings, library = model.get_params(deep=False), library_of(model)
    changes: dict[str, Any] = {}

    def positions(wanted: Any, name: str) -> list[int]:
        is_mask = np.asarray(wanted).dtype == bool
        members = np.flatnonzero(wanted) if is_mask else data.table.locate(wanted, name)
        return np.flatnonzero(np.isin(columns, members)).tolist()

    for name in (*_NAMING_COLUMNS, *_ONE_PER_COLUMN, *_GROUPING_COLUMNS):
        value = settings.get(name)
        if isinstance(value, str) and value.startswith(("(", "[")):
            value = json.loads(value.replace("(", "[").replace(")", "]"))
        if value is None or isinstance(value, str):
            continue
        if name in _NAMING_COLUMNS:
            changes[name] = positions(value, name) or None
        elif name in _GROUPING_COLUMNS:
            groups = list(filter(None, (positions(list(group), name) for group in value)))
            changes[name] = json.dumps(groups) if library == "xgboost" else groups or None
        else:
            entries = _per_column(value, name, data)[columns].tolist()
            is_tuple = library == "xgboost" and name == "monotone_constraints"
            changes[name] = tuple(entries) if is_tuple else entries
    if library == "catboost" and not settings.keys() & {"cat_features", "text_features"}:
        # The others know a category by its dtype; CatBoost has to be told.
        changes["cat_features"] = np.flatnonzero(data.is_category[columns]).tolist() or None
    return changes


def _per_column(value: Any, name: str, data: Dataset) -> Any:
    if not isinstance(value, Mapping):
        if len(value) != data.n_columns:
            raise ValueError(f"{name} has {len(value)} entries, but X {data.n_columns} columns.")
        return np.asarray(value)
    entries = np.full(data.n_columns, int(name == "feature_weights"), dtype=object)
    entries[data.table.locate(list(value), name)] = list(value.values())
    return entries
