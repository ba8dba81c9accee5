"""Scoring sets of columns on the rows that each fold holds out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from featsift.arrays import Array, FloatArray, IntArray
from featsift.assessment.result import Interval
from featsift.assessment.signal import leanings, witnesses
from featsift.assessment.tempering import N_STRENGTHS, cross_fitted, tempered_scores
from featsift.models.intervals import corrected_margin
from featsift.models.splits import is_in_time_order
from featsift.subsets.refit import Refitter, Trial

_N_BLOCKS = 10


class Job(NamedTuple):
    """A model to fit, and whether its predictions are wanted for the test of signal."""

    trial: Trial
    testifies: bool


class Measurement(NamedTuple):
    """A model's score (one per strength if it is tempered), and its predictions if wanted.

    `blocks` are its scores on parts of the held-out rows, where there is one fold only.
    """

    scores: FloatArray
    blocks: FloatArray
    leanings: Array | None


class Scores(NamedTuple):
    """One way of choosing columns: its score per fold, and the values that show its error."""

    by_fold: FloatArray
    samples: FloatArray
    leanings: list[Any]
    subsets: list[Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOut(Refitter):
    """Fits the model on each fold's training rows. No columns means the best constant."""

    model_name: str

    @cached_property
    def is_tempered(self) -> bool:
        """Whether probabilities are tempered, which is only ever done to the default model's."""
        is_default = self.learner.estimator is None and self.scoring.name == "neg_log_loss"
        return is_default and len(self.folds) > 1

    def measure(
        self,
        subsets: Sequence[Sequence[IntArray]],
        n_testifying: int = 0,
        report: Callable[[float], None] = lambda share: None,
    ) -> list[Scores]:
        """Scores for each entry of `subsets`, which holds one set of columns per fold.

        Equal sets are fitted once. The first `n_testifying` entries keep their predictions.
        """
        jobs: dict[tuple[int, bytes], Job] = {}
        keys = []
        for position, by_fold in enumerate(subsets):
            trials = [Trial(fold, np.sort(columns)) for fold, columns in enumerate(by_fold)]
            keys.append([(trial.fold, trial.columns.tobytes()) for trial in trials])
            for key, trial in zip(keys[-1], trials, strict=True):
                jobs.setdefault(key, Job(trial, position < n_testifying))
        found = {}
        results = self.workers.map(self._run, list(jobs.values()), self.journal)
        for key, result in zip(jobs, results, strict=True):
            found[key] = Measurement(*result)
            report(len(found) / len(jobs))
        return [self._gather([found[key] for key in by_fold], by_fold) for by_fold in keys]

    def interval(self, samples: FloatArray, least: float = 0.0) -> Interval:
        """The mean of `Scores.samples` with its 95% interval, at least `least` to either side."""
        n_train, n_test = np.sum([[len(train), len(test)] for train, test in self.folds], axis=0)
        overlap = n_test / n_train if len(self.folds) > 1 else 0.0
        mean, margin = float(samples.mean()), max(corrected_margin(samples, overlap), least)
        return Interval(mean, mean - margin, mean + margin)

    def lead(self, scores: Scores, base: Scores) -> Interval:
        """By how much `scores` are ahead of `base`, fold by fold."""
        # Folds can all agree by luck: no mistake in n rows still allows one in 3 / n of them.
        is_counted = self.learner.data.task != "regression" and self.scoring.name != "custom"
        n_rows = len(np.unique(np.concatenate([test for _, test in self.folds])))
        least = 3 / n_rows if is_counted and scores.subsets != base.subsets else 0.0
        return self.interval(scores.samples - base.samples, least)

    def _gather(self, found: list[Measurement], subsets: list[Any]) -> Scores:
        scores = np.array([measurement.scores for measurement in found])
        by_fold = cross_fitted(scores, self._teachers) if self.is_tempered else scores[:, 0]
        blocks = found[0].blocks
        samples = by_fold if len(found) > 1 else by_fold + blocks - blocks.mean()
        return Scores(by_fold, samples, [measurement.leanings for measurement in found], subsets)

    @cached_property
    def _teachers(self) -> Array:
        """Per fold, the folds whose held-out rows are all among its training rows."""
        is_trained = np.zeros(self.learner.data.n_rows, dtype=bool)
        teachers = []
        for train, _ in self.folds:
            is_trained[:] = False
            is_trained[train] = True
            teachers.append([is_trained[test].all() for _, test in self.folds])
        return np.array(teachers)

    def _run(self, job: Job) -> Measurement:
        (fold, columns), scoring = job.trial, self.scoring
        train, test = self.folds[fold]
        if len(columns):
            learner, model = self.learner, self.fit(job.trial)
        else:
            learner, columns = self.learner.blind(scoring.name), np.arange(1)
            model = learner.fit(train, columns)

        def score(rows: IntArray) -> float:
            return scoring(model, learner.inputs(rows, columns), rows)

        if self.is_tempered and learner is self.learner:
            scores = tempered_scores(model, learner.inputs(test, columns), scoring, train, test)
        else:
            scores = np.full(N_STRENGTHS if self.is_tempered else 1, score(test))
        seen = None
        if job.testifies:
            seen = leanings(model, learner.inputs(witnesses(test, scoring.data), columns), scoring)
        return Measurement(scores, np.array([score(block) for block in self._blocks]), seen)

    @cached_property
    def _blocks(self) -> list[IntArray]:
        """One fold has no spread, but its parts have: whole groups, stretches, or like samples."""
        if len(self.folds) > 1:
            return []
        (train, test), data = self.folds[0], self.learner.data
        if data.groups is not None:
            block_of = np.unique(data.groups[test], return_inverse=True)[1] % _N_BLOCKS
        elif is_in_time_order(self.folds) or data.task != "classification":
            block_of = np.arange(len(test)) * _N_BLOCKS // len(test)
        else:
            block_of = np.argsort(np.argsort(data.target.values[test], kind="stable")) % _N_BLOCKS
        blocks = [test[block_of == block] for block in range(_N_BLOCKS)]
        blocks = [block for block in blocks if self.scoring.is_usable(train, block)]
        if len(blocks) < 2:
            raise ValueError("cv has one fold, too small to give an interval: use more folds.")
        return blocks
