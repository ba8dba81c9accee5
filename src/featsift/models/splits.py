"""The caller's `cv` as a list of folds."""

import warnings
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from featsift.arrays import Array, IntArray
from featsift.data.dataset import Dataset
from featsift.models.stratification import IterativeStratifiedKFold
from featsift.parameters import check_number

#: Training rows and held-out rows.
Fold: TypeAlias = tuple[IntArray, IntArray]

# StratifiedGroupKFold tries every fold for every group in Python.
_MAX_GROUPS_TO_STRATIFY = 500


def make_folds(cv: Any, data: Dataset, seed: int) -> list[Fold]:
    """Materialise `cv` once: a number of folds, a splitter, or an iterable of index pairs."""
    if is_fold_count(cv):
        n_splits = 5 if cv is None else cv
        check_number("cv", n_splits, 2, whole=True)
        splits = _default_splits(int(n_splits), data, seed)
    elif hasattr(cv, "split") and not isinstance(cv, str):
        # Splitters that ignore groups warn when given them.
        routing = cv.get_metadata_routing() if hasattr(cv, "get_metadata_routing") else None
        takes_groups = routing is None or routing.consumes("split", ["groups"])
        groups = data.groups if takes_groups else None
        # Splitters count the rows of X, which a Dask collection may not know.
        X = np.empty((data.n_rows, 0)) if data.is_partitioned else data.table.native
        splits = cv.split(X, data.target.original, groups)
    elif hasattr(cv, "__iter__") and not isinstance(cv, str):
        splits = cv
    else:
        raise ValueError(f"cv must be a number, a splitter or (train, test) pairs, not {cv!r}.")

    rows = np.arange(data.n_rows)
    folds = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in splits]
    if not folds:
        raise ValueError("cv gave no split. A generator is spent by one fit: pass a list.")
    if hasattr(cv, "split") and data.groups is not None and _mixes(folds, data.groups):
        warnings.warn(
            f"cv={type(cv).__name__} puts rows of one group on both sides of a split, though "
            "groups were given. A number of folds keeps them apart.",
            UserWarning,
            stacklevel=2,
        )
    return folds


def is_fold_count(cv: Any) -> bool:
    """Whether `cv` gives only a number of folds, or none, and leaves the splitting to us."""
    return cv is None or isinstance(cv, Integral)


def is_in_time_order(folds: list[Fold]) -> bool:
    """Whether every fold holds out only rows that come after its training rows."""
    return all(train.max() < test.min() for train, test in folds)


def _mixes(folds: list[Fold], groups: Array) -> bool:
    """Groups that run through all of time, as in a panel, cannot be kept apart."""
    train, test = folds[0]
    return bool(np.isin(groups[test], groups[train]).any()) and not is_in_time_order(folds)


def folds_among(folds: list[Fold], rows: IntArray) -> list[Fold]:
    """The folds cut down to `rows`, as positions in them; those left with an empty side go."""
    cuts = [(np.isin(rows, train), np.isin(rows, test)) for train, test in folds]
    return [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in cuts if a.any() and b.any()]


def _default_splits(n_splits: int, data: Dataset, seed: int) -> Any:
    """Shuffled; stratified where there are classes or labels; grouped where there are groups."""
    y, groups = data.target.values, data.groups
    n_parts = data.n_rows if groups is None else len(np.unique(groups))
    if n_parts < 2:
        raise ValueError("groups has one group, so no rows can be held out.")
    settings = {"n_splits": min(n_splits, n_parts), "shuffle": True, "random_state": seed}
    strata = _strata(y, min(n_splits, n_parts)) if data.task == "classification" else None
    if groups is not None:
        if strata is not None and n_parts <= _MAX_GROUPS_TO_STRATIFY:
            splits = list(StratifiedGroupKFold(**settings).split(y, strata, groups))
            if all(len(test) for _, test in splits):
                return splits
        return GroupKFold(**settings).split(y, groups=groups)
    if strata is not None:
        return StratifiedKFold(**settings).split(y, strata)
    if data.task == "multilabel":
        labels = data.target.indicators
        return IterativeStratifiedKFold(min(n_splits, n_parts), random_state=seed).split(y, labels)
    return KFold(**settings).split(y)


def _strata(classes: IntArray, n_splits: int) -> IntArray | None:
    """Classes too small to reach every fold share one stratum; None if all of them are."""
    counts = np.bincount(classes)
    is_rare = counts < n_splits
    if is_rare.all():
        return None
    shared = is_rare.argmax() if counts[is_rare].sum() >= n_splits else counts.argmax()
    return np.where(is_rare[classes], shared, classes)
