"""Targets that a model would refuse or misread as they are."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from featsift.arrays import Array, FloatArray
from featsift.models.boosters import library_of

_LEAST_SPREAD, _MOST_SPREAD, _MOST_OFFSET = 1e-6, 1e12, 1e4


def suits_single_precision(y: FloatArray) -> bool:
    """Whether a numeric target, and its squares, survive the float32 in which LightGBM holds it."""
    spread = float(y.std())
    return _LEAST_SPREAD < spread < _MOST_SPREAD and abs(y.mean()) < _MOST_OFFSET * spread


def classes_to_code(model: Any, y: Array) -> Array | None:
    """The classes in y, sorted, if the model needs their positions instead.

    XGBoost takes only 0, 1, 2, ... with none missing, and scikit-learn takes no fractions.
    """
    if library_of(model[-1] if isinstance(model, Pipeline) else model) == "xgboost":
        classes = np.unique(y)
        return None if classes.tolist() == list(range(len(classes))) else classes
    return np.unique(y) if y.dtype.kind == "f" and (y % 1).any() else None


@dataclass(eq=False, repr=False)
class CodedClassifier(ClassifierMixin, BaseEstimator):
    """A model that was fitted on positions in `classes`, and answers with the classes."""

    model: Any
    classes: Array

    @property
    def classes_(self) -> Array:
        return self.classes

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        """Fit the model again."""
        self.classes, codes = np.unique(y, return_inverse=True)
        self.model.fit(X, codes, **options)
        return self

    def predict(self, X: Any) -> Array:
        return self.classes[np.ravel(self.model.predict(X))]

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any) -> FloatArray:
        return self.model.predict_proba(X)

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Any) -> FloatArray:
        return self.model.decision_function(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True
