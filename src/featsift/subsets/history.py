"""What a search has seen: the best subset of each size, and a bounded log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.models.intervals import within_one_error
from featsift.subsets.batch import Batch

_MAX_LOGGED = 10_000


@dataclass(frozen=True, eq=False)
class Point:
    """A scored subset. A search's own scores are optimistic: they chose the subset.

    Attributes
    ----------
    n_features
        Its size, with a feature group counted once.
    support
        Its mask over the columns of X.
    score, std
        The mean and the standard deviation of `fold_scores`.
    evaluation
        How many subsets had been scored before it.
    """

    n_features: int
    score: float
    std: float
    evaluation: int
    support: BoolArray = field(repr=False)
    fold_scores: FloatArray = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Points(Sequence[Point]):
    """A sequence of points, made on demand from runs of (subsets, evaluations, fold scores)."""

    unit_of: IntArray
    runs: list[tuple[Batch, IntArray, FloatArray]]

    def __len__(self) -> int:
        return sum(len(batch) for batch, _, _ in self.runs)

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> list[Point]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        row = range(len(self))[index]
        for run in self.runs:
            if row < len(run[0]):
                break
            row -= len(run[0])
        return self._point(*run, row)

    def __iter__(self) -> Any:
        return (self._point(*run, row) for run in self.runs for row in range(len(run[0])))

    def __repr__(self) -> str:
        return f"<{len(self)} scored subsets>"

    def _point(self, batch: Batch, numbers: IntArray, scores: FloatArray, row: int) -> Point:
        return make_point(batch[row : row + 1].masks()[0], self.unit_of, numbers[row], scores[row])


def make_point(mask: BoolArray, unit_of: IntArray, number: int, scores: FloatArray) -> Point:
    """A point from a mask over units; `unit_of` is -1 for a column in no unit."""
    support = np.append(mask, False)[unit_of]
    mean, std = float(scores.mean()), float(scores.std())
    return Point(int(mask.sum()), mean, std, int(number), support, scores)


class History:
    """Takes every scored subset, in bounded memory. Masks are over units."""

    def __init__(self, unit_of: IntArray) -> None:
        n_units = int(unit_of.max()) + 1
        self.unit_of = unit_of
        self.n_scored = 0
        #: The best score at each size; -inf where none was seen.
        self.best_scores = np.full(n_units + 1, -np.inf)
        self._best: dict[int, tuple[BoolArray, int, FloatArray]] = {}
        self._best_with, self._best_without = np.full((2, n_units), -np.inf)
        self._runs: list[tuple[Batch, IntArray, FloatArray]] = []
        self._stride = 1

    def add(self, batch: Batch, fold_scores: FloatArray) -> None:
        """Record subsets with one row of fold scores each."""
        scores, sizes = fold_scores.mean(axis=1), batch.sizes
        numbers = self.n_scored + np.arange(len(batch))
        tops = self.best_scores.copy()
        np.maximum.at(tops, sizes, scores)
        for row in np.flatnonzero(scores == tops[sizes]).tolist():
            mask, size = batch[row : row + 1].masks()[0], int(sizes[row])
            # Of tied masks, the one with the lower index has the greater bytes.
            if scores[row] > self.best_scores[size] or mask.tobytes() > self.best(size).tobytes():
                self._best[size] = mask, int(numbers[row]), fold_scores[row].copy()
                self.best_scores[size] = scores[row]
        self.n_scored += len(batch)
        self._credit_units(batch, scores)
        self._log(batch, numbers, fold_scores)

    @property
    def sizes(self) -> IntArray:
        """The sizes seen, ascending."""
        return np.flatnonzero(self.best_scores > -np.inf)

    def best(self, size: int) -> BoolArray:
        """The best mask seen at this size."""
        return self._best[size][0]

    def parsimonious_size(self) -> int:
        """The smallest size whose best subset is within one paired standard error of the best."""
        sizes = self.sizes.tolist()
        return sizes[within_one_error(np.array([self._best[size][2] for size in sizes])).argmax()]

    def merits(self) -> FloatArray:
        """Per unit, the best score seen with it less the best seen without it.

        A unit that no subset lacked ties with the highest, one that none held with the lowest.
        """
        merits = self._best_with - self._best_without
        known = np.append(merits[np.isfinite(merits)], 0.0)
        return merits.clip(known.min(), known.max())

    def path(self) -> list[Point]:
        """The best subset seen at each size, smallest first."""
        best = [self._best[size] for size in self.sizes.tolist()]
        return [make_point(mask, self.unit_of, number, scores) for mask, number, scores in best]

    def log(self) -> Points:
        """Subsets in the order scored: all of the first 10,000, or an even sample of more."""
        return Points(self.unit_of, list(self._runs))

    def _credit_units(self, batch: Batch, scores: FloatArray) -> None:
        order = np.argsort(-scores)
        flips, scores = batch.flips[order], np.append(scores[order], -np.inf)
        ranks = np.repeat(np.arange(len(flips)), flips.shape[1])
        first_flipped = np.full(len(batch.base) + 1, len(flips))
        np.minimum.at(first_flipped, flips.ravel(), ranks)
        # Only the units that the best subset flips have to be looked for further down.
        first_unflipped = np.zeros(len(batch.base) + 1, dtype=np.intp)
        units = flips[0][flips[0] >= 0]
        for rank, row in enumerate(flips[1:], start=1):
            if not len(units):
                break
            first_unflipped[units] = rank
            is_flipped = np.zeros(len(first_unflipped), dtype=bool)
            is_flipped[row] = True
            units = units[is_flipped[units]]
        first_unflipped[units] = len(flips)
        flipped, unflipped = scores[first_flipped[:-1]], scores[first_unflipped[:-1]]
        held, lacked = np.where(batch.base, [unflipped, flipped], [flipped, unflipped])
        np.maximum(self._best_with, held, out=self._best_with)
        np.maximum(self._best_without, lacked, out=self._best_without)

    def _log(self, batch: Batch, numbers: IntArray, fold_scores: FloatArray) -> None:
        fresh = [(batch, numbers, fold_scores)]
        while self.n_scored > _MAX_LOGGED * self._stride:
            self._stride *= 2
            fresh, self._runs = self._runs + fresh, []
        for batch, numbers, fold_scores in fresh:
            if len(rows := np.flatnonzero(numbers % self._stride == 0)):
                flips = batch.flips[rows].astype(np.int32)
                self._runs.append((Batch(batch.base, flips), numbers[rows], fold_scores[rows]))
