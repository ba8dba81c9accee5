"""A relevance filter, then a redundancy filter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainccinv

from featsift.arrays import IntArray
from featsift.data.dataset import Dataset
from featsift.measures.redundancy import Redundancy, check_redundancy, redundancy_of
from featsift.parameters import check_number
from featsift.selectors.base import Selection
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.base import RelevanceFilter
from featsift.selectors.filters.explanation import explain
from featsift.selectors.filters.size import filter_size

#: The chance that any pair in a pool of independent columns passes for redundant.
_FALSE_ALARM = 0.001


@dataclass(kw_only=True, eq=False, repr=False)
class TwoStageFilter(RelevanceFilter):
    """Take a pool of the most relevant columns, then thin out its most redundant pairs.

    The less relevant column of the most redundant pair goes until enough are left. Once no pair
    is more alike than chance would make it, the least relevant columns go instead.

    Parameters
    ----------
    relevance, redundancy
        As in `MRMR`.
    pool_factor : float, default=2.0
        The pool is this many times the number of columns to keep.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the square root of the number of rows, but at most half the columns.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import TwoStageFilter
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> X = np.column_stack([a + 0.5 * noise, a, b])
    >>> TwoStageFilter(n_features_to_select=2).fit(X, 2 * a + b).selected_.tolist()
    [1, 2]
    """

    redundancy: Any = "pearson"
    pool_factor: float = 2.0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_redundancy(self.redundancy)
        check_number("pool_factor", self.pool_factor, 1)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        relevance = self._relevance(data, candidates, seed).scores
        redundancy, size = redundancy_of(data, self.redundancy), filter_size(data, candidates)
        pool = candidates.best_first(candidates.pool(relevance))[: round(size * self.pool_factor)]
        left = dict.fromkeys(pool.tolist(), "relevant, and less redundant than those dropped")
        for stronger, weaker in _redundant_pairs(data, candidates, pool, redundancy).tolist():
            if len(left) == size:
                break
            if stronger in left and not candidates.required[weaker]:
                left.pop(weaker, None)
        return explain(data, candidates, dict(list(left.items())[:size]), relevance, redundancy)


def _redundant_pairs(
    data: Dataset, candidates: Candidates, pool: IntArray, redundancy: Redundancy
) -> IntArray:
    """Pairs of units alike beyond chance, the most redundant first, each in the pool's order."""
    place = np.empty(candidates.n_units, np.intp)
    place[pool] = np.arange(len(pool))
    columns = candidates.columns_of(pool)
    places = place[candidates.unit_of[columns]]
    first, second = np.nonzero(places[:, None] < places)
    if not len(first):
        return np.empty((0, 2), np.intp)
    pairs = columns[second], columns[first]
    values = redundancy(*pairs)
    by_chance = betainccinv(0.5, max(data.n_effective - 2, 1) / 2, _FALSE_ALARM / len(values))
    alike = np.flatnonzero(redundancy.as_correlation(values, *pairs) ** 2 > by_chance)
    alike = alike[np.argsort(-values[alike].round(11), kind="stable")]
    return pool[np.column_stack([places[first[alike]], places[second[alike]]])]
