"""Folds that spread every label evenly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from featsift.arrays import FloatArray, IntArray
from featsift.data.target import read_sparse_labels
from featsift.parallel import kernel
from featsift.parameters import check_number


class IterativeStratifiedKFold(BaseCrossValidator):
    """Shuffled k-fold splits of a label matrix, by iterative stratification.

    The label with the fewest rows still unplaced goes first, and each of its rows joins the fold
    that most lacks that label (Sechidis, Tsoumakas and Vlahavas, 2011). A full fold takes no more
    rows, so sizes differ by at most one.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    random_state : int, RandomState or None, default=0
        Seeds the order of the rows.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import IterativeStratifiedKFold
    >>> Y = np.repeat([[1, 0], [0, 1]], [3, 9], axis=0)
    >>> [Y[test].sum(axis=0).tolist() for _, test in IterativeStratifiedKFold(3).split(Y, Y)]
    [[1, 3], [1, 3], [1, 3]]
    """

    def __init__(self, n_splits: int = 5, *, random_state: Any = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def _iter_test_indices(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[IntArray]:
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        check_number("n_splits", self.n_splits, 2, n_rows, whole=True)
        if y is None:
            raise ValueError("IterativeStratifiedKFold needs the label matrix y.")
        order = check_random_state(self.random_state).permutation(n_rows)
        by_row = read_sparse_labels(y, n_rows)[order]
        by_label = by_row.tocsc()
        room = np.bincount(np.arange(n_rows) % self.n_splits)
        lacking = np.outer(np.diff(by_label.indptr), room / n_rows)
        fold_of = _deal_rows(
            by_row.indptr, by_row.indices, by_label.indptr, by_label.indices, lacking, room
        )
        for fold in range(self.n_splits):
            yield order[fold_of == fold]


@kernel
def _deal_rows(
    row_starts: IntArray,
    row_labels: IntArray,
    label_starts: IntArray,
    label_rows: IntArray,
    lacking: FloatArray,
    room: IntArray,
) -> IntArray:
    n_rows, n_labels = len(row_starts) - 1, len(label_starts) - 1
    fold_of = np.full(n_rows, -1)
    unplaced = label_starts[1:] - label_starts[:-1]
    while True:
        rarest = -1
        for label in range(n_labels):
            if unplaced[label] > 0 and (rarest < 0 or unplaced[label] < unplaced[rarest]):
                rarest = label
        if rarest < 0:
            break
        for row in label_rows[label_starts[rarest] : label_starts[rarest + 1]]:
            if fold_of[row] >= 0:
                continue
            labels = row_labels[row_starts[row] : row_starts[row + 1]]
            best, best_need = -1, (0.0, 0.0)
            for fold in range(len(room)):
                # Ties go to the fold that most lacks the row's other labels.
                overall = 0.0
                for label in labels:
                    overall += lacking[label, fold]
                need = (np.ceil(lacking[rarest, fold] - 0.5), overall)
                if room[fold] > 0 and (best < 0 or need > best_need):
                    best, best_need = fold, need
            fold_of[row] = best
            room[best] -= 1
            for label in labels:
                lacking[label, best] -= 1
                unplaced[label] -= 1
    for row in range(n_rows):
        if fold_of[row] < 0:
            fold_of[row] = room.argmax()
            room[fold_of[row]] -= 1
    return fold_of
