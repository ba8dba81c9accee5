"""Comparing methods over several data sets, after Demsar (2006)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata, wilcoxon

from featsift.arrays import FloatArray, IntArray

#: Scores that agree to this many digits, relative to the largest of their data set, are ties.
_DIGITS = 12


class Standings(NamedTuple):
    """Arrays with one entry per method; `reference` is the position of the one tested against.

    `wins` and `losses` count the data sets on which a method is ahead of the reference and behind
    it. `p_values` are of the two-sided Wilcoxon signed-rank test, and `p_holm` the same corrected
    for `n_tests` tests; both are 1 for the reference itself.
    """

    mean_ranks: FloatArray
    reference: int
    wins: IntArray
    losses: IntArray
    p_values: FloatArray
    p_holm: FloatArray
    n_tests: int


def standings(scores: ArrayLike, reference: int | None = None) -> Standings:
    """Rank methods by `scores`, a row per data set and a column per method; greater is better.

    The reference is by default the method with the best mean rank. Since the scores chose it,
    `p_holm` then allows for every pair of methods.

    >>> result = standings([[0.9, 0.8], [0.7, 0.6], [0.5, 0.5]])
    >>> result.mean_ranks.round(2).tolist(), result.losses.tolist()
    ([1.17, 1.83], [0, 2])
    """
    table = np.asarray(scores, dtype=float)
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise ValueError("scores must be finite, with a row per data set and a column per method.")
    scales = np.abs(table).max(axis=1, keepdims=True)
    levels = np.round(table / np.where(scales > 0, scales, 1), _DIGITS)
    mean_ranks = rankdata(-levels, axis=1).mean(axis=0)
    n_methods = table.shape[1]
    n_tests = n_methods - 1 if reference is not None else n_methods * (n_methods - 1) // 2
    reference = int(mean_ranks.argmin()) if reference is None else reference
    leads = (table - table[:, [reference]]) * (levels != levels[:, [reference]])
    p_values = np.array([wilcoxon(lead[lead != 0]).pvalue if lead.any() else 1 for lead in leads.T])
    wins, losses = (leads > 0).sum(axis=0), (leads < 0).sum(axis=0)
    return Standings(
        mean_ranks, reference, wins, losses, p_values, holm(p_values, n_tests), n_tests
    )


def holm(p_values: FloatArray, n_tests: int) -> FloatArray:
    """Holm's correction; tests that are not listed count as having larger p-values."""
    order = np.argsort(p_values)
    factors = np.maximum(n_tests - np.arange(len(order)), 1)
    return np.minimum(np.maximum.accumulate(p_values[order] * factors), 1.0)[np.argsort(order)]
