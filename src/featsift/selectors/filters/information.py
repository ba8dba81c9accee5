"""Greedy selection by what a column adds to the information of those already picked."""

from dataclasses import dataclass

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.measures.information import SharedInformation, TargetInformation
from featsift.parameters import check_choice
from featsift.selectors.base import SizedSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.explanation import explain, numbered
from featsift.selectors.filters.greedy import Ledger, pick_greedily
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection

_REASONS = {
    "jmi": "the most informative together with the earlier picks",
    "jmim": "the most informative together with its worst partner among the earlier picks",
    "cmim": "adds the most information to each earlier pick",
}


@dataclass(kw_only=True, eq=False, repr=False)
class InformationSelector(SizedSelector):
    """Pick, one at a time, the column that best complements those picked so far.

    Unlike mRMR, JMI and JMIM find a column that matters only together with a picked one.
    Columns with few values are used as they are; the others are binned by quantile.

    Parameters
    ----------
    criterion : {"jmi", "jmim", "cmim"}, default="jmi"
        Over the picked columns S: the sum of I(X, S; Y), its least value, or the least of
        I(X; Y) and I(X; Y | S).
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the square root of the number of rows, but at most half the columns.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    scores_ : array of shape (n_columns,)
        Each column's own mutual information with the target, in nats.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import InformationSelector
    >>> X = np.random.default_rng(0).integers(2, size=(500, 20))
    >>> y = X[:, 3] ^ X[:, 8]
    >>> InformationSelector(n_features_to_select=2, keep=[3]).fit(X, y).selected_.tolist()
    [3, 8]
    """

    criterion: str = "jmi"

    def _check_parameters(self) -> None:
        check_choice("criterion", self.criterion, _REASONS)

    def _limit_on_partitions(self) -> str | None:
        return None

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        information = TargetInformation(data)
        measure = information.conditional if self.criterion == "cmim" else information.joint
        # Negated, so that the ledger's peak is the least value.
        ledger = Ledger(lambda columns, picks: -measure(columns, picks), data.n_columns)

        def criterion(columns: IntArray) -> FloatArray:
            if self.criterion == "cmim":
                return np.minimum(information.alone[columns], -ledger.peak[columns])
            if self.criterion == "jmim":
                return -ledger.peak[columns]
            # A sum that can only grow gives no bound.
            is_current = ledger.n_met[columns] == len(ledger.picks)
            return np.where(is_current, -ledger.total[columns], np.inf)

        size, relevance = filter_size(data, candidates), information.alone
        units = pick_greedily(
            candidates, size, relevance, ledger, criterion, self.verbose, data.is_partitioned
        )
        picks = numbered(units, "the most informative", _REASONS[self.criterion])
        return explain(data, candidates, picks, relevance, SharedInformation(data))
