"""The multi-task lasso as a selector."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from featsift.arrays import FloatArray
from featsift.data.dataset import Dataset
from featsift.measures.scores import settled
from featsift.parallel import spans, thread_map
from featsift.parameters import check_number
from featsift.selectors.base import SizedSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.multilabel.pool import Pool
from featsift.selectors.selection import Selection

#: ADMM's step and over-relaxation, for columns of unit variance.
_RHO, _RELAXATION = 1.5, 1.6
_STRIP = 512
#: Once this share of the coordinates is in play, one solution of all is cheaper than several.
_MOSTLY = 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class JointSparseSelector(SizedSelector):
    """Ranks columns by their rows of coefficients in a multi-task lasso.

    The lasso minimises ``|Y - XW|^2 / (2n) + alpha * sum_j |W_j|`` on standardised columns, so
    that a column is used for all labels or for none. Columns that it leaves out follow in the order
    of their pull on its residuals. Of more than 2,048 columns, the most relevant take part.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default="auto"
        A count or a share. "auto" keeps the columns that the lasso uses, and at least one.
    alpha : float, optional
        The penalty. By default, about the strongest pull that a column of noise has.
    tol : float, default=1e-3
        The solver stops when the coefficients change by less than this share.
    max_iter : int, default=1000
        The most steps that it takes.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector. Kept columns bear no penalty.

    Attributes
    ----------
    scores_ : array of shape (n_columns,)
        The norm of each column's coefficients.
    alpha_ : float
        The penalty used.
    n_iter_ : int
        The steps of the solver's last run.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import JointSparseSelector
    >>> X = np.random.default_rng(0).normal(size=(300, 10))
    >>> JointSparseSelector().fit(X, X[:, [1, 4, 7]] > 0).get_feature_names_out().tolist()
    ['x1', 'x4', 'x7']
    """

    alpha: float | None = None
    tol: float = 1e-3
    max_iter: int = 1000

    def _check_parameters(self) -> None:
        if self.alpha is not None:
            check_number("alpha", self.alpha, 0, above=True)
        check_number("tol", self.tol, 0, above=True)
        check_number("max_iter", self.max_iter, 1, whole=True)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        pool = Pool.of(data, candidates)
        alpha = self.alpha or _noise_pull(pool, data.n_effective)
        is_optional = ~candidates.required[candidates.unit_of[pool.column_of]]
        weights, pulls, n_iter = self._solve(pool, alpha * is_optional)
        scores = settled(pool.per_column(np.linalg.norm(weights, axis=1)))
        pull = pool.per_column(np.linalg.norm(pulls, axis=1))
        keys = [-candidates.pool(values) for values in (pool.relevance, settled(pull), scores)]
        is_used = candidates.pool(scores) > 0
        return Selection(
            np.lexsort((*keys, ~candidates.required)),
            candidates.size or max(1, int((is_used | candidates.required).sum())),
            scores,
            np.where(is_used, "used by the lasso", "left out by the lasso"),
            attributes={"alpha_": alpha, "n_iter_": n_iter},
        )

    def _solve(self, pool: Pool, penalties: FloatArray) -> tuple[FloatArray, FloatArray, int]:
        """The weights, their pulls on the residuals, and the steps of the last run.

        It solves among the coordinates whose pull exceeds their penalty, until no other's does.
        """
        weights, is_active = np.zeros(pool.covariance.shape), np.zeros(len(penalties), dtype=bool)
        pull, n_steps = pool.covariance, 0
        while (is_due := ~is_active & (np.linalg.norm(pull, axis=1) > penalties)).any():
            is_active |= is_due
            is_active |= is_active.mean() > _MOSTLY
            active = np.flatnonzero(is_active)
            between = pool.between[np.ix_(active, active)]
            weights[active], n_steps = self._admm(
                between, pool.covariance[active], penalties[active]
            )
            pull = pool.covariance - pool.between @ weights
        return weights, pull, max(1, n_steps)

    def _admm(
        self, between: FloatArray, covariance: FloatArray, penalties: FloatArray
    ) -> tuple[FloatArray, int]:
        """It works on the correlations, so that a step never touches a row."""
        inverse = linalg.inv(between + _RHO * np.eye(len(penalties)))
        start = inverse @ covariance
        weights, dual = np.zeros((2, *start.shape))
        for step in range(1, self.max_iter + 1):
            aim = _RHO * (weights - dual)
            free = start + _product(inverse, aim)
            dual += _RELAXATION * free + (1 - _RELAXATION) * weights
            norms = np.maximum(np.linalg.norm(dual, axis=1), 1e-300)
            before, weights = weights, dual * np.maximum(1 - penalties / _RHO / norms, 0)[:, None]
            dual -= weights
            change = max(np.linalg.norm(weights - before), np.linalg.norm(weights - free))
            if change <= self.tol * max(np.linalg.norm(weights), self.tol * np.linalg.norm(start)):
                return weights, step
        return weights, self.max_iter


def _product(left: FloatArray, right: FloatArray) -> FloatArray:
    return np.vstack(thread_map(lambda rows: left[rows] @ right, spans(len(left), _STRIP)))


def _noise_pull(pool: Pool, n_rows: float) -> float:
    """The norm of a noise column's covariances with the outputs, at the top of so many columns."""
    excess = pool.output_std.max() * math.sqrt(2 * math.log(len(pool.relevance)))
    return float(np.linalg.norm(pool.output_std) + excess) / math.sqrt(n_rows)
