"""Folds that never look ahead."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from featsift.arrays import Array, IntArray
from featsift.models.splits import Fold
from featsift.parameters import check_number


class TimeOrderedSplit(BaseCrossValidator):
    """Each fold trains on the rows before a cut and holds out the next stretch of rows.

    The rows must be in time order. With `groups`, cuts fall where the group changes, and a group
    that is held out is not trained on: pass the times as groups to keep equal times together.
    Groups that run through all of time, as in a panel, cannot be kept apart and are ignored.

    Parameters
    ----------
    n_splits : int, default=5
        There are fewer folds where the rows have too few places to cut.
    gap : int, default=0
        How many rows before each cut are left out of training.

    Examples
    --------
    >>> from featsift import TimeOrderedSplit
    >>> days = [1, 1, 2, 2, 2, 3]
    >>> [test.tolist() for _, test in TimeOrderedSplit(2).split(days, groups=days)]
    [[2, 3, 4], [5]]
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5, gap: int = 0) -> None:
        self.n_splits = n_splits
        self.gap = gap

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds that `split` gives."""
        return self.n_splits if X is None else len(list(self.split(X, y, groups)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        """Training rows and held-out rows, the earliest fold first."""
        check_number("n_splits", self.n_splits, 1, whole=True)
        check_number("gap", self.gap, 0, whole=True)
        rows = np.arange(X.shape[0] if hasattr(X, "shape") else len(X))
        if groups is not None and len(groups) != len(rows):
            raise ValueError(f"X has {len(rows)} rows but groups has {len(groups)}.")
        folds = self._cut(rows, None if groups is None else np.asarray(groups))
        if 2 * len(folds[-1][0]) < folds[-1][1][0]:
            folds = self._cut(rows, None)
        folds = [(train[: train.searchsorted(test[0] - self.gap)], test) for train, test in folds]
        if not len(folds[-1][0]):
            raise ValueError(f"gap={self.gap} leaves none of the {len(rows)} rows to train on.")
        return (fold for fold in folds if len(fold[0]))

    def _cut(self, rows: IntArray, groups: Array | None) -> list[Fold]:
        places = rows[1:] if groups is None else np.flatnonzero(groups[1:] != groups[:-1]) + 1
        if not len(places):
            raise ValueError("All rows share one time or group, so no later ones can be held out.")
        even = np.arange(1, self.n_splits + 1) * len(rows) / (self.n_splits + 1)
        after = np.minimum(places.searchsorted(np.ceil(even).astype(np.intp)), len(places) - 1)
        low, high = places[np.maximum(after - 1, 0)], places[after]
        cuts = sorted(set(np.where(even - low <= high - even, low, high).tolist()))
        folds = [(rows[:start], rows[start:end]) for start, end in pairwise([*cuts, len(rows)])]
        if groups is None:
            return folds
        return [(train[~np.isin(groups[train], groups[test])], test) for train, test in folds]
