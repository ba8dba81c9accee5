"""Fold scores of k nearest neighbours and of ML-kNN."""

from abc import abstractmethod
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from featsift.arrays import Array, FloatArray
from featsift.models.mlknn import MLkNN, fit_posteriors, score_labels
from featsift.subsets.batch import Batch
from featsift.subsets.fast.base import RowScorer, is_finite_number
from featsift.subsets.fast.nearest import MAX_ROWS, nearest_rows
from featsift.subsets.refit import Refitter

#: With more training rows, a tree over a few columns beats comparing all pairs.
_MAX_TRAINING_ROWS = MAX_ROWS // 2
_PAIRS_PER_TASK = 2**25
_MAX_CELLS = 2**22


class _DistanceScorer(RowScorer):
    weighted = False

    @abstractmethod
    def _outputs(
        self, fold: int, batch: Batch, sides: list[FloatArray], stretch: FloatArray
    ) -> Array:
        """Per subset and test row: the prediction, or a probability per class or label."""

    @staticmethod
    def _can_search(model: Any, refitter: Refitter) -> bool:
        data, lengths = refitter.learner.data, [len(train) for train, _ in refitter.folds]
        return (
            isinstance(model.n_neighbors, Integral)
            and 0 < int(model.n_neighbors) < min(lengths)
            and max(lengths) <= _MAX_TRAINING_ROWS
            and data.n_rows * data.target.n_outputs <= 8 * _MAX_CELLS
        )

    @property
    def max_size(self) -> int:
        return _MAX_CELLS // self.data.n_rows // (16 if self.data.is_sparse else 1)

    def chunk_size(self, batch: Batch) -> int:
        return max(4, 2**30 // self._work(batch))

    def _work(self, batch: Batch) -> int:
        """A subset's cost, in pairs of rows."""
        n_rows, n_outputs = self.data.n_rows, self.data.target.n_outputs
        return n_rows * (n_rows * (batch.flips.shape[1] + 2) // 3 + 16 * (n_outputs + 32))

    def _score(self, batch: Batch) -> FloatArray:
        factors, task, metric = self.factors, self.data.task, self.scoring.metric
        assert metric is not None

        def score(fold: int, part: Batch) -> FloatArray:
            used = part.used()
            sides = self.columns(fold, used)
            outputs = self._outputs(fold, part.within(used), sides, factors[fold, used])
            if metric.response == "prediction" and task != "regression":
                outputs = (outputs > 0.5) * 1 if task == "multilabel" else outputs.argmax(axis=2)
            elif task == "regression" or (task, metric.response) == ("classification", "ranking"):
                outputs = outputs[..., -1]
            return self.scoring.measure(outputs, self.folds[fold][1])

        # Each task first sums the distances of the base, which should not be most of its work.
        task_size = len(self.folds) * _PAIRS_PER_TASK // self._work(batch)
        task_size = max(task_size, min(32, int(batch.base.sum())))
        n_cells = self.data.n_rows * (batch.flips.shape[1] + self.data.target.n_outputs)
        return self.each_fold(score, batch, min(task_size, _MAX_CELLS // n_cells))


class NeighborScorer(_DistanceScorer):
    """Euclidean kNN. Of rows at the same distance, the earlier training row is the nearer."""

    name = "neighbors"

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        truth = self.scoring.truth
        if self.data.task == "classification":
            truth = truth[:, None] == np.arange(len(self.scoring.classes))
        self._targets = truth.reshape(len(truth), -1).astype(np.float64)

    @staticmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        is_regression = refitter.learner.data.task == "regression"
        return (
            type(model) is (KNeighborsRegressor if is_regression else KNeighborsClassifier)
            and model.weights in ("uniform", "distance")
            and (model.metric, model.p) in [("minkowski", 2), ("euclidean", 2)]
            and not model.metric_params
            and _DistanceScorer._can_search(model, refitter)
        )

    def _outputs(
        self, fold: int, batch: Batch, sides: list[FloatArray], stretch: FloatArray
    ) -> Array:
        k, train = int(self.model.n_neighbors), self.folds[fold][0]
        rows, squared = nearest_rows(batch, sides[0], sides[1], stretch, k)
        if self.model.weights == "uniform":
            votes = np.ones(rows.size)
        else:  # Rows at no distance outvote all others.
            with np.errstate(divide="ignore"):
                votes = np.where(squared[..., :1] == 0, squared == 0, 1 / np.sqrt(squared))
        starts = np.arange(0, rows.size + 1, k)
        ballots = sparse.csr_array(
            (votes.ravel(), rows.ravel(), starts), shape=(len(starts) - 1, len(train))
        )
        # Summed in the same order as the votes, so that unanimous rows tie at exactly 1.
        total = ballots @ np.ones((len(train), 1))
        return (ballots @ self._targets[train] / total).reshape(*rows.shape[:2], -1)


class MLkNNScorer(_DistanceScorer):
    """ML-kNN on a label matrix."""

    name = "mlknn"

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        self._labels = [sparse.csr_array(self.scoring.truth[train]) for train, _ in self.folds]

    @staticmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        return (
            type(model) is MLkNN
            and refitter.learner.data.task == "multilabel"
            and is_finite_number(model.smoothing)
            and model.smoothing > 0
            and _DistanceScorer._can_search(model, refitter)
        )

    def _work(self, batch: Batch) -> int:
        return len(self.folds) * super()._work(batch)  # Training rows need neighbours too.

    def _outputs(
        self, fold: int, batch: Batch, sides: list[FloatArray], stretch: FloatArray
    ) -> Array:
        width, labels = np.ptp(sides[0], axis=1), self._labels[fold]
        stretch = (width > 0) * (1 / np.where(width > 0, width, 1) if self.model.scale else stretch)
        own, held_out = (
            nearest_rows(batch, sides[0], queries, stretch, int(self.model.n_neighbors))[0]
            for queries in (None, sides[1])
        )
        scores = []
        for training, test in zip(own.astype(np.int32), held_out.astype(np.int32), strict=True):
            posteriors = fit_posteriors(training, labels, labels, self.model.smoothing)
            scores.append(score_labels(test, labels, posteriors))
        return np.array(scores)
