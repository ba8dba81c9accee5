"""A relevance filter, then a redundancy filter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainccinv

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.measures.redundancy import Redundancy, check_redundancy, redundancy_of
from featsift.measures.scores import settled
from featsift.parallel import spans
from featsift.parameters import check_number
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.base import RelevanceFilter, limit_of
from featsift.selectors.filters.explanation import explain
from featsift.selectors.filters.greedy import MAX_PAIRS_AT_ONCE
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection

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

    def _limit_on_partitions(self) -> str | None:
        return super()._limit_on_partitions() or limit_of("redundancy", self.redundancy)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        relevance = self._relevance(data, candidates, seed).scores
        redundancy, size = redundancy_of(data, self.redundancy), filter_size(data, candidates)
        pool = candidates.best_first(candidates.pool(relevance))[: round(size * self.pool_factor)]
        left = dict.fromkeys(pool.tolist(), "among the most relevant once redundant ones are gone")
        for stronger, weaker in _redundant_pairs(data, candidates, pool, redundancy):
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
    n_pairs = max(1, len(columns) * (len(columns) - 1) // 2)
    by_chance = betainccinv(0.5, max(data.n_effective - 2, 1) / 2, _FALSE_ALARM / n_pairs)
    pairs: list[IntArray] = [np.empty((0, 2), np.intp)]
    strengths: list[FloatArray] = [np.empty(0)]
    for chunk in spans(len(columns), MAX_PAIRS_AT_ONCE // len(columns)):
        first, second = np.nonzero(places[chunk, None] < places)
        if len(first):
            left, right = columns[chunk][first], columns[second]
            values = redundancy(left, right)
            alike = redundancy.as_correlation(values, left, right) ** 2 > by_chance
            pairs.append(candidates.unit_of[np.column_stack([left[alike], right[alike]])])
            strengths.append(settled(values[alike]))
    return np.concatenate(pairs)[np.argsort(-np.concatenate(strengths), kind="stable")]
