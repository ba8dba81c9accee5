"""Fold scores of least squares and ridge regression."""

from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.models.batch_metrics import r2_from_errors, target_variance
from featsift.parallel import spans, thread_map
from featsift.subsets.batch import Batch
from featsift.subsets.fast.base import FastScorer, is_finite_number
from featsift.subsets.fast.fold_products import MAX_CELLS, FoldProducts
from featsift.subsets.fast.least_squares import MIN_INDEPENDENCE, Errors, Parent, solve_subsets
from featsift.subsets.refit import Refitter

_OPERATIONS_PER_TASK = 2**24
_COLUMNS_PER_WIDE_TASK = 128
_N_LIKELY = 16
_MANY_SUBSETS = 16
#: A squared error below this share of the target's sum of squares is rounding.
_ZERO_ERROR = 1e-14
#: From 1.9, LinearRegression drops the directions whose singular value is under `tol` of the top.
_TRUNCATES = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def is_least_squares(model: Any) -> bool:
    """Whether the model is plain or ridge regression with an intercept, solved exactly."""
    if type(model) is Ridge:
        is_exact = model.solver in ("auto", "cholesky", "svd") and model.max_iter is None
        if not (is_exact and is_finite_number(model.alpha) and model.alpha >= 0):
            return False
    elif type(model) is not LinearRegression:
        return False
    return model.fit_intercept is True and model.positive is False


