"""Levenberg-Marquardt training of one tanh layer with a linear output.

`inputs` hold one column a row and end in a row of ones. `weights` are each unit's input weights,
then the output weights, then the output bias.
"""

from typing import NamedTuple

import numpy as np

from featsift.arrays import FloatArray
from featsift.parallel import kernel

#: Damping per unit of row weight. Starting high and easing off slowly keeps the first steps
#: smooth, which is what stopping early relies on.
_FIRST_DAMPING, _MIN_DAMPING, _MAX_DAMPING = 0.3, 1e-12, 1e8
_CLEAR_RISE = 1.1


class _State(NamedTuple):
    weights: FloatArray
    hidden: FloatArray
    residuals: FloatArray
    loss: float
    validation_loss: float


def forward(weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The activations of the units, and the predictions."""
    n_hidden = (len(weights) - 1) // (len(inputs) + 1)
    hidden = weights[: -n_hidden - 1].reshape(n_hidden, -1) @ inputs
    apply_tanh(hidden.ravel())
    return hidden, weights[-n_hidden - 1 : -1] @ hidden + weights[-1]


@kernel(fastmath={"contract"})
def apply_tanh(values: FloatArray) -> None:
    """In place, to within 2e-15. It vectorises; NumPy's took over a quarter of a small fit.

    A Padé approximant gives tanh(x / 32) as a fraction, whose argument is then doubled five times.
    """
    for i in range(len(values)):
        x = min(max(values[i], -19.0), 19.0) / 32
        square = x * x
        top = x * (135135 + square * (17325 + square * (378 + square)))
        bottom = 135135 + square * (62370 + square * (3150 + square * 28))
        for _ in range(5):
            top, bottom = 2 * top * bottom, top * top + bottom * bottom
        values[i] = top / bottom


def train(
    weights: FloatArray,
    inputs: FloatArray,
    target: FloatArray,
    shares: FloatArray,
    n_training: int,
    max_epochs: int,
    patience: int,
) -> tuple[FloatArray, int]:
    """The weights with the least error on the rows after `n_training`, and the epochs run."""

    def evaluate(weights: FloatArray) -> _State:
        hidden, predicted = forward(weights, inputs)
        residuals = target - predicted
        return _State(weights, hidden, residuals, *(sides @ residuals**2).tolist())

    sides = np.zeros((2, len(shares)))
    sides[0, :n_training], sides[1, n_training:] = shares[:n_training], shares[n_training:]
    # Rows of no weight fill the kernel's loops up to whole vectors.
    padded = sides[0, : n_training + -n_training % 32]
    state = best = evaluate(weights)
    damping, strikes = _FIRST_DAMPING, 0
    for epoch in range(1, max_epochs + 1):
        while damping < _MAX_DAMPING:
            # A heavily damped step is a rough one anyway, so it is solved roughly.
            tolerance = min(0.25, max(0.02, 2 * damping**0.5))
            step = damped_step(*state[:3], inputs, padded, damping, tolerance)
            if (trial := evaluate(state.weights + step)).loss < state.loss:
                break
            damping *= 4
        else:
            break
        state, damping = trial, max(damping / 2, _MIN_DAMPING)
        if epoch == 1 or state.validation_loss <= best.validation_loss:
            best, strikes = state, 0
        else:  # A plateau may end in a descent; a clear rise seldom does.
            strikes += 1 + (state.validation_loss > _CLEAR_RISE * best.validation_loss)
        if strikes >= patience:
            break
    return best.weights, epoch


@kernel(fastmath={"reassoc", "contract"})
def damped_step(
    weights: FloatArray,
    hidden: FloatArray,
    residuals: FloatArray,
    inputs: FloatArray,
    shares: FloatArray,
    damping: float,
    tolerance: float,
) -> FloatArray:
    """Solve (J'SJ + damping) step = J'S residuals over the first `len(shares)` rows.

    Conjugate gradients need only products with the Jacobian J, which is never formed, and only a
    few of them while the damping is high. They stop at `tolerance` times the gradient's length.
    """
    n_hidden, n_inputs, n_rows, n_weights = len(hidden), len(inputs), len(shares), len(weights)
    output = n_hidden * n_inputs
    slopes, change, scratch = np.empty((n_hidden, n_rows)), np.empty(n_rows), np.empty(n_rows)
    for unit in range(n_hidden):
        for row in range(n_rows):
            slopes[unit, row] = (1 - hidden[unit, row] ** 2) * weights[output + unit]
    step, left = np.zeros(n_weights), np.zeros(n_weights)
    direction, product = np.zeros(n_weights), np.zeros(n_weights)
    for row in range(n_rows):
        change[row] = residuals[row]
    goal = length = 0.0
    for iteration in range(n_weights + 1):
        # product = J'S change, which is the gradient at first.
        total = 0.0
        for row in range(n_rows):
            change[row] *= shares[row]
            total += change[row]
        product[-1] = total
        for unit in range(n_hidden):
            total = 0.0
            for row in range(n_rows):
                total += hidden[unit, row] * change[row]
                scratch[row] = slopes[unit, row] * change[row]
            product[output + unit] = total
            for column in range(0, n_inputs, 2):
                other, total, other_total = min(column + 1, n_inputs - 1), 0.0, 0.0
                for row in range(n_rows):
                    total += inputs[column, row] * scratch[row]
                    other_total += inputs[other, row] * scratch[row]
                product[unit * n_inputs + column] = total
                product[unit * n_inputs + other] = other_total

        curvature = 0.0
        for i in range(n_weights):
            product[i] += damping * direction[i]
            curvature += product[i] * direction[i]
        stride, before, length = length / curvature if iteration else -1.0, length, 0.0
        for i in range(n_weights):
            step[i] += stride * direction[i]
            left[i] -= stride * product[i]
            length += left[i] ** 2
        goal = goal if iteration else tolerance**2 * length
        if length <= goal:
            break
        for i in range(n_weights):
            direction[i] = left[i] + (length / before if iteration else 0.0) * direction[i]

        # change = J direction. Here and above, two columns a pass save a fifth of the time.
        for row in range(n_rows):
            change[row] = direction[-1]
        for unit in range(n_hidden):
            for row in range(n_rows):
                scratch[row] = 0.0
            for column in range(0, n_inputs, 2):
                other, amount = min(column + 1, n_inputs - 1), direction[unit * n_inputs + column]
                other_amount = direction[unit * n_inputs + other] * (other > column)
                for row in range(n_rows):
                    scratch[row] += amount * inputs[column, row] + other_amount * inputs[other, row]
            amount = direction[output + unit]
            for row in range(n_rows):
                change[row] += slopes[unit, row] * scratch[row] + amount * hidden[unit, row]
    return step
