"""A learner for models that watch some rows to stop early, or have settings per column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline

from featsift.arrays import Index, IntArray
from featsift.models.boosters import (
    for_boosters,
    library_of,
    quiet_catboost,
    rows_to_stop_early,
    watch,
)
from featsift.models.column_settings import narrowed_settings
from featsift.models.learner import Learner
from featsift.parallel import core_count


@dataclass(frozen=True, eq=False)
class WatchingLearner(Learner):
    """`fit` also takes `watched`, the rows on which a model that asks for it stops early."""

    @property
    def is_booster(self) -> bool:
        """Whether it is LightGBM, XGBoost or CatBoost, which report gain and release the GIL."""
        return self.estimator is None or library_of(self.estimator) not in (None, "histogram")

    def stops_early(self, n_rows: int) -> bool:
        """Whether a model for this many training rows needs rows to watch."""
        return n_rows >= self._rows_to_stop_early

    def inputs(self, rows: Index, columns: Index) -> Any:
        X = super().inputs(rows, columns)
        return for_boosters(X) if self.is_booster else X

    def new_model(self, n_rows: int) -> Any:
        if library_of(self.estimator) == "catboost":
            return quiet_catboost(self.estimator, core_count())
        return super().new_model(n_rows)

    def fit(
        self, rows: Index, columns: Index, watched: IntArray | None = None, **options: Any
    ) -> Any:
        data = self.data
        y, columns = data.target.original[rows], np.arange(data.n_columns)[columns]
        X, model = self.inputs(rows, columns), self.new_model(len(y))
        if self.estimator is None:
            if len(categories := np.flatnonzero(data.is_category[columns])):
                options["categorical_feature"] = categories.tolist()
        elif settings := narrowed_settings(model, data, columns):
            model.set_params(**settings)
        if data.weights is not None:
            options |= dict.fromkeys(self._weight_options, data.weights[rows])
        with config_context(enable_metadata_routing=False):  # Options are addressed by step.
            if watched is None:
                model.fit(X, y, **options)
                return model
            if data.task == "classification":  # The boosters refuse a class that is new to them.
                watched = watched[np.isin(data.target.original[watched], y)]
            weights = None if data.weights is None else data.weights[watched]
            seen = self.inputs(watched, columns), data.target.original[watched], weights
            _fit_watching(model, X, y, seen, options)
        return model

    @cached_property
    def _rows_to_stop_early(self) -> float:
        return rows_to_stop_early(_last_step(self.new_model(self.data.n_rows)))


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _fit_watching(
    model: Any, X: Any, y: Any, seen: tuple[Any, ...], options: dict[str, Any]
) -> None:
    """A pipeline would hand the watched rows to its booster untransformed."""
    if not isinstance(model, Pipeline):
        model.fit(X, y, **options, **watch(model, *seen))
        return
    prefix = f"{model.steps[-1][0]}__"
    of_last = {
        k.removeprefix(prefix): options.pop(k) for k in list(options) if k.startswith(prefix)
    }
    if len(model) > 1:
        head = model[:-1]
        X, seen = head.fit_transform(X, y, **options), (head.transform(seen[0]), *seen[1:])
        model.steps[:-1] = head.steps
    _fit_watching(model[-1], X, y, seen, of_last)
