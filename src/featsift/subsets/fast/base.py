"""What the fast scorers share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.encoding import Kind
from featsift.parallel import spans, thread_map
from featsift.subsets.batch import Batch
from featsift.subsets.fast.scaling import scale_factors
from featsift.subsets.refit import Refitter

_MAX_KEPT_CELLS = 2**23


class FastScorer(ABC):
    """Gives the fold scores of one kind of model, bare or behind a scaler.

    A NaN score declines a subset, which is then refitted. That is how gaps, text and numerical
    trouble get scikit-learn's own answer, or its own error.
    """

    name: ClassVar[str]
    #: Whether the model, and with it the scaler, is fitted with row weights.
    weighted: ClassVar[bool] = True

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        self.model, self.scaler = model, scaler
        self.data, self.folds, self.scoring = (
            refitter.learner.data,
            refitter.folds,
            refitter.scoring,
        )
        self.is_plain = (self.data.kinds == Kind.NUMBER) & (self.data.moments.n_missing == 0)

    @staticmethod
    @abstractmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        """Whether this scorer is exact for the model, its settings and the task."""

    @property
    @abstractmethod
    def max_size(self) -> int:
        """Larger subsets are quicker, or leaner, to refit."""

    @abstractmethod
    def chunk_size(self, batch: Batch) -> int:
        """How many of these subsets to take at once: a fraction of a second's work."""

    @abstractmethod
    def _score(self, batch: Batch) -> FloatArray: ...

    def fold_scores(self, batch: Batch) -> FloatArray:
        """One row of fold scores per subset of the table's columns."""
        scores = np.full((len(batch), len(self.folds)), np.nan)
        is_open = np.append(self.is_plain, True)[batch.flips].all(axis=1)
        is_open &= batch.sizes <= self.max_size
        if is_open.any() and self.is_plain[batch.base].all():
            scores[is_open] = self._score(batch if is_open.all() else batch[is_open])
        if self.data.is_partitioned and not np.isfinite(scores).all():
            raise ValueError(self._why_declined(batch))
        return scores

    def _why_declined(self, batch: Batch) -> str:
        """A model cannot be refitted on partitions."""
        used = np.union1d(np.flatnonzero(batch.base), batch.flips[batch.flips >= 0])
        if len(unfit := used[~self.is_plain[used]]):
            return (
                f"Column {self.data.names[unfit[0]]!r} holds text, dates or gaps, but a search on "
                "Dask input takes complete numbers only: encode, fill or drop it first."
            )
        if batch.sizes.max() > self.max_size:
            return f"A search on Dask input takes subsets of at most {self.max_size} columns."
        return (
            "Some columns are too nearly collinear, or too different in scale, to be scored from "
            "sums over Dask partitions: use make_pipeline(StandardScaler(), Ridge())."
        )

    @cached_property
    def factors(self) -> FloatArray:
        """Per fold and column, what the scaler multiplies by."""
        columns = np.flatnonzero(self.is_plain)

        def measure(rows: IntArray) -> FloatArray:
            return scale_factors(self.scaler, self.data, rows, columns, self.weighted)

        return np.array(thread_map(measure, [train for train, _ in self.folds]))


class RowScorer(FastScorer):
    """A scorer that reads the rows of each fold for every subset."""

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        n_columns = self.data.n_columns
        is_small = len(self.folds) * self.data.n_rows * n_columns <= _MAX_KEPT_CELLS
        self._kept = None
        if is_small and not self.data.is_sparse:
            self._kept = [self.columns(n, np.arange(n_columns)) for n in range(len(self.folds))]

    def columns(self, fold: int, columns: IntArray) -> list[FloatArray]:
        """New dense copies of a fold's training and test rows, with one column a row."""
        if self._kept is not None:
            return [side[columns] for side in self._kept[fold]]
        sides = [self.data.numbers(rows, columns).T for rows in self.folds[fold]]
        sides = [side.toarray() for side in sides] if self.data.is_sparse else sides
        return [np.ascontiguousarray(side, dtype=np.float64) for side in sides]

    def each_fold(
        self, score: Callable[[int, Batch], FloatArray], batch: Batch, task_size: int
    ) -> FloatArray:
        """`score(fold, subsets)` for all folds, in tasks of about `task_size` subsets."""
        n_parts = -(-len(batch) // max(1, task_size))
        parts = spans(len(batch), -(-len(batch) // n_parts))
        tasks = [(fold, batch[part]) for fold in range(len(self.folds)) for part in parts]
        scores = thread_map(lambda task: score(*task), tasks)
        return np.concatenate(scores).reshape(len(self.folds), -1).T


def is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and bool(np.isfinite(float(value)))
