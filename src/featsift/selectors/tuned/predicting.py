"""Predicting from the selected columns."""

from collections.abc import Callable
from inspect import unwrap
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import Array
from featsift.models.boosters import for_boosters, is_default, library_of
from featsift.selectors.base import BaseSelector


def _model_has(method: str) -> Callable[[Any], bool]:
    def check(tuned: Any) -> bool:
        model = getattr(tuned, "estimator_", getattr(tuned.selector, "estimator", None))
        if is_default(model):
            return method == "predict_proba" and is_classifier(tuned)
        return hasattr(model, method)

    return check


class Predicts(BaseSelector):
    """For a selector that wraps `selector` and has fitted `estimator_` on the selected columns."""

    selector: Any
    estimator_: Any

    @property
    def classes_(self) -> Array:
        return self.estimator_.classes_

    def predict(self, X: Any) -> Array:
        """The model's predictions; X is whatever `transform` takes."""
        return self._ask("predict", X)

    @available_if(_model_has("predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        """The model's probabilities."""
        return self._ask("predict_proba", X)

    @available_if(_model_has("decision_function"))
    def decision_function(self, X: Any) -> Array:
        """The model's decision values."""
        return self._ask("decision_function", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy or R^2, as for any model of scikit-learn."""
        predicted = self.predict(X)
        metric = r2_score if self.task_ == "regression" else accuracy_score
        return float(metric(np.asarray(y), predicted, sample_weight=sample_weight))

    def _ask(self, method: str, X: Any) -> Array:
        check_is_fitted(self)
        # Not `self.transform`, whose container `set_output` may have changed.
        X = unwrap(BaseSelector.transform)(self, X)
        return getattr(self.estimator_, method)(
            for_boosters(X) if library_of(self.estimator_) else X
        )

    def __sklearn_tags__(self) -> Tags:
        tags, model = super().__sklearn_tags__(), getattr(self.selector, "estimator", None)
        task = getattr(self, "task_", self.task)
        if task == "auto" and hasattr(model, "__sklearn_tags__"):
            task = "regression" if is_regressor(model) else "classification" * is_classifier(model)
        if task == "regression":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:  # With the default model the task is unknown until `fit`.
            tags.estimator_type = "classifier" if task in ("classification", "multilabel") else None
            tags.classifier_tags = ClassifierTags()
        return tags
