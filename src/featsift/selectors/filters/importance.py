"""Embedded selection: keep what fitted models rely on most."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from featsift.arrays import ALL, FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.measures.importance import (
    AGGREGATIONS,
    IMPORTANCES,
    aggregate,
    importance_kind,
    model_importance,
)
from featsift.measures.scores import settled
from featsift.models.inner_split import fit_stopping
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold, make_folds
from featsift.parallel import thread_map
from featsift.parameters import check_choice
from featsift.progress import progress_bar
from featsift.selectors.base import SizedSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection

#: The default model grows trees for each class or label, so beyond this many it is made smaller.
_MANY_OUTPUTS = 20
#: It also holds a histogram of every column for every leaf: 4 GB for 100,000 columns.
_TOO_WIDE, _BLOCK_WIDTH = 10_000, 2000


@dataclass(kw_only=True, eq=False, repr=False)
class UsesImportance(SizedSelector):
    """A selector that asks one or several models for the importance of the columns."""

    estimator: Any = field(default=None, kw_only=False)
    importance: str = "auto"
    model_aggregation: str = "mean"
    cv: Any = 3
    scoring: Any = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("importance", self.importance, IMPORTANCES)
        check_choice("model_aggregation", self.model_aggregation, AGGREGATIONS)
        if not self._estimators():
            raise ValueError("estimator is an empty list: give a model, several, or None.")

    def _estimators(self) -> list[Any]:
        is_list = isinstance(self.estimator, list | tuple)
        return list(self.estimator) if is_list else [self.estimator]

    def _task_for(self, y: Any) -> str:
        if isinstance(self.estimator, list | tuple):
            first = next((model for model in self.estimator if model is not None), None)
            return ImportanceSelector(first, task=self.task)._task_for(y)
        return super()._task_for(y)

    def _importances(self, data: Dataset, candidates: Candidates, seed: int) -> FloatArray:
        """One value per column of the table; a group's importance is the sum over its columns."""
        return self._importances_and_spread(data, candidates, seed)[0]

    def _importances_and_spread(
        self, data: Dataset, candidates: Candidates, seed: int
    ) -> tuple[FloatArray, FloatArray | None]:
        """With their standard deviation over the models, else over the folds; one fit has none."""
        estimators = self._estimators()
        folds = cache(lambda: make_folds(self.cv, data, seed))  # A generator gives them only once.
        results = np.zeros((len(estimators), data.n_columns))
        with progress_bar("Importance", len(estimators), self.verbose) as advance:
            for place, estimator in enumerate(estimators):
                is_large = data.target.n_outputs > _MANY_OUTPUTS
                learner = Learner(
                    estimator, data, seed, is_large, is_for_user=callable(self.scoring)
                )
                columns = candidates.columns
                if estimator is None and len(columns) > _TOO_WIDE:
                    columns = _shortlist(learner, columns)
                units = candidates.unit_of[columns]
                repeats = np.atleast_2d(self._of_model(learner, columns, units, folds))
                results[place, columns] = repeats.mean(axis=0)
                advance(place + 1)
        if len(estimators) > 1:
            scaled = [aggregate(row[None], self.model_aggregation) for row in results]
            return settled(aggregate(results, self.model_aggregation)), np.std(scaled, axis=0)
        spread = np.zeros(data.n_columns)
        spread[columns] = repeats.std(axis=0)
        return settled(results[0]), spread if len(repeats) > 1 else None

    def _of_model(
        self, learner: Learner, columns: IntArray, units: IntArray, folds: Callable[[], list[Fold]]
    ) -> FloatArray:
        kind = self.importance
        if kind == "auto" and learner.data.groups is not None:
            # On its training rows a model also credits the columns that identify a group.
            kind = "permutation"
        if kind != "permutation":
            model = fit_stopping(learner, np.arange(learner.data.n_rows), columns, folds)
            kind = importance_kind(model, len(columns), kind)
            if kind != "permutation":
                return model_importance(model, learner, ALL, columns, kind)
        scoring, losses = Scoring.resolve(self.scoring, learner, folds()), []
        for train, test in scoring.usable(folds()):
            model = fit_stopping(learner, train, columns, folds)
            losses.append(
                model_importance(model, learner, test, columns, kind, scoring=scoring, units=units)
            )
        return np.array(losses)


def _shortlist(learner: Learner, columns: IntArray) -> IntArray:
    """Small models on blocks of columns send their best to the next round, until one is left."""
    quick = replace(learner, quick=True)
    while len(columns) > _BLOCK_WIDTH:
        blocks = np.array_split(columns, -(-len(columns) // _BLOCK_WIDTH))
        gains = thread_map(
            lambda block: model_importance(quick.fit(ALL, block), quick, ALL, block), blocks
        )
        gain = np.concatenate(gains)
        count = np.clip(np.count_nonzero(gain), 1, max(_BLOCK_WIDTH, len(columns) // 10))
        columns = np.sort(columns[np.argsort(-gain, kind="stable")[:count]])
    return columns


@dataclass(kw_only=True, eq=False, repr=False)
class ImportanceSelector(UsesImportance):
    """Keep the columns that one or several fitted models rely on most.

    Parameters
    ----------
    estimator : estimator, list of estimators or None, default=None
        None is LightGBM; beyond 10,000 columns it is fitted on a shortlist of 2,000.
    importance : {"auto", "gain", "split", "coefficient", "shap", "permutation"}, default="auto"
        "auto" is gain for trees and the standardised coefficient for linear models. It is
        permutation for any other model, and for every model when `fit` gets `groups`.
    model_aggregation : {"mean", "median", "max", "rank"}, default="mean"
        How several models' importances, each scaled to sum to 1, become one.
    cv : int, splitter or iterable of splits, default=3
        The folds on whose held-out rows permutation is measured, and a model stops early.
    scoring : str, callable or None, default=None
        The score whose loss permutation measures.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the square root of the number of rows, but at most half the columns.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    scores_std_ : array or None
        The standard deviation of `scores_` over the models, else over the folds of permutation.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import ImportanceSelector
    >>> X, y = make_friedman1(500, 10, random_state=0)
    >>> ImportanceSelector(importance="shap").fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        importances, spread = self._importances_and_spread(data, candidates, seed)
        of_unit, size = candidates.pool(importances, np.add), filter_size(data, candidates)
        order = candidates.best_first(of_unit)
        reasons = np.where(
            of_unit > 0, "less important than the kept columns", "adds nothing to the model"
        )
        reasons[order[:size]] = "among the most important"
        return Selection(order, size, importances, reasons, attributes={"scores_std_": spread})
