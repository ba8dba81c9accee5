"""The one place where subsets are scored."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.parallel import spans
from featsift.subsets.batch import PAD, Batch, Grouping
from featsift.subsets.fast import Scorer
from featsift.subsets.history import History
from featsift.subsets.refit import Refitter

_MAX_CACHED = 2**19
_MAX_LISTED_COLUMNS = 2**21


class OutOfTime(Exception):
    """The time budget is spent; the history holds all that was scored."""


@dataclass(eq=False)
class Evaluator:
    """Mean fold scores of subsets of units, each scored once and entered in `history`.

    `unit_of` gives each column's unit, or -1. Past `deadline`, a value of `time.monotonic`,
    scoring raises `OutOfTime`, though never before one subset has a score. `report` is told the
    number of subsets scored so far.
    """

    refitter: Refitter
    unit_of: IntArray
    fast: Scorer | None = None
    deadline: float = math.inf
    report: Callable[[float], None] = lambda n_scored: None

    def __post_init__(self) -> None:
        self.history = History(self.unit_of)
        #: How many subsets were scored by fitting the model.
        self.n_refitted = 0
        self._units = Grouping(self.unit_of, int(self.unit_of.max()) + 1)
        # A subset's key is the XOR of its units' keys, so a flip updates it in one step.
        self._keys = np.random.default_rng(0).integers(2**63, size=self._units.n_groups + 1)
        self._keys[PAD] = 0
        self._cache: dict[int, float] = {}

    @property
    def scorer(self) -> str:
        return "refit" if self.fast is None else self.fast.name

    def score(self, subsets: Batch | BoolArray) -> FloatArray:
        """Scores of a batch, or of masks with one a row. No subset may be empty."""
        batch = subsets if isinstance(subsets, Batch) else Batch.of_masks(subsets)
        if not batch.sizes.all():
            raise ValueError("A search proposed an empty subset.")
        if len(self._cache) > _MAX_CACHED:
            n_forgotten = len(self._cache) - _MAX_CACHED // 2
            self._cache = dict(islice(self._cache.items(), n_forgotten, None))
        keys = self._keys_of(batch)
        if len(rows := self._unseen(keys)):
            self._score_new(batch[rows], keys[rows])
        self._check_time()
        return np.fromiter(map(self._cache.__getitem__, keys.tolist()), float, len(keys))

    def errors(self, scores: FloatArray) -> FloatArray:
        """How far scores fall short of a perfect one; always positive, so ratios make sense."""
        ceiling = self.refitter.scoring.best_possible
        if ceiling is None:  # The scores so far look like a negated loss, a share, or neither.
            top = self.history.best_scores.max()
            ceiling = 0.0 if top <= 0 else 1.0 if top <= 1 else 2 * top
        return np.maximum(ceiling - scores, 1e-14 * ceiling + 1e-100)

    @property
    def chance_gain(self) -> float:
        """The share of an error on n rows that the best of d noise columns removes: 2 ln(d) / n."""
        return 2 * math.log(self._units.n_groups) / self.refitter.learner.data.n_rows

    def size_beyond_chance(self) -> int:
        """The size past which the best subsets gain no more than picking among noise would give.

        The search has tried every column on the same folds, so lucky ones help on all of them. The
        j-th luckiest of d removes about 2 ln(d / j) / n of the error; half as much again is asked.
        """
        sizes, best = self.history.sizes, self.history.best_scores
        if self.refitter.scoring.best_possible is None and best.max() > 1:
            return int(sizes[-1])  # On an unknown scale, a share of the error means nothing.
        ranks, n_rows = np.arange(1, len(best)), self.refitter.learner.data.n_rows
        tolls = np.minimum(self.chance_gain, 3 * np.log(ranks[-1] / ranks) / n_rows).cumsum()
        return int(sizes[(np.log(self.errors(best[sizes])) + tolls[sizes - 1]).argmin()])

    def unseen(self, masks: BoolArray) -> IntArray:
        """The rows of the masks that have no score yet; of equal ones, the first."""
        return self._unseen(np.bitwise_xor.reduce(masks * self._keys[:-1], axis=1))

    def _keys_of(self, batch: Batch) -> IntArray:
        xor = np.bitwise_xor.reduce
        return xor(self._keys[batch.flips], axis=1) ^ xor(self._keys[:-1][batch.base])

    def _unseen(self, keys: IntArray) -> IntArray:
        first: dict[int, int] = {}
        for row, key in enumerate(keys.tolist()):
            if key not in self._cache:
                first.setdefault(key, row)
        return np.fromiter(first.values(), np.intp, len(first))

    def _check_time(self) -> None:
        if self.history.n_scored and time.monotonic() >= self.deadline:
            raise OutOfTime

    def _score_new(self, batch: Batch, keys: IntArray) -> None:
        columns = self._units.members_of(batch)
        if self.fast is None:
            self._refit(batch, columns, keys)
            return
        for chunk in spans(len(batch), self.fast.chunk_size(columns)):
            self._check_time()
            job = columns.base, columns.flips[chunk]
            scores = self.refitter.journal.remember(
                job, partial(self.fast.fold_scores, columns[chunk])
            )
            is_scored = np.isfinite(scores).all(axis=1)
            if len(rows := chunk.start + np.flatnonzero(is_scored)):
                self._record(batch[rows], keys[rows], scores[is_scored])
            if len(rows := chunk.start + np.flatnonzero(~is_scored)):
                self._refit(batch[rows], columns[rows], keys[rows])

    def _refit(self, batch: Batch, columns: Batch, keys: IntArray) -> None:
        parts = spans(len(batch), _MAX_LISTED_COLUMNS // int(columns.sizes.max()))
        if not self.history.n_scored and self.deadline < math.inf and parts[0].stop > 1:
            parts[:1] = slice(0, 1), slice(1, parts[0].stop)
        for part in parts:
            self._check_time()
            # The very first subset ignores the deadline, so that there is always an answer.
            self.refitter.workers.deadline = self.deadline if self.history.n_scored else math.inf
            scores = []
            try:
                for fold_scores in self.refitter.fold_scores(columns[part]):
                    scores.append(fold_scores)
                    self.report(self.history.n_scored + len(scores))
            finally:  # Also on Ctrl-C.
                if scores:
                    rows = slice(part.start, part.start + len(scores))
                    self._record(batch[rows], keys[rows], np.array(scores))
                    self.n_refitted += len(scores)

    def _record(self, batch: Batch, keys: IntArray, fold_scores: FloatArray) -> None:
        self.history.add(batch, fold_scores)
        self._cache.update(zip(keys.tolist(), fold_scores.mean(axis=1).tolist(), strict=True))
        self.report(self.history.n_scored)
