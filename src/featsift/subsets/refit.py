"""Scoring by fitting the model anew on every fold, which works for any estimator."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.checkpoint import NO_JOURNAL, Journal
from featsift.checkpoint.facts import Facts, hidden
from featsift.models.inner_split import fit_stopping
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold
from featsift.models.workers import Workers
from featsift.subsets.batch import Batch

FOLDS = "the folds of cv (a splitter that shuffles needs a seed)"


class Trial(NamedTuple):
    """One model to fit: the number of its fold, and its columns of the table."""

    fold: int
    columns: IntArray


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
    journal: Journal = NO_JOURNAL

    def __post_init__(self) -> None:
        is_bare = self.learner.estimator is None and not self.learner.is_for_user
        if is_bare and self.scoring.name == "custom":
            # The caller's function may ask the model for anything that LightGBM's estimators have.
            object.__setattr__(self, "learner", replace(self.learner, is_for_user=True))

    def resuming(self, journal: Journal) -> Self:
        """A copy that looks its scores up in `journal`, and enters new ones there."""
        return replace(self, journal=journal.given("rows", self._row_facts))

    def fit(self, trial: Trial) -> Any:
        """A model fitted on the training rows of the trial's fold, some of which may stop it."""
        rows = self.folds[trial.fold][0]
        return fit_stopping(self.learner, rows, trial.columns, lambda: self.folds)

    def score(self, model: Any, trial: Trial) -> float:
        """The score of a model that `fit` gave for this trial."""
        shares = self.train_weight, 1 - self.train_weight
        return sum(
            share * self.scoring(model, self.learner.inputs(rows, trial.columns), rows)
            for share, rows in zip(shares, self.folds[trial.fold], strict=True)
            if share
        )

    def fold_scores(self, batch: Batch) -> Iterator[FloatArray]:
        """The fold scores of each subset of columns in turn, until the workers' deadline."""
        n_folds = len(self.folds)
        subsets = [members[members >= 0] for members in batch.members()]
        trials, scores = [Trial(fold, s) for s in subsets for fold in range(n_folds)], []
        for score in self.workers.map(self._attempt, trials, self.journal):
            scores.append(score)
            if len(scores) == n_folds:
                yield np.array(scores)
                scores.clear()

    def _attempt(self, trial: Trial) -> float:
        return self.score(self.fit(trial), trial)

    def _row_facts(self) -> Facts:
        return {FOLDS: hidden(self.folds)}
