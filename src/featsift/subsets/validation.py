"""Fits on folds or against a fixed validation set, with early stopping and importances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.checkpoint import Journal
from featsift.checkpoint.facts import Facts, data_facts, hidden
from featsift.data.dataset import Dataset
from featsift.data.eval_set import with_eval_set
from featsift.measures.importance import model_importance
from featsift.measures.importance.marginal import marginal_importance
from featsift.models.inner_split import inner_splits
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold, make_folds
from featsift.models.workers import Workers
from featsift.subsets.refit import FOLDS, Refitter, Trial

Result = TypeVar("Result")

#: As the fold of a trial: every training row.
ALL_ROWS = -1
#: Held-out importance is too noisy to rank by on fewer rows, or groups, than this.
_ENOUGH_APART, _MAX_CUTS = 100, 5
_N_BLOCKS, _MIN_BLOCK_ROWS = 10, 10
#: The default model's work grows with the outputs and its memory with the columns.
_MANY_OUTPUTS, _MANY_COLUMNS = 20, 10_000


class Ranking(NamedTuple):
    """How columns are ranked: a kind of importance, and whether on rows not fitted on."""

    kind: str
    held_out: bool

    def read(
        self,
        learner: Learner,
        scoring: Scoring,
        columns: IntArray,
        units: IntArray | None,
        model: Any,
        rows: IntArray,
    ) -> FloatArray:
        """One value per column of a model that `learner` fitted."""
        if self.kind == "marginal":
            return marginal_importance(model, learner, rows, columns, scoring, units)
        return model_importance(
            model, learner, rows, columns, self.kind, scoring=scoring, units=units
        )


class Finding(NamedTuple):
    """A trial's scores, one unless it is the only fold, and its columns' importances."""

    scores: FloatArray
    importances: FloatArray | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Validator(Refitter):
    """A fold's held-out rows only score. Early stopping and held-out importance get rows that are
    set apart from its training rows; only the caller's `eval_set` both stops and scores.

    Attributes
    ----------
    training
        The data without the rows of `eval_set`, which follow it in the learner's data.
    splits
        The caller's `cv` on the training rows, which every inner split follows.
    """

    training: Dataset
    splits: list[Fold]
    ranking: Ranking | None = None
    _inner: dict[int, list[Fold]] = field(default_factory=dict)

    @classmethod
    def build(
        cls, estimator: Any, data: Dataset, eval_set: Any, cv: Any, scoring: Any, seed: int
    ) -> "Validator":
        """Folds from `cv`, or the one fold that `eval_set` makes."""
        joined = data if eval_set is None else with_eval_set(data, eval_set)
        is_large = data.target.n_outputs > _MANY_OUTPUTS or data.n_columns > _MANY_COLUMNS
        learner = Learner(estimator, joined, seed, is_large)
        learner.check_task()
        folds = splits = make_folds(cv, data, seed)
        if eval_set is not None:
            folds = [(np.arange(data.n_rows), np.arange(data.n_rows, joined.n_rows))]
        score, workers = Scoring.resolve(scoring, learner, folds), Workers.for_fits(learner)
        folds = score.usable(folds)
        return cls(
            learner=learner,
            folds=folds,
            scoring=score,
            workers=workers,
            training=data,
            splits=splits,
        )

    @property
    def eval_rows(self) -> IntArray | None:
        return None if self.learner.data is self.training else self.folds[0][1]

    def fit(self, trial: Trial, cut: int = 0) -> Any:
        rows = self.training_rows(trial.fold)
        stops, watched = self.learner.stops_early(len(rows)), self.eval_rows
        if (stops and watched is None) or (self.ranking and self.ranking.held_out):
            rows, apart = self.inner_splits(trial.fold)[cut]
            watched = apart if watched is None else watched
        return self.learner.fit(rows, trial.columns, watched if stops else None)

    def inner_splits(self, fold: int) -> list[Fold]:
        """The training rows of a fold, as rows to fit on and rows set apart.

        One way to cut them, or on a small table as many as it takes to set enough rows apart.
        """
        if fold not in self._inner:
            # Starting after the fold's own place, the folds set different rows apart.
            data, splits = self.training, self.splits[fold + 1 :] + self.splits[: fold + 1]
            cuts = inner_splits(self.training_rows(fold), splits, data, self.learner.seed)
            apart = cuts[0][1] if data.groups is None else np.unique(data.groups[cuts[0][1]])
            self._inner[fold] = cuts[: min(_MAX_CUTS, -(-_ENOUGH_APART // len(apart)))]
        return self._inner[fold]

    def measure(self, trials: Sequence[Trial], units: IntArray | None = None) -> Iterator[Finding]:
        """Findings in order, until the workers' deadline.

        Columns are ranked if `units` gives the unit of each column of the table.
        """
        measure, journal = partial(self._measure, units=units), self._model_journal.under(units)
        if len(self.folds) > 1:
            return starmap(Finding, self.workers.map(measure, trials, journal))
        # With nothing to do beside it, the model may use every core.
        return (Finding(*journal.remember(trial, partial(measure, trial))) for trial in trials)

    def remember(self, job: Any, compute: Callable[[], Result]) -> Result:
        """Other work with this model and ranking, which a resumed run need not repeat."""
        return self._model_journal.remember(job, compute)

    def importances(self, model: Any, trial: Trial, units: IntArray) -> FloatArray:
        """One value per column of the trial, from the model that `fit` gave for it."""
        assert self.ranking is not None
        read = partial(
            self.ranking.read, self.learner, self.scoring, trial.columns, units[trial.columns]
        )
        if not self.ranking.held_out:
            return read(model, self.training_rows(trial.fold))
        cuts = enumerate(self.inner_splits(trial.fold))
        values = [read(self.fit(trial, cut) if cut else model, apart) for cut, (_, apart) in cuts]
        return np.mean(values, axis=0)

    @cached_property
    def _model_journal(self) -> Journal:
        """Copies with another model, ranking or folds share `journal`, but no results."""
        model = self.learner.estimator, self.learner.settings, self.learner.quick
        return self.journal.under(model, self.ranking, self.folds)

    def _row_facts(self) -> Facts:
        eval_set = "None" if self.eval_rows is None else hidden(data_facts(self.learner.data))
        return {"eval_set": eval_set, FOLDS: hidden(self.splits)}

    def training_rows(self, fold: int) -> IntArray:
        """The rows that a fold, or `ALL_ROWS`, fits on."""
        return np.arange(self.training.n_rows) if fold == ALL_ROWS else self.folds[fold][0]

    def _measure(self, trial: Trial, units: IntArray | None) -> Finding:
        model = self.fit(trial)
        importances = None if units is None else self.importances(model, trial, units)
        if len(self._blocks) < 2:
            return Finding(np.array([self.score(model, trial)]), importances)
        return Finding(self._block_scores(model, trial), importances)

    @cached_property
    def _blocks(self) -> list[IntArray]:
        """Positions in the held-out rows of a single fold, dealt out with like targets."""
        if len(self.folds) > 1:
            return []
        (train, test), data = self.folds[0], self.learner.data
        is_flat = data.task != "multilabel"
        order = np.argsort(data.target.values[test] if is_flat else test, kind="stable")
        count = min(_N_BLOCKS, len(test) // _MIN_BLOCK_ROWS)
        blocks = [order[start::count] for start in range(count)]
        return [block for block in blocks if self.scoring.is_usable(train, test[block])]

    def _block_scores(self, model: Any, trial: Trial) -> FloatArray:
        """One fold has no standard error, but its blocks have. Their mean is the fold's score."""
        scoring, test = self.scoring, self.folds[0][1]
        parts = [np.arange(len(test)), *self._blocks]
        if scoring.metric is None:
            inputs = partial(self.learner.inputs, columns=trial.columns)
            scores = [scoring(model, inputs(test[part]), test[part]) for part in parts]
        else:
            X = self.learner.inputs(test, trial.columns)
            outputs = scoring.respond(model, X, scoring.metric.response)
            scores = [scoring.measure(outputs[None, part], test[part])[0] for part in parts]
        if not np.isfinite(scores).all():
            return np.full(len(self._blocks), self.score(model, trial))
        return scores[0] + (np.array(scores[1:]) - np.mean(scores[1:]))
