"""Mutual information, in nats, from the tables of the binned columns."""

from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from featsift.arrays import FloatArray, IntArray
from featsift.data.bins import MAX_BINS, bin_count
from featsift.data.dataset import Dataset
from featsift.measures.chance import equivalent_chi2
from featsift.measures.outcomes import Outcomes
from featsift.measures.scores import Relevance, any_of
from featsift.measures.tables import EMPTY, Tables

#: Entropies are differences of sums; what is left beyond these decimals is rounding.
_DECIMALS = 11


class TargetInformation:
    """What columns tell about the target; with labels, the mean over them."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.outcomes = data, Outcomes.of(data)
        self.tables = Tables(data, self.outcomes)
        self.plain, self.strongest, self.n_cells = self.tables.reduce(
            self._summarise, np.arange(data.n_columns)
        ).T
        self.freedom = (self.n_cells - 1) * self.outcomes.freedom
        self.allowed = _allowed_freedom(data, self.n_cells)
        #: I(X; Y) of every column.
        self.alone = _charged(data, self.plain, self.freedom, self.allowed)

    def relevance(self) -> Relevance:
        """The scores with the p-values of the G test."""
        statistic, freedom = 2 * self.data.n_effective * self.strongest, np.maximum(self.freedom, 1)
        return Relevance(
            self.alone,
            lambda effects: any_of(chdtrc(freedom, statistic / effects), self.outcomes.n_tests),
        )

    def conditional(self, columns: IntArray, given: IntArray) -> FloatArray:
        """I(X; Y | Z) for each pair of a column X and a given column Z."""
        joint, _, n_cells = self.tables.reduce(self._summarise, columns, given).T
        freedom = (n_cells - self.n_cells[given]) * self.outcomes.freedom
        return _charged(self.data, joint - self.plain[given], freedom, self.allowed[columns])

    def joint(self, columns: IntArray, others: IntArray) -> FloatArray:
        """I(X, Z; Y) for each pair."""
        return self.alone[others] + self.conditional(columns, others)

    def _summarise(self, tables: FloatArray, starts: IntArray) -> FloatArray:
        """Per table: the information, that on its best label, and the cells in use."""
        totals = self.outcomes.totals
        if self.outcomes.are_labels:
            weight, having = tables[:, -1], tables[:, :-1]
            terms = _p_log_p(having) + _p_log_p(weight[:, None] - having)
            terms -= _p_log_p(weight)[:, None]
            gains = np.add.reduceat(terms, starts) - _p_log_p(totals) - _p_log_p(1 - totals)
            mean, strongest = gains.mean(axis=1), gains.max(axis=1)
        else:
            ones = np.ones(len(totals))  # A product sums short rows faster than `sum` does.
            weight = tables @ ones
            terms = _p_log_p(tables) @ ones - _p_log_p(weight)
            mean = strongest = np.add.reduceat(terms, starts) - _p_log_p(totals).sum()
        return np.column_stack(
            [mean, np.maximum(strongest, 0), np.add.reduceat(weight > EMPTY, starts)]
        )


class SharedInformation:
    """The redundancy I(X; Z) of pairs of columns."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.tables = data, Tables(data, Outcomes.single(data))

    def __call__(self, left: IntArray, right: IntArray) -> FloatArray:
        entropy, n_free, allowed = self._of_columns
        shared = entropy[left] + entropy[right] - self.tables.reduce(_entropy, left, right)
        freedom = n_free[left] * n_free[right]
        return _charged(self.data, shared, freedom, allowed[left] * allowed[right])

    def as_correlation(self, values: FloatArray, left: IntArray, right: IntArray) -> FloatArray:
        """The |r| of two normal columns that would share as much beyond chance."""
        _, n_free, allowed = self._of_columns
        n, n_free = self.data.n_effective, n_free * allowed
        statistic = equivalent_chi2(2 * n * values, n_free[left] * n_free[right], 1)
        return np.sqrt(-np.expm1(-np.maximum(statistic, 0) / n))

    @cached_property
    def _of_columns(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        def summarise(tables: FloatArray, starts: IntArray) -> FloatArray:
            n_cells = np.add.reduceat(tables[:, 0] > EMPTY, starts)
            return np.column_stack([_entropy(tables, starts), n_cells])

        entropy, n_cells = self.tables.reduce(summarise, np.arange(self.data.n_columns)).T
        return entropy, n_cells - 1, _allowed_freedom(self.data, n_cells)


def _allowed_freedom(data: Dataset, n_cells: FloatArray) -> FloatArray:
    """The share of each column's degrees of freedom that is free of charge.

    A category with more levels than a number can have bins is held to the bins of a number.
    """
    has_many = data.is_category & (n_cells > MAX_BINS)
    return np.where(has_many, (bin_count(data.n_effective) - 1) / np.maximum(n_cells - 1, 1), 1.0)


def _charged(
    data: Dataset, information: FloatArray, freedom: FloatArray, allowed: FloatArray
) -> FloatArray:
    if (allowed < 1).any():
        scale = 2 * data.n_effective
        information = equivalent_chi2(scale * information, freedom, freedom * allowed) / scale
    return np.maximum(information.round(_DECIMALS), 0.0)


def _entropy(tables: FloatArray, starts: IntArray) -> FloatArray:
    return -np.add.reduceat(_p_log_p(tables[:, 0]), starts)


def _p_log_p(p: FloatArray) -> FloatArray:
    result = np.maximum(p, EMPTY)
    np.log(result, out=result)
    result *= p
    return result
