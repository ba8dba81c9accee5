"""Penalised logistic regression by Newton's method, for many subsets at once.

A subset is a row of `terms`, which indexes the rows of `columns`; its first term is the constant.
Coefficients have the shape (subsets, outputs, terms): one output for two classes, else one a class.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from featsift.arrays import FloatArray, IntArray
from featsift.parallel import kernel

_BLOCK_ROWS = 512
_MAX_STEPS = 80
#: The expected fall of the mean loss under which one last step is exact to rounding.
_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class LogisticProblem:
    """The weighted sum of log losses plus `penalty` / 2 times the squared slopes."""

    classes: IntArray
    weights: FloatArray
    penalty: float

    def intercepts_only(self, n_terms: int) -> FloatArray:
        """The coefficients of the best model that uses no column."""
        logits = np.log(np.bincount(self.classes, self.weights) + 1e-9 * self.weights.max())
        intercepts = logits[1:] - logits[0] if len(logits) == 2 else logits - logits.mean()
        return np.pad(intercepts[:, None], [(0, 0), (0, n_terms - 1)])

    def solve(self, columns: FloatArray, terms: IntArray, start: FloatArray) -> FloatArray:
        """The minimisers; NaN for a subset that does not converge."""
        n_subsets, n_outputs, n_terms = start.shape
        derive = _two_classes if n_outputs == 1 else _many_classes
        penalty = np.tile(np.append(0.0, np.full(n_terms - 1, self.penalty)), n_outputs)
        solutions = np.full((n_subsets, len(penalty)), np.nan)
        active, best = np.arange(n_subsets), np.full(n_subsets, np.inf)
        point, step = start.reshape(n_subsets, -1).copy(), np.zeros_like(solutions)
        curvature, tolerance = np.diag(penalty), _TOLERANCE * self.weights.sum()
        for _ in range(_MAX_STEPS):
            trial = point - step
            loss, gradient, hessian = derive(columns, terms, trial, self.classes, self.weights)
            loss += trial**2 @ penalty / 2
            gradient += trial * penalty
            try:
                newton = np.linalg.solve(hessian + curvature, gradient[..., None])[..., 0]
            except np.linalg.LinAlgError:
                break
            fell = loss <= best + tolerance
            point, best = np.where(fell[:, None], trial, point), np.where(fell, loss, best)
            step = np.where(fell[:, None], newton, step / 4)
            is_done = fell & (np.abs((newton * gradient).sum(axis=1)) < tolerance)
            if is_done.any():
                solutions[active[is_done]] = (point - step)[is_done]
                if is_done.all():
                    break
                active, best, point, step, terms = (
                    part[~is_done] for part in (active, best, point, step, terms)
                )
        return solutions.reshape(start.shape)


def _many_classes(
    columns: FloatArray,
    terms: IntArray,
    coefficients: FloatArray,
    classes: IntArray,
    weights: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The loss, gradient and Hessian of each subset under the softmax model."""
    designs = columns[terms]
    margins = coefficients.reshape(len(terms), -1, terms.shape[1]) @ designs
    (n_subsets, n_classes, n_rows), n_terms = margins.shape, terms.shape[1]
    truth = np.arange(n_classes)[:, None] == classes
    chances = softmax(margins, axis=1)
    loss = -np.log(chances[:, classes, np.arange(n_rows)]) @ weights
    gradient = ((chances - truth) * weights) @ designs.mT
    rooted = designs * np.sqrt(weights)
    spread = (chances[:, :, None] * rooted[:, None]).reshape(n_subsets, -1, n_rows)
    hessian = -(spread @ spread.mT).reshape(n_subsets, n_classes, n_terms, n_classes, n_terms)
    blocks = (spread @ rooted.mT).reshape(n_subsets, n_classes, n_terms, n_terms)
    np.einsum("sciCj->scCij", hessian)[:, range(n_classes), range(n_classes)] += blocks
    # Adding the same to every class changes no probability. The gradient has no part in
    # that direction, so curvature there makes the system solvable and moves no step.
    flat = np.einsum("scii->si", blocks)[:, :, None] * np.eye(n_terms) / n_classes**2
    hessian += flat[:, None, :, None]
    size = n_classes * n_terms
    return loss, gradient.reshape(-1, size), hessian.reshape(-1, size, size)


@kernel(fastmath={"reassoc", "contract"})
def _two_classes(
    columns: FloatArray,
    terms: IntArray,
    coefficients: FloatArray,
    classes: IntArray,
    weights: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The loss, gradient and Hessian of each subset, summed over blocks that stay in the cache."""
    n_subsets, width = terms.shape
    losses, gradients = np.zeros(n_subsets), np.zeros((n_subsets, width))
    hessians = np.zeros((n_subsets, width, width))
    margins, slopes, bends = np.empty(_BLOCK_ROWS), np.empty(_BLOCK_ROWS), np.empty(_BLOCK_ROWS)
    for start in range(0, len(classes), _BLOCK_ROWS):
        first, n_rows = np.uint64(start), np.uint64(min(_BLOCK_ROWS, len(classes) - start))
        for subset in range(n_subsets):
            chosen, loss = terms[subset], 0.0
            for row in range(n_rows):
                margins[row] = 0.0
            for i in range(width):
                column, coefficient = columns[chosen[i]], coefficients[subset, i]
                for row in range(n_rows):
                    margins[row] += coefficient * column[first + row]
            for row in range(n_rows):
                margin, weight, truth = margins[row], weights[first + row], classes[first + row]
                odds = _decay(abs(margin))
                likelier = 1 / (1 + odds)
                loss += weight * (_log1p(odds) + max(margin, 0.0) - truth * margin)
                slopes[row] = weight * ((likelier if margin > 0 else odds * likelier) - truth)
                bends[row] = weight * odds * likelier * likelier
            losses[subset] += loss
            for i in range(width):
                column, slope = columns[chosen[i]], 0.0
                for row in range(n_rows):
                    slope += slopes[row] * column[first + row]
                    margins[row] = bends[row] * column[first + row]
                gradients[subset, i] += slope
                for j in range(0, i + 1, 2):
                    k = min(j + 1, i)
                    one, other, with_one, with_other = (
                        columns[chosen[j]],
                        columns[chosen[k]],
                        0.0,
                        0.0,
                    )
                    for row in range(n_rows):
                        with_one += margins[row] * one[first + row]
                        with_other += margins[row] * other[first + row]
                    with_other += hessians[subset, i, k]
                    hessians[subset, j, i] = hessians[subset, i, j] = (
                        hessians[subset, i, j] + with_one
                    )
                    hessians[subset, k, i] = hessians[subset, i, k] = with_other
    return losses, gradients, hessians


# The library's exp and log take one number at a time. These series agree with them to twelve
# digits and let the loop above use vector instructions.
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(11, -1, -1))
_ATANH_SERIES = tuple(2 / n for n in range(25, 0, -2))


@kernel(fastmath={"contract"}, inline="always")
def _decay(x: float) -> float:
    """exp(-x) for x >= 0, as the 128th power of exp(-x / 128); no less than exp(-40)."""
    small, result = -min(x, 40.0) / 128, 0.0
    for coefficient in _EXP_SERIES:
        result = result * small + coefficient
    for _ in range(7):
        result *= result
    return result


@kernel(fastmath={"contract"}, inline="always")
def _log1p(x: float) -> float:
    """log(1 + x) for x in [0, 1], as twice atanh(x / (2 + x))."""
    ratio, result = x / (2 + x), 0.0
    for coefficient in _ATANH_SERIES:
        result = result * (ratio * ratio) + coefficient
    return result * ratio
