"""All rows of a Parquet folder of which a `Study` holds a sample, left with Dask's workers."""

from typing import Any, NamedTuple

from featsift.data.files.roles import Study
from featsift.data.folder import open_folder


class Whole(NamedTuple):
    """The arguments of `fit` as Dask collections, less the rows that have no target."""

    X: Any
    y: Any
    groups: Any
    weights: Any
    n_rows_left_out: int


def open_whole(study: Study) -> Whole:
    """Only the target is read here."""
    table, y = open_folder(study.path, study.target)
    labels = y.to_frame() if y.ndim == 1 else y
    is_gap = labels.isna().any(axis=1)
    for name in labels.select_dtypes(["string", "object"]).columns:
        is_gap |= labels[name].fillna("") == ""
    if n_left_out := int(is_gap.sum().compute()):
        table, y = table[~is_gap], y[~is_gap]
    groups, weights = (
        table[study.roles[role]] if role in study.roles else None for role in ("groups", "weights")
    )
    return Whole(table[study.X.names], y, groups, weights, n_left_out)
