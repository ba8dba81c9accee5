"""Penalised least squares and its held-out error, from products of columns alone.

G holds the products over a fold's training rows and T those over its test rows. A model is a
vector v of coefficients with -1 for the target; its summed squared test error is v'Tv.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from featsift.arrays import FloatArray, IntArray
from featsift.parallel import kernel

#: A column's independence is the share of its sum of squares that the others do not explain.
#: Rounding errors grow with its inverse; below this they would show in a score.
MIN_INDEPENDENCE = 1e-9
#: Below this a column is a combination of the others.
_DEPENDENT = 1e-13


class Errors(NamedTuple):
    """Per fold and subset: the summed squared test error, and the least independence."""

    squared: FloatArray
    independence: FloatArray


class Parent:
    """One subset solved on every fold, from which each subset a step away is a cheap update.

    `products` pairs the subset's columns, then the constant and the target, with one another.
    """

    def __init__(self, products: FloatArray, penalty: FloatArray) -> None:
        train, test = products
        system = train[:, :-1, :-1] + penalty[:, :-1, None] * np.eye(penalty.shape[1] - 1)
        #: With G = LL', the inverse of L; it turns the columns into orthonormal ones.
        self.whiten = np.array([_inverse_factor(matrix) for matrix in system])
        self.inverse_diagonal = np.einsum("fij,fij->fj", self.whiten, self.whiten)
        inflation = self.inverse_diagonal * np.einsum("fii->fi", system)
        self.independence = 1 / inflation.max(axis=1, keepdims=True)
        self.loadings = self.whiten @ train[:, :-1, -1:]
        self.test = self.whiten @ test[:, :-1, :-1] @ self.whiten.mT
        with_target = self.whiten @ test[:, :-1, -1:]
        self.with_residual = with_target - self.test @ self.loadings
        self.error = test[:, -1, -1:] - _dots(self.loadings, with_target + self.with_residual)

    def removing(self, positions: IntArray) -> Errors:
        """The errors without each of the columns at these positions of the subset."""
        directions = self.whiten[:, :, positions]
        amounts = _dots(directions, self.loadings) / self.inverse_diagonal[:, positions]
        along = _dots(directions, self.with_residual)
        length = _dots(directions, self.test @ directions)
        errors = self.error + amounts * (2 * along + amounts * length)
        return Errors(errors, np.broadcast_to(self.independence, errors.shape))

    def adding(self, rows: FloatArray, squares: FloatArray, penalty: FloatArray) -> Errors:
        """The errors with each of some other columns.

        `rows` pairs the subset's columns, the constant and the target with those columns.
        """
        train, test = self.whiten @ rows[:, :, :-1]
        total = squares[0] + penalty
        novelty = total - _dots(train, train)
        amounts = (rows[0, :, -1] - _dots(train, self.loadings)) / novelty
        along = rows[1, :, -1] - _dots(test, self.loadings) - _dots(train, self.with_residual)
        length = squares[1] + _dots(train, self.test @ train) - 2 * _dots(train, test)
        errors = self.error - amounts * (2 * along - amounts * length)
        return Errors(errors, np.minimum(self.independence, novelty / total))


def _inverse_factor(matrix: FloatArray) -> FloatArray:
    factor, failed = lapack.dpotrf(matrix, lower=True)
    return np.full_like(matrix, np.nan) if failed else lapack.dtrtri(factor, lower=True)[0]


def _dots(left: FloatArray, right: FloatArray) -> FloatArray:
    """Per fold, column by column."""
    if right.shape[2] == 1:
        return (right.mT @ left)[:, 0]
    return np.einsum("fij,fij->fj", left, right)


@kernel(fastmath={"reassoc", "contract"})
def solve_subsets(
    products: FloatArray, penalty: FloatArray, members: IntArray, models: FloatArray
) -> FloatArray:
    """Solve each row of `members` by its own Cholesky factor; returns the fields of `Errors`.

    The constant and the target are the last two indices of `products`. `models[fold, subset]`
    receives v for the constant, the members and the target.
    """
    n_folds, width = products.shape[1], members.shape[1] + 2
    result = np.empty((2, n_folds, len(members)))
    index, factor = np.empty(width, np.uint64), np.empty((width, width))
    scale, column = np.empty(width), np.empty(width)
    for fold in range(n_folds):
        train, test = products[0, fold], products[1, fold]
        for subset in range(len(members)):
            index[0], last = len(train) - 2, 1
            for member in members[subset]:
                index[last] = member
                last += member >= 0
            index[last] = len(train) - 1
            for i in range(last + 1):
                for j in range(i, last + 1):
                    factor[i, j] = train[index[i], index[j]]
            independence, model = 1.0, models[fold, subset]
            for i in range(last + 1):
                total = factor[i, i] + penalty[fold, index[i]]
                factor[i, i] = total
                _eliminate(factor, i, last + 1)
                pivot = factor[i, i]
                if i < last and pivot > _DEPENDENT * total:
                    independence = min(independence, pivot / total)
                    scale[i] = 1 / np.sqrt(pivot)
                elif i < last and total == 0:
                    scale[i] = 0.0
                else:
                    # The target, or a combination of earlier columns. The latter may be left
                    # out only if it is the same combination on the test rows.
                    error = _regress(factor, scale, i, test, index, column)
                    scale[i] = 0.0
                    if i == last:
                        result[0, fold, subset] = error
                    elif penalty[fold, index[i]] > 0 or not error <= _DEPENDENT * total:
                        independence = 0.0
                for j in range(i, last + 1):
                    factor[i, j] *= scale[i]
            for i in range(last + 1):
                model[i] = column[i]
            result[1, fold, subset] = independence
    return result


@kernel(fastmath={"reassoc", "contract"})
def _eliminate(factor: FloatArray, i: int, end: int) -> None:
    """Take the earlier rows of an upper Cholesky factor out of row i, four at a time."""
    row, start, stop = factor[i], np.uint64(i), np.uint64(end)
    for p in range(0, i - 3, 4):
        a, b, c, d = factor[p, i], factor[p + 1, i], factor[p + 2, i], factor[p + 3, i]
        for j in range(start, stop):
            row[j] -= (
                a * factor[p, j]
                + b * factor[p + 1, j]
                + c * factor[p + 2, j]
                + d * factor[p + 3, j]
            )
    for p in range(i - i % 4, i):
        a = factor[p, i]
        for j in range(start, stop):
            row[j] -= a * factor[p, j]


@kernel(fastmath={"reassoc", "contract"})
def _regress(
    factor: FloatArray, scale: FloatArray, i: int, test: FloatArray, index: IntArray, v: FloatArray
) -> float:
    """Fill v with the fit of entry i on the earlier ones, and return v'Tv."""
    v[i], error = -1.0, test[index[i], index[i]]
    for p in range(i - 1, -1, -1):
        fitted, crossed = 0.0, 0.0
        for j in range(np.uint64(p + 1), np.uint64(i + 1)):
            fitted += factor[p, j] * v[j]
            crossed += test[index[p], index[j]] * v[j]
        v[p] = -fitted * scale[p]
        error += v[p] * (2 * crossed + v[p] * test[index[p], index[p]])
    return error
