"""Relevance as a share of variance: the F test, Pearson's r and the correlation ratio."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.dataset import Dataset
from featsift.measures.chance import MAX_SHARE, equivalent_share, share_p_value
from featsift.measures.outcomes import Outcomes
from featsift.measures.scores import Relevance, any_of
from featsift.parallel import spans

_CHUNK_CELLS = 2**22
#: Up to this many classes or labels, a dense product is faster than a sparse one.
_MAX_DENSE_OUTCOMES = 32


def f_test(data: Dataset) -> Relevance:
    """ANOVA's F for classes, the F of a straight line for numbers; its mean over labels."""

    def statistic(share: FloatArray, freedom: int) -> FloatArray:
        return share / (1 - share) * max(data.n_effective - 1 - freedom, 1) / freedom

    return _relevance(data, statistic)


def correlation(data: Dataset) -> Relevance:
    """|r| with the target, which for classes is the correlation ratio; its mean over labels."""
    return _relevance(data, lambda share, freedom: np.sqrt(share))


def explained_by_numbers(data: Dataset, outcomes: Outcomes, columns: IntArray) -> FloatArray:
    """The share of each column's variance that each test explains."""
    shares = outcomes.shares
    vectors = shares.toarray() if shares.shape[1] <= _MAX_DENSE_OUTCOMES else shares
    return outcomes.per_test(data.project(vectors, columns) ** 2)


def _relevance(data: Dataset, score: Callable[[FloatArray, int], FloatArray]) -> Relevance:
    outcomes = None if data.task == "regression" else Outcomes.of(data)
    freedom, width = (1, 1) if outcomes is None else (outcomes.freedom, len(outcomes.totals))
    n_tests = width if data.task == "multilabel" else 1
    scores, strongest = np.zeros(data.n_columns), np.zeros(data.n_columns)
    for chunk in spans(data.n_columns, _CHUNK_CELLS // width):
        columns = np.arange(chunk.start, chunk.stop)
        if outcomes is None:
            shares = data.project(_weighted_z(data), columns) ** 2
        else:
            shares = explained_by_numbers(data, outcomes, columns)
        for place in np.flatnonzero(data.is_category[chunk]):
            shares[place] = _explained_by_levels(data, outcomes, columns[place])
        shares = np.minimum(shares.round(20), MAX_SHARE)
        scores[chunk], strongest[chunk] = score(shares, freedom).mean(axis=1), shares.max(axis=1)
    total = data.n_effective - 1
    return Relevance(scores, lambda: any_of(share_p_value(strongest, freedom, total), n_tests))


def _weighted_z(data: Dataset) -> FloatArray:
    centred = data.target.values - data.share @ data.target.values
    return (data.share * centred / (np.sqrt(data.share @ centred**2) or 1.0))[:, None]


def _explained_by_levels(data: Dataset, outcomes: Outcomes | None, column: int) -> FloatArray:
    """The correlation ratio or Cramer's V, squared, as the share of an equally unlikely number."""
    levels = data.values[:, column].astype(np.intp)
    weight = np.bincount(levels, data.share)
    n_free, total = int(np.count_nonzero(weight)) - 1, data.n_effective - 1
    if n_free == 0:
        return np.zeros(1)
    scale = 1 / np.sqrt(np.where(weight > 0, weight, np.inf))
    members: Matrix = sparse.csc_array((scale[levels], levels, np.arange(data.n_rows + 1)))
    if outcomes is None:
        shares = ((members @ _weighted_z(data)) ** 2).sum(axis=0)
        return equivalent_share(shares, n_free, total, 1, total)
    variances = ((members @ outcomes.shares) ** 2).sum(axis=0) - outcomes.totals**2
    freedom, rank = outcomes.freedom, min(n_free, outcomes.freedom)
    shares = outcomes.per_test(variances) / rank
    return equivalent_share(shares, n_free * freedom, rank * total, freedom, total)
