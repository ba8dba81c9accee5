"""What every selector that scores subsets with a model shares."""

import math
from abc import abstractmethod
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import Array, BoolArray, FloatArray
from featsift.data.dataset import Dataset
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import make_folds
from featsift.models.workers import Workers
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.base import SizedSelector
from featsift.selectors.budget import check_budget, deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.resumable import Resumable
from featsift.selectors.selection import Selection
from featsift.subsets.evaluator import Evaluator, OutOfTime
from featsift.subsets.fast import find_fast_scorer
from featsift.subsets.fast.choice import limit_on_partitions
from featsift.subsets.history import History
from featsift.subsets.refit import Refitter

_OUT_OF_TIME, _INTERRUPTED = "the time budget ran out", "the search was interrupted"


@dataclass(kw_only=True, eq=False, repr=False)
class ModelSelector(Resumable, SizedSelector):
    """A selector that fits a model on folds and scores it on the rows held out."""

    estimator: Any = field(default=None, kw_only=False)
    cv: Any = 5
    scoring: Any = None
    time_budget: float | None = None

    def at_size(self, n_features: int) -> Self:
        """A fitted copy that selects the point of `path_` with this size; nothing is searched."""
        check_is_fitted(self)
        points = {point.n_features: point for point in self.path_}
        if n_features not in points:
            raise ValueError(f"The search saw no subset of {n_features!r}, only of {list(points)}.")
        support, other = points[n_features].support, copy(self)
        order = np.lexsort((self.ranking_, ~support))
        other.n_features_to_select, other.search_score_ = n_features, points[n_features].score
        other.support_, other.selected_ = support, order[: support.sum()]
        other.ranking_ = np.argsort(order) + 1
        reasons = np.where(self._is_free, _reasons(support, n_features), self._reasons)
        other._reasons = reasons.tolist()
        return other

    def _check_parameters(self) -> None:
        check_budget(self.time_budget)

    def _refitter(self, learner: Learner, train_weight: float = 0.0) -> Refitter:
        learner.check_task()
        folds = make_folds(self.cv, learner.data, learner.seed)
        scoring = Scoring.resolve(self.scoring, learner, folds)
        if self.scoring is None and learner.estimator is None:
            scoring = scoring.steadied(learner.data.n_rows)
        # Small fits hold the GIL for a larger share, so a long search moves to processes.
        workers = replace(Workers.for_fits(learner), threads=learner.estimator is None)
        refitter = Refitter(learner, scoring.usable(folds), scoring, train_weight, workers)
        return refitter.resuming(self._journal)


@dataclass(kw_only=True, eq=False, repr=False)
class SubsetSearch(ModelSelector):
    """A search proposes subsets to an evaluator; the answer is then read from its history."""

    train_weight: float = 0.0

    @abstractmethod
    def _search(self, evaluator: Evaluator, candidates: Candidates, seed: int) -> None:
        """Score subsets that hold the required units, some of `candidates.size` if it is set."""

    def _expected_evaluations(self, evaluator: Evaluator, candidates: Candidates) -> int | None:
        """The length of the progress bar, if it is known."""
        return None

    def _automatic_size(self, evaluator: Evaluator) -> int:
        return min(evaluator.history.parsimonious_size(), evaluator.size_beyond_chance())

    def _priority(self, history: History) -> FloatArray:
        """Per unit, what orders the chosen ones and the others among themselves."""
        return history.merits()

    def _attributes(self, history: History) -> dict[str, Any]:
        """The method's own fitted attributes."""
        return {}

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("train_weight", self.train_weight, 0, 1)

    def _limit_on_partitions(self) -> str | None:
        return limit_on_partitions(self.estimator, self.scoring, self.train_weight)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        deadline = deadline_of(self.time_budget)
        refitter = self._refitter(
            Learner(self.estimator, data, seed, quick=True), self.train_weight
        )
        evaluator = Evaluator(refitter, candidates.unit_of, find_fast_scorer(refitter), deadline)
        total = self._expected_evaluations(evaluator, candidates)
        if total and evaluator.fast is None:
            refitter.workers.n_expected = total * len(refitter.folds)
        stop = None
        try:
            with progress_bar(type(self).__name__, total, self.verbose) as evaluator.report:
                if (only := _only_subset(candidates)) is None:
                    self._search(evaluator, candidates, seed)
                else:
                    evaluator.score(only[None])
        except OutOfTime:
            stop = _OUT_OF_TIME
        except KeyboardInterrupt:
            if not evaluator.history.n_scored:
                raise
            stop = _INTERRUPTED
        return self._conclude(evaluator, candidates, stop)

    def _conclude(
        self, evaluator: Evaluator, candidates: Candidates, stop: str | None
    ) -> Selection:
        history = evaluator.history
        size = candidates.size or self._automatic_size(evaluator)
        # A search that was cut short may not have reached the size; merit makes up the rest.
        nearest = int(history.sizes[np.abs(history.sizes - size).argmin()])
        mask = history.best(nearest)
        order = np.lexsort((-self._priority(history), ~mask, ~candidates.required))
        is_chosen = np.argsort(order) < size
        reasons = _reasons(is_chosen, size)
        reasons[is_chosen != mask] = f"decided by its score alone, as {stop}"
        attributes = {
            "history_": history.log(),
            "path_": history.path(),
            "search_score_": float(history.best_scores[size]) if size == nearest else math.nan,
            "scoring_": evaluator.refitter.scoring.name,
            "scorer_": evaluator.scorer,
            "n_evaluations_": history.n_scored,
            "n_refitted_": evaluator.n_refitted,
            "timed_out_": stop == _OUT_OF_TIME,
            "_is_free": candidates.support(~candidates.required),
            **self._attributes(history),
        }
        interrupted = stop == _INTERRUPTED
        scores = candidates.spread(history.merits())
        return Selection(order, size, scores, reasons, {}, attributes, interrupted)


def _reasons(is_chosen: BoolArray, size: int) -> Array:
    return np.where(is_chosen, "in", "not in").astype(object) + f" the best subset of {size} found"


def _only_subset(candidates: Candidates) -> BoolArray | None:
    """The answer, where `keep` and the size leave no choice."""
    required = candidates.required
    if candidates.size == required.sum() or required.all():
        return required
    return np.ones_like(required) if candidates.n_units in (1, candidates.size) else None
