"""ML-kNN, the multi-label nearest-neighbour classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import Array, FloatArray, IntArray, Matrix
from featsift.data.target import count_targets, read_labels
from featsift.models.neighbors import NeighborIndex
from featsift.models.rows import check_rows
from featsift.parallel import kernel, using_cores
from featsift.parameters import check_number


@dataclass(eq=False, repr=False)
class MLkNN(ClassifierMixin, BaseEstimator):
    """Multi-label k nearest neighbours (Zhang and Zhou, 2007).

    Each label's score is its posterior probability given how many of the row's neighbours carry
    it. In training, a row is not its own neighbour. Distances are Euclidean, with ties to the
    earlier row. A column of classes is also accepted, as one label per class.

    Parameters
    ----------
    n_neighbors : int, default=10
        Cut to the number of other training rows if there are fewer.
    smoothing : float, default=1.0
        Laplace smoothing of the priors and the neighbour counts.
    scale : bool, default=True
        Divide each column by its range on the training rows.
    n_jobs : int, optional
        Cores; by default all, or one inside a parallel job.

    Examples
    --------
    >>> from featsift import MLkNN
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> Y = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> MLkNN(n_neighbors=2).fit(X, Y).predict([[1], [13]]).tolist()
    [[1, 0], [0, 1]]
    """

    n_neighbors: int = 10
    smoothing: float = 1.0
    _: KW_ONLY
    scale: bool = True
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from numeric rows X, dense or sparse, and a 0/1 label matrix or classes y."""
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        check_number("smoothing", self.smoothing, 0, above=True)
        if y is None:
            raise ValueError("MLkNN requires y to be passed, but the target y is None.")
        X = self._check_rows(X, reset=True, ensure_min_samples=2)
        if count_targets(y) > 1:
            self._labels = sparse.csr_array(read_labels(y, X.shape[0]))
            self.classes_ = np.tile([0, 1], (self._labels.shape[1], 1))
        else:
            y = column_or_1d(y, warn=True)
            check_classification_targets(y)
            if len(y) != X.shape[0]:
                raise ValueError(f"X has {X.shape[0]} rows but y has {len(y)}.")
            self.classes_, codes = np.unique(y, return_inverse=True)
            self._labels = sparse.eye_array(len(self.classes_), format="csr")[codes]
        self._index = NeighborIndex(X, self.scale)
        with using_cores(self.n_jobs):
            neighbors = self._index.search(None, min(self.n_neighbors, X.shape[0] - 1))
        self.posteriors_ = fit_posteriors(neighbors, self._labels, self._labels, self.smoothing)
        return self

    def predict_proba(self, X: Any) -> FloatArray:
        """One probability per row and label; for classes they are scaled to sum to 1."""
        check_is_fitted(self)
        X = self._check_rows(X, reset=False)
        with using_cores(self.n_jobs):
            neighbors = self._index.search(X, self.posteriors_.shape[1] - 1)
        scores = score_labels(neighbors, self._labels, self.posteriors_)
        return scores if self.classes_.ndim == 2 else scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        """The labels whose probability is above one half, or the likeliest class."""
        scores = self.predict_proba(X)
        if self.classes_.ndim == 2:
            return (scores > 0.5).astype(int)
        return self.classes_[scores.argmax(axis=1)]

    def _check_rows(self, X: Any, **options: Any) -> Matrix:
        X = check_rows(self, X, accept_sparse="csr", dtype="numeric", **options)
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        return tags


def fit_posteriors(
    neighbors: IntArray, labels: sparse.csr_array, own_labels: sparse.csr_array, smoothing: float
) -> FloatArray:
    """P(label | j of the k neighbours carry it), of shape (n_labels, k + 1).

    Row i of `neighbors` indexes rows of `labels`; that row's own labels are `own_labels[i]`.
    """
    n_rows, k = neighbors.shape
    seen, with_label = np.zeros((2, labels.shape[1], k + 1))
    _tally_votes(
        neighbors,
        labels.indptr,
        labels.indices,
        own_labels.indptr,
        own_labels.indices,
        seen,
        with_label,
    )
    seen[:, 0] = n_rows - seen.sum(axis=1)

    def joint(counts: FloatArray) -> FloatArray:
        total = counts.sum(axis=1, keepdims=True)
        prior = (smoothing + total) / (2 * smoothing + n_rows)
        return prior * (smoothing + counts) / (smoothing * (k + 1) + total)

    present, absent = joint(with_label), joint(seen - with_label)
    return present / (present + absent)


def score_labels(
    neighbors: IntArray, labels: sparse.csr_array, posteriors: FloatArray
) -> FloatArray:
    """Each label's posterior for rows with these neighbours among the rows of `labels`."""
    scores = np.tile(posteriors[:, 0], (len(neighbors), 1))
    _look_up_votes(neighbors, labels.indptr, labels.indices, posteriors, scores)
    return scores


@kernel
def _count_votes(
    neighbors: IntArray, starts: IntArray, labels: IntArray, votes: IntArray, voted: IntArray
) -> int:
    """Add one row's neighbours to `votes`, and list in `voted` the labels that got any."""
    n_voted = 0
    for neighbor in neighbors:
        for entry in range(starts[neighbor], starts[neighbor + 1]):
            label = labels[entry]
            voted[n_voted] = label
            n_voted += votes[label] == 0
            votes[label] += 1
    return n_voted


@kernel
def _tally_votes(
    neighbors: IntArray,
    starts: IntArray,
    labels: IntArray,
    own_starts: IntArray,
    own_labels: IntArray,
    seen: FloatArray,
    with_label: FloatArray,
) -> None:
    votes, voted = np.zeros(len(seen), np.int64), np.zeros(len(seen) + 1, np.int64)
    for row in range(len(neighbors)):
        n_voted = _count_votes(neighbors[row], starts, labels, votes, voted)
        for label in own_labels[own_starts[row] : own_starts[row + 1]]:
            with_label[label, votes[label]] += 1
        for label in voted[:n_voted]:
            seen[label, votes[label]] += 1
            votes[label] = 0


@kernel
def _look_up_votes(
    neighbors: IntArray,
    starts: IntArray,
    labels: IntArray,
    posteriors: FloatArray,
    scores: FloatArray,
) -> None:
    votes, voted = np.zeros(len(posteriors), np.int64), np.zeros(len(posteriors) + 1, np.int64)
    for row in range(len(neighbors)):
        for label in voted[: _count_votes(neighbors[row], starts, labels, votes, voted)]:
            scores[row, label] = posteriors[label, votes[label]]
            votes[label] = 0
