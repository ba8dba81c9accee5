"""Relevance as a share of variance: the F test, Pearson's r and the correlation ratio."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.measures.chance import MAX_SHARE, equivalent_share, share_p_value
from featsift.measures.outcomes import Outcomes
from featsift.measures.scores import Relevance, any_of
from featsift.parallel import spans

_CHUNK_CELLS = 2**22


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
    return outcomes.per_test(data.project(outcomes.shares, columns) ** 2)


def _relevance(data: Dataset, score: Callable[[FloatArray, int], FloatArray]) -> Relevance:
    outcomes = None if data.task == "regression" else Outcomes.of(data)
    freedom, width = (1, 1) if outcomes is None else (outcomes.freedom, len(outcomes.totals))
    n_tests = width if data.task == "multilabel" else 1
    vectors = weighted_z(data) if outcomes is None else outcomes.shares
    scores, strongest = np.zeros(data.n_columns), np.zeros(data.n_columns)
    for chunk in spans(data.n_columns, _CHUNK_CELLS // width):
        columns = np.arange(chunk.start, chunk.stop)
        shares = data.project(vectors, columns) ** 2
        if outcomes is not None:
            shares = outcomes.per_test(shares)
        if sizes := {c: len(data.levels[c]) for c in columns[data.is_category[chunk]].tolist()}:
            by_level = data.sum_parts(partial(_sum_by_level, sizes=sizes), vectors)
            for column, sums in zip(sizes, by_level, strict=True):
                shares[column - chunk.start] = _explained_by_levels(data, outcomes, *sums)
        shares = np.minimum(shares.round(20), MAX_SHARE)
        scores[chunk], strongest[chunk] = score(shares, freedom).mean(axis=1), shares.max(axis=1)
    total = data.n_effective - 1
    return Relevance(scores, lambda: any_of(share_p_value(strongest, freedom, total), n_tests))


def weighted_z(data: Dataset) -> FloatArray:
    """A numeric target's z-scores times the rows' shares, as one column."""
    centred = data.target.values - data.share @ data.target.values
    return (data.share * centred / (np.sqrt(data.share @ centred**2) or 1.0))[:, None]


def _sum_by_level(part: Views, vectors: Matrix, sizes: dict[int, int]) -> list[Matrix]:
    """Per category column and level: the share of the weight, and the sum of the vectors."""
    n_rows, sums = len(part.share), []
    for column, size in sizes.items():
        levels = part.values[:, column].astype(np.intp)
        members = sparse.csc_array((np.ones(n_rows), levels, np.arange(n_rows + 1)), (size, n_rows))
        sums.append((np.bincount(levels, part.share, size), members @ vectors))
    return sums


def _explained_by_levels(
    data: Dataset, outcomes: Outcomes | None, weight: FloatArray, sums: Matrix
) -> FloatArray:
    """The correlation ratio or Cramer's V, squared, as the share of an equally unlikely number."""
    n_free, total = int(np.count_nonzero(weight)) - 1, data.n_effective - 1
    if n_free == 0:
        return np.zeros(1)
    between = (sums**2).T @ (1 / np.where(weight > 0, weight, np.inf))
    if outcomes is None:
        return equivalent_share(between, n_free, total, 1, total)
    variances = between - outcomes.totals**2
    freedom, rank = outcomes.freedom, min(n_free, outcomes.freedom)
    shares = outcomes.per_test(variances) / rank
    return equivalent_share(shares, n_free * freedom, rank * total, freedom, total)
