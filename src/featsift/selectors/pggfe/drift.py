"""Performance drift: what each stage costs on rows that the elimination has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.models.metrics import rank_rows
from featsift.models.mlknn import fit_posteriors, score_labels
from featsift.models.neighbors import NeighborIndex
from featsift.models.splits import Fold
from featsift.parallel import thread_map
from featsift.selectors.pggfe.elimination import Elimination
from featsift.selectors.pggfe.sample import Sample, folds_within, for_products

#: Folds are rehearsed until they hold out this many rows.
_ENOUGH_ROWS = 2000
_MAX_ROWS = 6000
_MAX_FOLDS = 5
_N_NEIGHBORS = 10
#: The share of the information on labels, each counting alike, that may be lost.
_RARE_LABEL_SLACK = 0.1


@dataclass(frozen=True, eq=False)
class _Rehearsal:
    """An elimination on a fold's training rows, and the rows that ML-kNN learns and is tried on."""

    elimination: Elimination
    references: IntArray
    queries: IntArray

    def score(self) -> tuple[FloatArray, FloatArray]:
        """Per held-out row: its average precision, and its part in the labels' mean log lift."""
        sample = self.elimination.sample
        labels, truth = sample.labels[self.references], sample.labels[self.queries].toarray()
        index = NeighborIndex(for_products(sample.points[self.references]), dtype=np.float32)
        k = max(1, min(_N_NEIGHBORS, len(self.references) - 1))
        posteriors = fit_posteriors(index.search(None, k), labels, labels, 1.0)
        scores = score_labels(index.search(sample.points[self.queries], k), labels, posteriors)
        precision = rank_rows(truth[:, :-1], scores[:, :-1]).average_precision
        lift = np.log(scores / scores.mean(axis=0))
        return precision, (truth * lift) @ (1 / np.maximum(truth.mean(axis=0), 5 / len(truth)))


class DriftGuard:
    """Repeats each stage inside the folds, and says how far the stages can be trusted."""

    def __init__(
        self,
        start: Callable[[list[Fold], np.random.Generator], Elimination],
        sample: Sample,
        folds: list[Fold],
        tolerance: float,
        rng: np.random.Generator,
    ) -> None:
        def rehearse(job: tuple[Fold, np.random.Generator]) -> _Rehearsal:
            (train, test), rng = job
            rows = (sample.draw(part, _MAX_ROWS, rng, favour_rare=False) for part in (train, test))
            return _Rehearsal(start(folds_within(folds, train, sample.groups), rng), *rows)

        # From the last, because under time order that fold has the most to learn from.
        held_out = np.cumsum([len(test) for _, test in reversed(folds)])
        chosen = folds[::-1][: min(_MAX_FOLDS, int(np.searchsorted(held_out, _ENOUGH_ROWS)) + 1)]
        self.rehearsals = thread_map(rehearse, zip(chosen, rng.spawn(len(chosen)), strict=True))
        self.tolerance = tolerance
        self.precision: list[float] = []
        self.lifts: list[FloatArray] = []
        self._record(thread_map(_Rehearsal.score, self.rehearsals))

    def follow(self, n_removed: int, progress: float) -> None:
        """Remove as many units in every fold, each choosing its own, and score what is left."""

        def advance(rehearsal: _Rehearsal) -> tuple[FloatArray, FloatArray]:
            rehearsal.elimination.advance((n_removed, n_removed), progress)
            return rehearsal.score()

        self._record(thread_map(advance, self.rehearsals))

    def last_safe_stage(self) -> int:
        """The latest stage that loses neither average precision nor the rare labels."""
        precision = np.array(self.precision)
        # A stage is judged with the one before it, so that one lucky score sets no bar.
        steady = (precision + np.concatenate([precision[:1], precision[:-1]])) / 2
        is_safe = precision >= steady.max() - self.tolerance
        best = max(self.lifts, key=np.mean)
        for stage, lift in enumerate(self.lifts):
            lost = best - lift
            error = lost.std() / np.sqrt(len(lost))
            is_safe[stage] &= lost.mean() <= max(2 * error, _RARE_LABEL_SLACK * best.mean())
        # Where no stage serves both aims, the rare labels' best stage is the cautious choice.
        cautious = min(int(precision.argmax()), int(np.argmax(np.mean(self.lifts, axis=1))))
        return int(np.flatnonzero(is_safe).max(initial=cautious))

    def _record(self, scores: list[tuple[FloatArray, FloatArray]]) -> None:
        precision, lift = map(np.concatenate, zip(*scores, strict=True))
        self.precision.append(float(precision.mean()))
        self.lifts.append(lift)
