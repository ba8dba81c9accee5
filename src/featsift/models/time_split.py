"""Folds that never look ahead."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from featsift.arrays import IntArray


class TimeOrderedSplit(BaseCrossValidator):
    """Each fold trains on the rows before a cut and holds out the next stretch of rows.

    The rows must be in time order. With `groups`, cuts fall where the group changes, and a group
    that is held out is not trained on. Pass the times as groups to keep equal times together.
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5) -> None:
        self.n_splits = n_splits

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """`n_splits`, or fewer where the rows have too few places to cut."""
        return self.n_splits if X is None else len(list(self.split(X, y, groups)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[IntArray, IntArray]]:
        """Training rows and held-out rows, the earliest fold first."""
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        rows = np.arange(n_rows)
        groups = rows if groups is None else np.asarray(groups)
        places = np.flatnonzero(groups[1:] != groups[:-1]) + 1
        if not len(places):
            raise ValueError("All rows share one time or group, so no later ones can be held out.")
        even = np.arange(1, self.n_splits + 1) * n_rows / (self.n_splits + 1)
        cuts = np.unique([places[np.abs(places - place).argmin()] for place in even])
        for start, end in zip(cuts, [*cuts[1:], n_rows], strict=True):
            train = rows[:start][~np.isin(groups[:start], groups[start:end])]
            if len(train):
                yield train, rows[start:end]


def can_keep_apart(groups: IntArray) -> bool:
    """Whether groups come and go over time, unlike those of a panel, which are always there."""
    folds = list(TimeOrderedSplit().split(groups, groups=groups))
    return len(folds) > 1 and all(2 * len(train) > test[0] for train, test in folds[1:])
