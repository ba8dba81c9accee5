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
    # A category is tested with its own degrees of freedom, and `ranks` times those of the rows.
    freedoms, ranks = np.full(data.n_columns, freedom), np.ones(data.n_columns)
    total = data.n_effective - 1
    for chunk in spans(data.n_columns, _CHUNK_CELLS // width):
        columns = np.arange(chunk.start, chunk.stop)
        shares = data.project(vectors, columns) ** 2
        if outcomes is not None:
            shares = outcomes.per_test(shares)
        if sizes := {c: len(data.levels[c]) for c in columns[data.is_category[chunk]].tolist()}:
            by_level = data.sum_parts(partial(_sum_by_level, sizes=sizes), vectors)
            for column, sums in zip(sizes, by_level, strict=True):
                own, n_free = _explained_by_levels(outcomes, *sums)
                shares[column - chunk.start] = own
                freedoms[column], ranks[column] = n_free * freedom, min(n_free, freedom)
        shares = np.minimum(shares.round(20), MAX_SHARE)
        strongest[chunk] = shares.max(axis=1)
        if sizes:  # It scores as the number whose share is as unlikely.
            named = np.array(list(sizes))
            degrees = freedoms[named, None], ranks[named, None] * total
            places = named - chunk.start
            shares[places] = equivalent_share(shares[places], *degrees, freedom, total).round(20)
        scores[chunk] = score(shares, freedom).mean(axis=1)

    def p_values(effects: FloatArray | float) -> FloatArray:
        totals = ranks * (data.n_effective / effects - 1)
        return any_of(share_p_value(strongest, freedoms, totals), n_tests)

    return Relevance(scores, p_values)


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
    outcomes: Outcomes | None, weight: FloatArray, sums: Matrix
) -> tuple[FloatArray, int]:
    """The correlation ratio or Cramer's V, squared, and the levels' degrees of freedom."""
    n_free = int(np.count_nonzero(weight)) - 1
    if n_free == 0:
        return np.zeros(1), 1
    between = (sums**2).T @ (1 / np.where(weight > 0, weight, np.inf))
    if outcomes is not None:
        between = outcomes.per_test(between - outcomes.totals**2) / min(n_free, outcomes.freedom)
    return np.maximum(between, 0), n_free