class LinearScorer(FastScorer):
    """Under a squared error, no row is read again once the columns' products are summed."""

    name = "linear"

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        self.products = FoldProducts(self.data, self.folds)
        self._last: IntArray = np.array([self.products.one, self.products.target])
        self._likely = self._last[:0]
        self._needs_rows = self.scoring.name == "neg_mean_absolute_error"

    @staticmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        return is_least_squares(model) and refitter.learner.data.task == "regression"

    @property
    def max_size(self) -> int:
        return min(max(400, self.data.n_rows), int(np.sqrt(MAX_CELLS / len(self.folds))))

    def chunk_size(self, batch: Batch) -> int:
        """This sees the whole batch, so it also settles which products are kept for it."""
        size = int(batch.sizes.max()) + 2
        if self._is_step(batch):
            return max(size, MAX_CELLS // (size * len(self.folds)))
        if len(batch) >= _MANY_SUBSETS:  # Each few of them would take a pass over the rows.
            self.products.keep_all_pairs()
        reads_rows = self._needs_rows or not self.products.is_narrow
        row_work = reads_rows * self.data.n_rows * size * _COLUMNS_PER_WIDE_TASK
        return 2**32 // (len(self.folds) * (size + 20) ** 3 + row_work)

    def _is_step(self, batch: Batch) -> bool:
        n_cells = np.count_nonzero(batch.base) * self.data.n_columns * len(self.folds)
        fits = n_cells <= 2 * MAX_CELLS or (batch.signs <= 0).all()
        is_single = batch.flips.shape[1] == 1 and bool(batch.signs.all())
        return is_single and bool(fits) and not self._needs_rows

    def _score(self, batch: Batch) -> FloatArray:
        scores: FloatArray = np.full((len(self.folds), len(batch)), np.nan)
        with np.errstate(all="ignore"):
            if self._is_step(batch):
                scores = self._step(batch)
            rest = np.flatnonzero(np.isnan(scores).any(axis=0))
            if len(rest):
                scores[:, rest] = self._solve_each(batch[rest])
        return scores.T

    def _step(self, batch: Batch) -> FloatArray:
        base, flips = np.flatnonzero(batch.base), batch.flips[:, 0]
        columns, adds = np.append(base, self._last), batch.signs[:, 0] > 0
        errors = np.empty((2, len(self.folds), len(batch)))
        if adds.any():
            rows, new = self.products.rows(columns, self._likely), flips[adds]
            parent = Parent(rows[..., columns], self._penalty[:, columns])
            squares = self.products.squares[..., new]
            errors[..., adds] = parent.adding(rows.take(new, -1), squares, self._penalty[:, new])
            self._likely = new[np.argsort(errors[0][:, adds].sum(axis=0))[:_N_LIKELY]]
        else:
            parent = Parent(self.products.among(columns), self._penalty[:, columns])
        errors[..., ~adds] = parent.removing(np.searchsorted(base, flips[~adds]))
        is_sound = self._is_sound(batch, errors[1])
        return np.where(is_sound, self._from_squared_errors(errors[0]), np.nan)

    def _solve_each(self, batch: Batch) -> FloatArray:
        is_whole = self.products.is_narrow and not self._needs_rows
        size, penalty = int(batch.sizes.max()) + 2, self._penalty
        whole = self.products.whole if is_whole else None

        def solve(part: Batch) -> FloatArray:
            if is_whole:
                members, products, columns = part.members(), whole, self.products.everything
            else:
                used = part.used()
                members, columns = part.within(used).members(), np.append(used, self._last)
                products = self.products.among(columns)
            models = np.zeros((len(self.folds), len(part), members.shape[1] + 2))
            products, penalties = np.ascontiguousarray(products), penalty.take(columns, axis=1)
            errors = Errors(*solve_subsets(products, penalties, members, models))
            with np.errstate(all="ignore"):
                if self._needs_rows:
                    scores = self._from_rows(models, members, columns)
                else:
                    scores = self._from_squared_errors(errors.squared)
                return np.where(self._is_sound(part, errors.independence), scores, np.nan)

        if self.products.is_narrow:
            task_size = max(16, _OPERATIONS_PER_TASK // (len(self.folds) * (size + 10) ** 3))
        else:
            task_size = _COLUMNS_PER_WIDE_TASK // int((batch.signs > 0).sum(axis=1).max() + 1)
        return np.hstack(thread_map(solve, [batch[part] for part in spans(len(batch), task_size)]))

    def _from_squared_errors(self, errors: FloatArray) -> FloatArray:
        weight, total = self.products.squares[1][:, self._last].T[..., None]
        mean = np.where(errors < _ZERO_ERROR * total, 0.0, errors) / weight
        if self.scoring.name == "r2":
            return r2_from_errors(mean, self._target_variances)
        return -mean if self.scoring.name == "neg_mean_squared_error" else -np.sqrt(mean)

    def _from_rows(self, models: FloatArray, members: IntArray, columns: IntArray) -> FloatArray:
        dense = np.zeros((len(self.folds), len(members), len(columns)))
        dense[:, np.arange(len(members))[:, None], members] = models[..., 1:-1]
        dense[..., -2], dense[..., -1] = models[..., 0], 0.0
        scores = []
        for coefficients, (_, rows) in zip(dense, self.folds, strict=True):
            predicted = coefficients @ self.products.block(rows, columns).T
            scores.append(self.scoring.measure(predicted + self.products.shift[-1], rows))
        return np.array(scores)

    def _is_sound(self, batch: Batch, independence: FloatArray) -> BoolArray:
        """Whether rounding stayed small, and scikit-learn would not cut off a direction."""
        is_sound = independence > MIN_INDEPENDENCE
        if _TRUNCATES and type(self.model) is LinearRegression and not self.data.is_sparse:
            spread = np.pad(self._variances * self._squared_factors, [(0, 0), (0, 1)])
            base, flipped = spread[:, :-1][:, batch.base], spread[:, batch.flips]
            greatest = base.sum(axis=1, keepdims=True) + flipped.sum(axis=2)
            least = np.minimum(
                base.min(axis=1, initial=np.inf, where=base > 0, keepdims=True),
                flipped.min(axis=2, initial=np.inf, where=flipped > 0),
            )
            is_sound &= least * independence > 4 * self.model.tol**2 * greatest
        return is_sound

    @cached_property
    def _variances(self) -> FloatArray:
        """Per fold, each column's variance on the training rows."""
        sums, squares = self.products.rows(self._last, self._likely)[0, :, 0], self.products.squares
        weight = sums[:, -2:-1]
        return (squares[0] / weight - (sums / weight) ** 2)[:, :-2]

    @cached_property
    def _squared_factors(self) -> FloatArray:
        if type(self.scaler) is StandardScaler and self.scaler.with_std:
            return 1 / np.where(self._variances > 0, self._variances, 1.0)
        return self.factors**2

    @cached_property
    def _penalty(self) -> FloatArray:
        """Shrinking a stretched column is shrinking the original by less."""
        return np.pad(getattr(self.model, "alpha", 0.0) / self._squared_factors, [(0, 0), (0, 2)])

    @cached_property
    def _target_variances(self) -> FloatArray:
        truth, shares = self.scoring.truth, self.scoring.shares
        return np.array([[target_variance(truth[rows], shares(rows))] for _, rows in self.folds])
