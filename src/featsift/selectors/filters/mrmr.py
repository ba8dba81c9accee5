"""Minimum redundancy, maximum relevance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.measures.redundancy import check_redundancy, redundancy_of
from featsift.parameters import check_choice, check_number
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.base import RelevanceFilter, limit_of
from featsift.selectors.filters.explanation import explain, numbered
from featsift.selectors.filters.greedy import Ledger, pick_greedily
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection

#: In a quotient, no pair counts as less redundant than this.
_FLOOR = 0.001


@dataclass(kw_only=True, eq=False, repr=False)
class MRMR(RelevanceFilter):
    """Pick, one at a time, the column that is most relevant and least like those picked so far.

    Parameters
    ----------
    relevance : str, callable or ImportanceSelector, default="f"
        As in `UnivariateSelector`.
    redundancy : {"pearson", "spearman", "mutual_info"} or callable, default="pearson"
        A function takes two columns and returns a number, whose sign is dropped.
    aggregation : {"mean", "max"}, default="mean"
        How a column's redundancies with the picked columns become one.
    combine : {"quotient", "difference"}, default="quotient"
        `relevance / redundancy ** weight`, or `relevance - weight * redundancy`. In a difference
        relevance is scaled to at most 1, unless both measures are mutual information.
    redundancy_weight : float, default=1.0
        0 ranks by relevance alone.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the square root of the number of rows, but at most half the columns.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    scores_ : array of shape (n_columns,)
        The relevance. `summary()` adds the redundancy, and the kept column that stands in for a
        dropped one.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import MRMR
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> X = np.column_stack([a, a + 0.5 * noise, b])
    >>> selector = MRMR(n_features_to_select=2).fit(X, 2 * a + b)
    >>> selector.selected_.tolist()
    [0, 2]
    >>> selector.summary()["reason"][1]
    'x0 stands in for it'
    """

    redundancy: Any = "pearson"
    aggregation: str = "mean"
    combine: str = "quotient"
    redundancy_weight: float = 1.0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_redundancy(self.redundancy)
        check_choice("aggregation", self.aggregation, ("mean", "max"))
        check_choice("combine", self.combine, ("quotient", "difference"))
        check_number("redundancy_weight", self.redundancy_weight, 0, 100)

    def _limit_on_partitions(self) -> str | None:
        return super()._limit_on_partitions() or limit_of("redundancy", self.redundancy)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        return self._pick(data, candidates, seed, filter_size(data, candidates))

    def _pick(
        self,
        data: Dataset,
        candidates: Candidates,
        seed: int,
        size: int,
        further: Callable[[list[int]], dict[int, str]] = lambda units: {},
    ) -> Selection:
        """Pick `size` units; `further` may add more to those, with their reasons."""
        relevance = self._relevance(data, candidates, seed).scores
        redundancy = redundancy_of(data, self.redundancy)
        floor = _FLOOR if self.combine == "quotient" else 0.0
        ledger = Ledger(lambda a, b: np.maximum(redundancy(a, b), floor), data.n_columns)
        # A quotient would reward a negative relevance for its redundancy.
        merit = np.maximum(relevance, 0) if self.combine == "quotient" else relevance
        if not self.relevance == self.redundancy == "mutual_info":
            merit = merit / (np.abs(merit[candidates.columns]).max() or 1.0)

        def criterion(columns: IntArray) -> FloatArray:
            if self.aggregation == "max":
                overlap = np.maximum(ledger.peak[columns], floor)
            else:
                n_picks = len(ledger.picks)
                overlap = (
                    ledger.total[columns] + floor * (n_picks - ledger.n_met[columns])
                ) / n_picks
            if self.combine == "quotient":
                return merit[columns] / overlap**self.redundancy_weight
            return merit[columns] - self.redundancy_weight * overlap

        units = pick_greedily(
            candidates, size, relevance, ledger, criterion, self.verbose, data.is_partitioned
        )
        picks = numbered(units, "the most relevant", "the most relevant for its redundancy")
        picks |= further(units)
        return explain(data, candidates, picks, relevance, redundancy, self.aggregation, ledger)
