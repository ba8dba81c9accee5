"""Scoring by fitting the model anew on every fold, which works for any estimator."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.models.inner_split import inner_splits
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold
from featsift.models.workers import Workers
from featsift.subsets.batch import Batch


class Trial(NamedTuple):
    """One model to fit: the number of its fold, and its columns of the table."""

    fold: int
    columns: IntArray


class Outcome(NamedTuple):
    """A trial's score, and what `inspect` made of its model."""

    score: float
    finding: Any


@dataclass(frozen=True, eq=False)
class Refitter:
    """Fits and scores trials; a subclass may override `fit` to pass options or set rows apart.

    A fixed validation set is a single fold. `train_weight` is the share of a score that comes
    from the fold's training rows.
    """

    learner: Learner
    folds: list[Fold]
    scoring: Scoring
    train_weight: float = 0.0
    workers: Workers = field(default_factory=Workers)

    def fit(self, trial: Trial) -> Any:
        """A model fitted on the training rows of the trial's fold, some of which may stop it."""
        learner, rows, watched = self.learner, self.folds[trial.fold][0], None
        if learner.stops_early(len(rows)):
            rows, watched = inner_splits(rows, self.folds, learner.data, learner.seed)[0]
        return learner.fit(rows, trial.columns, watched)

    def score(self, model: Any, trial: Trial) -> float:
        """The score of a model that `fit` gave for this trial."""
        shares = self.train_weight, 1 - self.train_weight
        return sum(
            share * self.scoring(model, self.learner.inputs(rows, trial.columns), rows)
            for share, rows in zip(shares, self.folds[trial.fold], strict=True)
            if share
        )

    def run(
        self, trials: Sequence[Trial], inspect: Callable[[Any, Trial], Any] | None = None
    ) -> Iterator[Outcome]:
        """Outcomes in order, until the workers' deadline.

        `inspect(model, trial)` runs beside the fit, maybe in another process; it can return the
        model itself, or only what is needed of it.
        """
        return self.workers.map(partial(self._attempt, inspect=inspect), trials)

    def fold_scores(self, batch: Batch) -> Iterator[FloatArray]:
        """The fold scores of each subset of columns in turn, until the workers' deadline."""
        n_folds = len(self.folds)
        subsets = [members[members >= 0] for members in batch.members()]
        scores = []
        for outcome in self.run([Trial(fold, s) for s in subsets for fold in range(n_folds)]):
            scores.append(outcome.score)
            if len(scores) == n_folds:
                yield np.array(scores)
                scores.clear()

    def _attempt(self, trial: Trial, inspect: Callable[[Any, Trial], Any] | None) -> Outcome:
        model = self.fit(trial)
        return Outcome(self.score(model, trial), None if inspect is None else inspect(model, trial))
