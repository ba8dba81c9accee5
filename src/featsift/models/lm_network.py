"""A small neural network trained by the Levenberg-Marquardt method."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import lapack
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from featsift.arrays import FloatArray
from featsift.data.target import read_weights
from featsift.parallel import spans, using_cores
from featsift.parameters import check_number

#: Damping per unit of row weight. Starting high keeps the first steps smooth, which is what
#: stopping early relies on.
_FIRST_DAMPING, _MIN_DAMPING, _MAX_DAMPING = 0.3, 1e-9, 1e8
_DAMPING_FACTOR = 5.0
_BLOCK_ROWS = 1024


@dataclass(kw_only=True, eq=False, repr=False)
class LMNetworkRegressor(RegressorMixin, BaseEstimator):
    """One layer of tanh units and a linear output, fitted by damped Gauss-Newton steps.

    Inputs and target are standardised inside. A step solves a system in all
    `n_hidden * (n_features + 2) + 1` weights, so this suits up to about a hundred columns.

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
        Training ends after this many epochs without a new least validation error.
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
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = read_weights(sample_weight, len(y))
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        table = np.column_stack([X, y])
        first = table[shares.argmax()]  # Taken off first, it leaves a constant exactly 0.
        self._centre = first + shares @ (table - first)
        spread = np.sqrt(shares @ (table - self._centre) ** 2)
        self._spread = np.where(spread > 0, spread, 1.0)

        seed = self.random_state
        rng = np.random.default_rng(
            seed if isinstance(seed, int) else check_random_state(seed).randint(2**31 - 1)
        )
        rows = rng.permutation(np.flatnonzero(shares))
        n_training = len(rows) - int(self.validation_fraction * len(rows))
        target = (y[rows] - self._centre[-1]) / self._spread[-1]
        training = _Training(self._inputs(X[rows]), target, shares[rows], n_training)
        with using_cores(1):
            self._weights, self.n_iter_ = self._train(training, self._first_weights(rng))
        return self

    def predict(self, X: Any) -> FloatArray:
        """One value per row."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return _forward(self._weights, self._inputs(X))[1] * self._spread[-1] + self._centre[-1]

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

    def _train(self, training: "_Training", weights: FloatArray) -> tuple[FloatArray, int]:
        state, damping = training.evaluate(weights), _FIRST_DAMPING
        best, best_epoch = None, 0
        for epoch in range(1, self.max_epochs + 1):
            curvature, gradient = training.linearise(state)
            while damping < _MAX_DAMPING:
                system = curvature.copy(order="F")
                np.einsum("ii->i", system)[:] += damping
                _, step, failed = lapack.sposv(system, gradient, lower=True, overwrite_a=True)
                if (
                    not failed
                    and (trial := training.evaluate(state.weights + step)).loss < state.loss
                ):
                    break
                damping *= _DAMPING_FACTOR
            else:
                break
            state, damping = trial, max(damping / _DAMPING_FACTOR, _MIN_DAMPING)
            if best is None or state.validation_loss <= best.validation_loss:
                best, best_epoch = state, epoch
            elif epoch - best_epoch >= self.patience:
                break
        return (best or state).weights, epoch


@dataclass(frozen=True)
class _State:
    weights: FloatArray
    hidden: FloatArray
    residuals: FloatArray
    loss: float
    validation_loss: float


class _Training:
    """The rows of one fit: the first `n_training` train, the others validate."""

    def __init__(
        self, inputs: FloatArray, target: FloatArray, shares: FloatArray, n_training: int
    ) -> None:
        self.inputs, self.target, self.n_training = inputs, target, n_training
        self.roots = np.sqrt(shares)
        # The loss decides on every step in double precision, so single is enough to propose it.
        self.weighted_inputs = (inputs * self.roots).astype(np.float32)

    def evaluate(self, weights: FloatArray) -> _State:
        hidden, predicted = _forward(weights, self.inputs)
        residuals = (self.target - predicted) * self.roots
        train, held_out = residuals[: self.n_training], residuals[self.n_training :]
        return _State(weights, hidden, residuals, train @ train, held_out @ held_out)

    def linearise(self, state: _State) -> tuple[FloatArray, FloatArray]:
        """J J' and J r, for the Jacobian J of the predictions and the residuals r."""
        n_hidden, n_inputs = len(state.hidden), len(self.inputs)
        curvature: Any = 0
        gradient: Any = 0
        for rows in spans(self.n_training, _BLOCK_ROWS):
            hidden, inputs = state.hidden[:, rows], self.weighted_inputs[:, rows]
            slopes = ((1 - hidden**2) * state.weights[-n_hidden - 1 : -1, None]).astype(np.float32)
            jacobian = np.empty((len(state.weights), inputs.shape[1]), np.float32)
            of_layer = jacobian[: -n_hidden - 1].reshape(n_hidden, n_inputs, -1)
            np.multiply(slopes[:, None], inputs, out=of_layer)
            jacobian[-n_hidden - 1 : -1], jacobian[-1] = hidden * self.roots[rows], inputs[-1]
            curvature = curvature + jacobian @ jacobian.T
            gradient = gradient + jacobian @ state.residuals[rows].astype(np.float32)
        return curvature, gradient


def _forward(weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
    n_hidden = (len(weights) - 1) // (len(inputs) + 1)
    hidden = np.tanh(weights[: -n_hidden - 1].reshape(n_hidden, -1) @ inputs)
    return hidden, weights[-n_hidden - 1 : -1] @ hidden + weights[-1]
