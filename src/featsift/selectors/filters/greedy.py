"""Forward selection by a criterion over pairs, measuring only the pairs that can matter."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.measures.scores import settled
from featsift.parallel import spans
from featsift.progress import progress_bar
from featsift.selectors.candidates import Candidates

#: One value for each pair of a candidate column and a picked one.
PairMeasure: TypeAlias = Callable[[IntArray, IntArray], FloatArray]

MAX_PAIRS_AT_ONCE = 2**20
#: So many of the last leaders are updated first, to set the bar for the others.
_N_FAVOURITES = 2
_ROUNDING = 1e-9
#: A pass over partitions measures about so many pairs, but for at least so many picks.
_PAIRS_PER_PASS, _PICKS_PER_PASS = 2**14, 32


class Ledger:
    """Each column's running sum and maximum of a pair measure, over the picks that it has met.

    Attributes
    ----------
    n_met
        A column has met `picks[:n_met]`. A picked column never meets later picks.
    nearest
        The pick that gave the `peak`.
    """

    def __init__(self, measure: PairMeasure, n_columns: int) -> None:
        self.measure = measure
        self.picks = np.empty(0, np.intp)
        self.n_met = np.zeros(n_columns, np.intp)
        self.total = np.zeros(n_columns)
        self.peak = np.full(n_columns, -np.inf)
        self.nearest = np.full(n_columns, -1)
        self._n_earlier = np.full(n_columns, n_columns)

    def add(self, columns: IntArray) -> None:
        """Record the columns of a picked unit."""
        self._n_earlier[columns] = len(self.picks)
        self.picks = np.append(self.picks, columns)

    def update(self, columns: IntArray) -> None:
        """Let these columns meet the picks that they have not met."""
        for chunk in spans(len(columns), MAX_PAIRS_AT_ONCE // (len(self.picks) + 1)):
            own = columns[chunk]
            stop = np.minimum(self._n_earlier[own], len(self.picks))
            counts = stop - self.n_met[own]
            left = np.repeat(own, counts)
            if len(left):
                right = self.picks[np.arange(len(left)) + np.repeat(stop - counts.cumsum(), counts)]
                values = self.measure(left, right)
                np.add.at(self.total, left, values)
                np.maximum.at(self.peak, left, values)
                is_peak = values == self.peak[left]
                self.nearest[left[is_peak]] = right[is_peak]
                self.n_met[own] = stop


class _Lookahead:
    """Where any pair costs a pass over the rows, a pass also serves the likeliest next picks."""

    def __init__(self, measure: PairMeasure, columns: IntArray, promise: FloatArray) -> None:
        self.measure, self.columns, self.promise = measure, columns, promise
        self._known: dict[int, FloatArray] = {}

    def __call__(self, left: IntArray, right: IntArray) -> FloatArray:
        picks, which = np.unique(right, return_inverse=True)
        columns, known = self.columns, self._known
        if needed := [pick for pick in picks.tolist() if pick not in known]:
            likeliest = columns[np.argsort(-self.promise[columns], kind="stable")].tolist()
            new = [column for column in dict.fromkeys(needed + likeliest) if column not in known]
            new = new[: max(len(needed), _PICKS_PER_PASS, _PAIRS_PER_PASS // len(columns))]
            values = self.measure(np.repeat(columns, len(new)), np.tile(new, len(columns)))
            known.update(zip(new, values.reshape(len(columns), -1).T, strict=True))
        rows = np.array([known[pick] for pick in picks.tolist()])
        return rows[which, np.searchsorted(columns, left)]


def pick_greedily(
    candidates: Candidates,
    size: int,
    relevance: FloatArray,
    ledger: Ledger,
    criterion: Callable[[IntArray], FloatArray],
    verbose: bool,
    in_passes: bool = False,
) -> list[int]:
    """The required units, then one at a time the unit of the column that scores best.

    `criterion(columns)` is exact for the columns that have met every pick of the ledger, and must
    be an upper bound for the others. A column whose bound cannot win is left behind, unless
    pairs are measured `in_passes` over partitions.
    """
    picked: list[int] = []
    waiting, last_score = candidates.columns, relevance.copy()
    if in_passes:
        ledger.measure = _Lookahead(ledger.measure, waiting, last_score)

    def current(columns: IntArray) -> FloatArray:
        ledger.update(columns)
        last_score[columns] = criterion(columns)
        return last_score[columns]

    def best_column() -> int:
        if not len(ledger.picks):
            return waiting[relevance[waiting].argmax()]
        count = len(waiting) if in_passes else min(_N_FAVOURITES, len(waiting))
        bar = current(waiting[np.argpartition(last_score[waiting], -count)[-count:]]).max()
        rivals = waiting[criterion(waiting) >= bar - _ROUNDING * abs(bar)]
        return rivals[settled(current(rivals)).argmax()]

    required = np.flatnonzero(candidates.required).tolist()
    with progress_bar("Picking", size, verbose) as advance:
        for step in range(size):
            unit = required[step] if step < len(required) else candidates.unit_of[best_column()]
            is_member = candidates.unit_of[waiting] == unit
            ledger.add(waiting[is_member])
            waiting = waiting[~is_member]
            picked.append(int(unit))
            advance(step + 1)
    return picked
