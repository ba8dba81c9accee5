"""Binary relevance: one binary classifier per label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import Array, FloatArray
from featsift.data.target import read_labels

#: The decision value of a label that was always present; beyond any that a model gives.
_CERTAIN = 1e30


@dataclass(eq=False, repr=False)
class PerLabel(ClassifierMixin, BaseEstimator):
    """Binary relevance: a clone of `estimator` for each label.

    Unlike scikit-learn's wrappers, it ranks a label that has no positive row last, and does not
    stop or warn at it.

    Parameters
    ----------
    estimator : classifier
        Any binary classifier, such as `LinearSVC()`.

    Attributes
    ----------
    estimators_ : list
        One model per label; None for a label that never varies.

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> from featsift import PerLabel
    >>> model = PerLabel(LinearSVC()).fit([[-2], [-1], [1], [2]], [[0, 0], [0, 0], [1, 0], [1, 0]])
    >>> model.predict([[3]]).tolist()
    [[1, 0]]
    """

    estimator: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:
        """Fit on a 0/1 label matrix; the weights and `options` go to every model's `fit`."""
        y = read_labels(y, np.shape(X)[0])
        if sample_weight is not None:
            options["sample_weight"] = sample_weight
        self.classes_ = np.tile([0, 1], (y.shape[1], 1))
        self.frequencies_ = y.mean(axis=0)
        self.estimators_ = [
            clone(self.estimator).fit(X, label, **options) if 0 < frequency < 1 else None
            for label, frequency in zip(y.T, self.frequencies_, strict=True)
        ]
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> FloatArray:
        """One probability per row and label."""
        return self._respond("predict_proba", X, 0.0, 1.0)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> FloatArray:
        """One value per row and label, positive where the label is predicted."""
        return self._respond("decision_function", X, -_CERTAIN, _CERTAIN)

    def predict(self, X: Any) -> Array:
        """The 0/1 matrix of predicted labels."""
        return self._respond("predict", X, 0, 1).astype(int)

    def _respond(self, method: str, X: Any, never: float, always: float) -> FloatArray:
        check_is_fitted(self)
        result = np.tile(np.where(self.frequencies_ > 0, always, never), (np.shape(X)[0], 1))
        for label, model in enumerate(self.estimators_):
            if model is not None:
                result[:, label] = np.reshape(getattr(model, method)(X), (len(result), -1))[:, -1]
        return result
