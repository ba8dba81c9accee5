"""All rows of a Parquet folder of which only a sample is held, left with Dask's workers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from featsift.data.folder import open_folder


class Whole(NamedTuple):
    """The arguments of `fit` as Dask collections, less the rows that have no target."""

    X: Any
    y: Any
    groups: Any
    weights: Any
    n_rows_left_out: int


def open_whole(path: Path, target: list[str], names: list[str], roles: Mapping[str, str]) -> Whole:
    """Only the target is read here."""
    table, y = open_folder(path, target)
    labels = y.to_frame() if y.ndim == 1 else y
    is_gap = labels.isna().any(axis=1)
    for name in labels.select_dtypes(["string", "object"]).columns:
        is_gap |= labels[name].fillna("") == ""
    if n_left_out := int(is_gap.sum().compute()):
        table, y = table[~is_gap], y[~is_gap]
    groups, weights = (
        table[roles[role]] if role in roles else None for role in ("groups", "weights")
    )
    return Whole(table[names], y, groups, weights, n_left_out)
