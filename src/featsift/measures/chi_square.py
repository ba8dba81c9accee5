"""Relevance by the chi-square test."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from featsift.arrays import Array, BoolArray, FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind
from featsift.data.partitions import sum_blocks
from featsift.measures.chance import equivalent_chi2
from featsift.measures.outcomes import Outcomes
from featsift.measures.scores import Relevance, any_of
from featsift.measures.tables import EMPTY, Tables
from featsift.measures.variance import explained_by_numbers
from featsift.parallel import spans

_CHUNK_CELLS = 2**22


def chi_square(data: Dataset) -> Relevance:
    """Counts are tested by their sums per class, as in scikit-learn; other columns by their bins.

    Categories, dates and columns with a negative value cannot be counts.
    """
    outcomes, moments, n = Outcomes.of(data), data.moments, data.n_effective
    is_count = data.kinds == Kind.NUMBER
    if data.is_sparse:
        negatives = np.flatnonzero(data.values.data < 0)
        is_count[np.searchsorted(data.values.indptr, negatives, side="right") - 1] = False
    else:
        is_count &= ~sum_blocks(data.values, _has_negative, merge=np.logical_or)

    def summary(statistics: FloatArray, freedom: Any) -> FloatArray:
        """The score, and the greatest statistic with its degrees of freedom."""
        scores = equivalent_chi2(statistics, freedom, outcomes.freedom).mean(axis=1)
        freedoms = np.broadcast_to(np.maximum(freedom, 1), statistics.shape)[:, 0]
        return np.column_stack([scores, statistics.max(axis=1), freedoms])

    def of_tables(tables: FloatArray, starts: IntArray) -> FloatArray:
        weight = tables[:, -1] if outcomes.are_labels else tables.sum(axis=1)
        terms = tables[:, : len(outcomes.totals)] ** 2 / np.maximum(weight, EMPTY)[:, None]
        variances = np.maximum(np.add.reduceat(terms, starts) - outcomes.totals**2, 0)
        freedom = (np.add.reduceat(weight > EMPTY, starts)[:, None] - 1) * outcomes.freedom
        return summary(n * outcomes.per_test(variances), freedom)

    results = np.tile([0.0, 0.0, 1.0], (data.n_columns, 1))
    counts = np.flatnonzero(is_count & (moments.mean > 0))
    for chunk in spans(len(counts), _CHUNK_CELLS // len(outcomes.totals)):
        columns = counts[chunk]
        dispersion = moments.std[columns] ** 2 / moments.mean[columns]
        shares = explained_by_numbers(data, outcomes, columns)
        results[columns] = summary(n * dispersion[:, None] * shares, outcomes.freedom)
    if not is_count.all():
        results[~is_count] = Tables(data, outcomes).reduce(of_tables, np.flatnonzero(~is_count))
    scores, strongest, freedoms = results.T
    return Relevance(
        scores, lambda effects: any_of(chdtrc(freedoms, strongest / effects), outcomes.n_tests)
    )


def _has_negative(block: Array) -> BoolArray:
    return np.fmin.reduce(block, axis=0) < 0
