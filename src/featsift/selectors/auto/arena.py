"""The rows, folds and models on which the methods meet."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.models.batch_metrics import Metric
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold, folds_among, is_fold_count, make_folds
from featsift.models.workers import Workers
from featsift.selectors.auto.judges import default_judge, light_trees
from featsift.selectors.boosted.path import steadied
from featsift.selectors.candidates import Candidates
from featsift.subsets.evaluator import OutOfTime
from featsift.subsets.validation import Validator

#: The sample is bounded in cells, and in rows times classes or labels, but stays in this range.
_FEWEST_ROWS, _MOST_ROWS = 5_000, 50_000
_MOST_CELLS, _MOST_OUTCOMES = 10**7, 200_000
#: The share of the sample that is set aside for rare classes.
_RARE_SHARE = 0.2
#: Further folds are left out once these many have held out these many rows.
_ENOUGH_FOLDS, _ENOUGH_HELD_OUT = 3, 4_000
#: Row by row, the losses of two subsets are taken to differ by at least this share of their mean.
_LEAST_SPREAD = 1.0
#: A row's labels can be put in perfect order with one of them unknown. Among this few, a ranking
#: score would give up that label's columns, so the probabilities are scored.
_FEW_LABELS = 4
_BRIER = Metric("ranking", lambda y, chances, shares: -((chances - y) ** 2).mean(axis=2) @ shares)


@dataclass(eq=False)
class Arena:
    """`judge` scores subsets with the caller's model. Past `deadline` nothing new is begun."""

    judge: Validator
    candidates: Candidates
    deadline: float

    def __post_init__(self) -> None:
        self.stop_at(self.deadline)

    @classmethod
    def build(
        cls,
        selector: Any,
        data: Dataset,
        eval_set: Any,
        candidates: Candidates,
        seed: int,
        deadline: float,
    ) -> "Arena":
        """Sample a large table, and cut the caller's folds down to the sample."""
        cv, rows = selector.cv, sample_rows(data, np.random.default_rng(seed))
        is_count = is_fold_count(cv)
        if len(rows) < data.n_rows:
            cv = cv if is_count else folds_among(make_folds(cv, data, seed), rows)
            data = data.of_rows(rows)
        model = default_judge(data) if selector.estimator is None else selector.estimator
        judge = steadied(
            Validator.build(model, data, eval_set, cv, selector.scoring, seed), selector.scoring
        )
        is_default = selector.estimator is None and selector.scoring is None
        if is_default and data.task == "multilabel" and data.target.n_outputs <= _FEW_LABELS:
            judge = replace(judge, scoring=Scoring("neg_brier_score", judge.learner.data, _BRIER))
        if is_count:
            judge = replace(judge, folds=_enough(judge.folds))
        return cls(judge.resuming(selector._journal), candidates, deadline)

    @property
    def data(self) -> Dataset:
        return self.judge.training

    @property
    def seed(self) -> int:
        return self.judge.learner.seed

    @property
    def n_held_out(self) -> int:
        """How many different rows, or groups of rows, stand behind a score."""
        rows = np.unique(np.concatenate([test for _, test in self.judge.folds]))
        groups = self.data.groups if self.judge.eval_rows is None else None
        return len(rows if groups is None else np.unique(groups[rows]))

    def with_trees(self, **settings: Any) -> Validator:
        """The judge's folds and score with a light LightGBM model, or with its own if lighter."""
        judge = self.judge.learner
        learner = Learner(light_trees(self.data, judge.settings) | settings, judge.data, self.seed)
        return replace(self.judge, learner=learner, workers=Workers(threads=True))

    def least_error(self, scores: FloatArray, share: float = 1.0) -> float:
        """A floor for the standard error of a difference, on this share of the held-out rows.

        A few folds can agree by chance, and their own spread would then pass luck for a lead.
        """
        perfect = self.judge.scoring.best_possible
        loss = 0.0 if perfect is None else perfect - scores.mean()
        return float(_LEAST_SPREAD * loss / np.sqrt(share * self.n_held_out))

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline == np.inf else max(0.0, self.deadline - time.monotonic())

    def stop_at(self, deadline: float) -> None:
        self.deadline = self.judge.workers.deadline = deadline

    def is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    def check_time(self) -> None:
        if self.is_late():
            raise OutOfTime


def sample_rows(data: Dataset, rng: np.random.Generator) -> IntArray:
    """The rows that carry weight, or a sample of them in which no class goes short."""
    rows = np.arange(data.n_rows) if data.weights is None else np.flatnonzero(data.weights)
    width = data.values.nnz / data.n_rows if data.is_sparse else data.n_columns
    affordable = min(_MOST_CELLS / max(width, 1), _MOST_OUTCOMES / data.target.n_outputs)
    count = int(np.clip(affordable, _FEWEST_ROWS, _MOST_ROWS))
    if len(rows) <= count:
        return rows
    rows = rng.permutation(rows)
    if data.task == "classification":
        classes = data.target.values[rows]
        by_class = np.argsort(classes, kind="stable")
        turn = np.empty(len(rows), np.intp)
        turn[by_class] = np.arange(len(rows)) - np.searchsorted(
            classes[by_class], classes[by_class]
        )
        is_first = turn < _RARE_SHARE * count / data.target.n_outputs
        rows = np.concatenate([rows[is_first], rows[~is_first]])
    return np.sort(rows[:count])


def _enough(folds: list[Fold]) -> list[Fold]:
    n_held_out = np.cumsum([len(test) for _, test in folds])
    return folds[: max(_ENOUGH_FOLDS, int(np.searchsorted(n_held_out, _ENOUGH_HELD_OUT)) + 1)]
