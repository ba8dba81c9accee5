"""A small neural network trained by the Levenberg-Marquardt method."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from featsift.arrays import FloatArray
from featsift.data.target import read_weights
from featsift.models.marquardt import forward, train
from featsift.models.rows import check_rows
from featsift.parameters import check_number


@dataclass(kw_only=True, eq=False, repr=False)
class LMNetworkRegressor(RegressorMixin, BaseEstimator):
    """One layer of tanh units and a linear output, fitted by damped Gauss-Newton steps.

    Inputs and target are standardised inside.

    Parameters
    ----------
    n_hidden : int, default=10
        Tanh units.
    max_epochs : int, default=50
        Steps at most.
    validation_fraction : float, default=0.15
        The share of the rows, drawn at random, that is not trained on but picks the epoch whose
        weights are kept. With 0, the last are kept.
    patience : int, default=6
        Training ends after this many epochs without a new least validation error. An epoch
        more than a tenth above the least counts twice.
    random_state : int, RandomState or None, default=0
        Draws the first weights and the validation rows.

    Attributes
    ----------
    n_iter_ : int
        The epochs that were run.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import LMNetworkRegressor
    >>> X = np.random.default_rng(0).uniform(-2, 2, size=(400, 2))
    >>> y = np.sin(2 * X[:, 0]) * X[:, 1]
    >>> LMNetworkRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.99
    True
    """

    n_hidden: int = 10
    max_epochs: int = 50
    validation_fraction: float = 0.15
    patience: int = 6
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from dense numeric rows X and a numeric target y."""
        for name in ("n_hidden", "max_epochs", "patience"):
            check_number(name, getattr(self, name), 1, whole=True)
        check_number("validation_fraction", self.validation_fraction, 0, 0.9)
        if _is_clean(X, 2) and _is_clean(y, 1) and len(X) == len(y):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        elif _is_clean(y, 1) and getattr(X, "shape", ())[:1] == y.shape:
            X = check_rows(self, X, dtype=np.float64, reset=True)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = read_weights(sample_weight, len(y))
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        table = np.column_stack([X, y])
        origin = table[shares.argmax()]  # Taken off first, it leaves a constant exactly 0.
        self._centre = origin + shares @ (table - origin)
        spread = np.sqrt(shares @ (table - self._centre) ** 2)
        self._spread = np.where(spread > 0, spread, 1.0)

        seed = self.random_state
        rng = np.random.default_rng(
            seed if isinstance(seed, int) else check_random_state(seed).randint(2**31 - 1)
        )
        rows = rng.permutation(np.flatnonzero(shares))
        n_training = len(rows) - int(self.validation_fraction * len(rows))
        target = (y[rows] - self._centre[-1]) / self._spread[-1]
        first, inputs = self._first_weights(rng), self._inputs(X[rows])
        self._weights, self.n_iter_ = train(
            first, inputs, target, shares[rows], n_training, self.max_epochs, self.patience
        )
        return self

    def predict(self, X: Any) -> FloatArray:
        """One value per row."""
        check_is_fitted(self)
        X = check_rows(self, X, dtype=np.float64, reset=False)
        return forward(self._weights, self._inputs(X))[1] * self._spread[-1] + self._centre[-1]

    def _inputs(self, X: FloatArray) -> FloatArray:
        """Standardised, one column a row, and then a row of ones."""
        inputs = np.ones((X.shape[1] + 1, len(X)))
        inputs[:-1] = ((X - self._centre[:-1]) / self._spread[:-1]).T
        return inputs

    def _first_weights(self, rng: np.random.Generator) -> FloatArray:
        """Each unit's input weights and bias, then the output weights and bias."""
        layer = rng.standard_normal((self.n_hidden, self.n_features_in_ + 1))
        layer[:, :-1] *= 0.5 / np.sqrt(self.n_features_in_)
        layer[:, -1] *= 0.5
        output = 0.5 / np.sqrt(self.n_hidden) * rng.standard_normal(self.n_hidden)
        return np.concatenate([layer.ravel(), output, [0.0]])


def _is_clean(values: Any, n_dimensions: int) -> bool:
    """Whether scikit-learn's checks, which take a third of a small fit, have nothing to do."""
    is_array = type(values) is np.ndarray and values.dtype == np.float64 and values.size > 0
    return is_array and values.ndim == n_dimensions and bool(np.isfinite(values).all())
