"""LightGBM without its scikit-learn layer, whose checks outlast a fit on a few hundred rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from featsift.arrays import Array, FloatArray

#: These mean the same with and without that layer.
_PLAIN_SETTINGS = {
    *("n_estimators", "learning_rate", "num_leaves", "max_depth", "max_bin"),
    *("min_child_samples", "min_data_per_group", "reg_alpha", "reg_lambda"),
    *("colsample_bytree", "feature_fraction_bynode"),
    *("random_state", "n_jobs", "deterministic", "force_col_wise", "verbose"),
}
DEFAULT_ROUNDS = 100


def suits_bare_booster(settings: Mapping[str, Any]) -> bool:
    """Whether no setting needs the layer, as a generator for a seed or `n_jobs=-1` does."""
    is_plain = all(isinstance(value, Real) for value in settings.values())
    return is_plain and settings.keys() <= _PLAIN_SETTINGS and settings["n_jobs"] > 0


@dataclass(eq=False, repr=False)
class _BareBooster(BaseEstimator):
    """Grows the same trees as LightGBM's estimator with these `settings`, from checked numbers."""

    settings: Mapping[str, Any]

    @property
    def n_jobs(self) -> int:
        return self.settings["n_jobs"]

    def _grow(self, X: Any, y: Array, task: dict[str, Any], weights: Any, categories: Any) -> Self:
        from lightgbm import Dataset, train

        settings = {**self.settings, **task, "metric": "None"}
        n_rounds = settings.pop("n_estimators", DEFAULT_ROUNDS)
        rows = Dataset(X, y, weight=weights, categorical_feature=categories, params=settings)
        self.booster_, self.n_features_in_ = train(settings, rows, n_rounds), X.shape[1]
        return self

    def _respond(self, X: Any) -> FloatArray:
        return np.asarray(self.booster_.predict(X, num_threads=self.n_jobs))


class BareRegressor(RegressorMixin, _BareBooster):
    def fit(
        self, X: Any, y: Array, sample_weight: Any = None, categorical_feature: Any = "auto"
    ) -> Self:
        return self._grow(X, y, {"objective": "regression"}, sample_weight, categorical_feature)

    def predict(self, X: Any) -> FloatArray:
        return self._respond(X)


class BareClassifier(ClassifierMixin, _BareBooster):
    def fit(
        self, X: Any, y: Array, sample_weight: Any = None, categorical_feature: Any = "auto"
    ) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        task: dict[str, Any] = {"objective": "binary"}
        if len(self.classes_) > 2:
            task = {"objective": "multiclass", "num_class": len(self.classes_)}
        return self._grow(X, codes, task, sample_weight, categorical_feature)

    def predict_proba(self, X: Any) -> FloatArray:
        chances = self._respond(X)
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def model_name(model: Any) -> str:
    """What a message calls a model."""
    return "LightGBM" if isinstance(model, _BareBooster) else type(model).__name__
