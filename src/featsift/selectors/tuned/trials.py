"""Running a selector with a trial's parameters, and scoring a trial's model."""

import math
import time
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from featsift.arrays import ALL, FloatArray, IntArray
from featsift.models.boosters import is_default, unfitted_copy
from featsift.models.splits import is_fold_count
from featsift.selectors.tuned.space import Params
from featsift.subsets.refit import Trial
from featsift.subsets.validation import ALL_ROWS, Validator


@dataclass(frozen=True, eq=False)
class Subsets:
    """The columns that each fold chose from its own training rows, and a fitted selector.

    `is_final` says that the selector saw all rows; if not, it is that of the last fold.
    `scores` are the folds' scores, if the selector measured them itself.
    """

    columns: list[IntArray]
    selector: Any
    is_final: bool
    scores: FloatArray | None = None


@dataclass(frozen=True, eq=False)
class Bench:
    """What all trials share. `routes` holds what `space.route` says of each name."""

    selector: Any
    routes: Mapping[str, tuple[bool, str]]
    validator: Validator
    cv: Any
    eval_set: Any
    deadline: float

    @property
    def n_folds(self) -> int:
        return len(self.validator.folds)

    def part(self, params: Params, *, of_model: bool) -> Params:
        """The parameters of the model, or those of the selector, under their own names."""
        routed = ((*self.routes[name], value) for name, value in params.items())
        return {name: value for is_models, name, value in routed if is_models == of_model}

    def model(self, params: Params) -> Any:
        """A trial's estimator; for the default model that is the dict of its settings."""
        settings, model = self.part(params, of_model=True), self.selector.estimator
        if is_default(model):
            return {**(model or {}), **settings} or None
        return unfitted_copy(model).set_params(**deepcopy(settings))

    def select(self, params: Params) -> Subsets:
        """Run the selector so that no fold's columns are chosen on the rows that score them.

        With `eval_set` there is one fold, and a selector that takes it chooses its size by it.
        """
        ranks_in_folds = getattr(self._configured(params), "rule", None) == "path"
        if self.eval_set is not None or ranks_in_folds:
            selector = self.fit_selector(params, ALL_ROWS)
            if not ranks_in_folds or math.isnan(selector.search_score_):
                return Subsets([np.flatnonzero(selector.support_)] * self.n_folds, selector, True)
            columns: list[IntArray] = [
                np.flatnonzero(support) for support in selector.fold_supports_
            ]
            is_comparable = selector.scoring_ == self.validator.scoring.name
            scores = np.array([selector.search_score_]) if is_comparable else None
            return Subsets(columns, selector, True, scores)
        selectors = [self.fit_selector(params, fold) for fold in range(self.n_folds)]
        return Subsets([np.flatnonzero(s.support_) for s in selectors], selectors[-1], False)

    def fit_selector(self, params: Params, fold: int) -> Any:
        """The selector with these parameters, fitted on a fold's training rows or on all."""
        selector, data = self._configured(params), self.validator.training
        rows = ALL if fold == ALL_ROWS else self.validator.folds[fold][0]
        per_row = {"sample_weight": data.weights, "groups": data.groups}
        options = {name: values[rows] for name, values in per_row.items() if values is not None}
        if self.eval_set is not None and has_fit_parameter(selector, "eval_set"):
            options["eval_set"] = self.eval_set
        if hasattr(selector, "cv"):
            selector.cv = self._cv(selector, fold)
        selector.fit(data.table.part(rows), data.target.original[rows], **options)
        for name in {"cv", "time_budget"} & vars(selector).keys():
            setattr(selector, name, getattr(self.selector, name))
        return selector

    def scores(self, trials: list[tuple[Params, list[IntArray]]], folds: range) -> FloatArray:
        """Per trial and fold, the score of the trial's model on that fold's columns."""
        jobs = [(params, Trial(fold, held[fold])) for params, held in trials for fold in folds]
        journal = self.validator.journal
        if len(jobs) == self.n_folds == 1:  # With nothing beside it, the model may use every core.
            scores = [journal.remember(jobs[0], partial(self._score, jobs[0]))]
        else:
            scores = list(self.validator.workers.map(self._score, jobs, journal))
        return np.reshape(scores, (len(trials), len(folds)))

    def fit_model(self, params: Params, columns: IntArray) -> Any:
        """The trial's model on all training rows; with no column, one that predicts the prior."""
        validator, trial = self._prepared(params, Trial(ALL_ROWS, columns), is_for_user=True)
        return validator.fit(trial)

    def _configured(self, params: Params) -> Any:
        settings = {**self.part(params, of_model=False), "estimator": self.model(params)}
        selector = type(self.selector)(**{**self.selector.get_params(deep=False), **settings})
        if hasattr(selector, "time_budget") and self.deadline < math.inf:
            left = max(self.deadline - time.monotonic(), 1e-9)
            selector.time_budget = min(selector.time_budget or math.inf, left)
        return selector

    def _cv(self, selector: Any, fold: int) -> Any:
        """The selector's folds follow the trials' own."""
        if fold == ALL_ROWS and getattr(selector, "rule", None) == "path" and self.eval_set is None:
            return self.validator.folds
        cv = selector.cv if is_fold_count(self.cv) else self.cv
        if is_fold_count(cv):
            return cv
        if fold == ALL_ROWS:
            return self.validator.splits if cv is self.cv else cv
        if hasattr(cv, "split") and not hasattr(cv, "test_fold"):
            return cv
        # Folds that list their rows do not fit a part of the table.
        train = self.validator.folds[fold][0]
        cuts = self.validator.inner_splits(fold)
        return [tuple(np.flatnonzero(np.isin(train, part)) for part in cut) for cut in cuts]

    def _prepared(
        self, params: Params, trial: Trial, is_for_user: bool = False
    ) -> tuple[Validator, Trial]:
        """What fits a trial. A model of no columns is given one, which it ignores."""
        validator, model = self.validator, self.model(params)
        learner = replace(validator.learner, estimator=model, settings={}, is_for_user=is_for_user)
        if not len(trial.columns):
            learner, trial = learner.blind(validator.scoring.name), Trial(trial.fold, np.arange(1))
        return replace(validator, learner=learner), trial

    def _score(self, job: tuple[Params, Trial]) -> float:
        validator, trial = self._prepared(*job)
        return validator.score(validator.fit(trial), trial)
