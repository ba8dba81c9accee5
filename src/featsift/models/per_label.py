"""One binary classifier per label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from featsift.arrays import Array, FloatArray


@dataclass(eq=False, repr=False)
class PerLabel(ClassifierMixin, BaseEstimator):
    """Unlike scikit-learn's wrappers, takes both fit options and labels that never vary.

    `estimators_` holds None for such a label.
    """

    estimator: Any

    def fit(self, X: Any, y: Array, **options: Any) -> Self:
        """Fit on a 0/1 label matrix; `options` go to every model's `fit`."""
        self.classes_ = np.tile([0, 1], (y.shape[1], 1))
        self.frequencies_ = y.mean(axis=0)
        self.estimators_ = [
            clone(self.estimator).fit(X, label, **options) if 0 < frequency < 1 else None
            for label, frequency in zip(y.T, self.frequencies_, strict=True)
        ]
        return self

    def predict_proba(self, X: Any) -> FloatArray:
        """One probability per row and label."""
        probabilities = np.tile(self.frequencies_, (X.shape[0], 1))
        for label, model in enumerate(self.estimators_):
            if model is not None:
                probabilities[:, label] = model.predict_proba(X)[:, 1]
        return probabilities

    def predict(self, X: Any) -> Array:
        """The labels whose probability is above one half."""
        return (self.predict_proba(X) > 0.5).astype(int)
