"""Why each column stayed or went: its relevance, its redundancy, and what stands in for it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.measures.redundancy import Redundancy
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.greedy import Ledger
from featsift.selectors.selection import Selection

#: A kept column stands in for a dropped one from this correlation on.
_STAND_IN = 0.5
#: The most relevant dropped columns are compared with the kept ones: all that were passed over
#: for a less relevant one, within these bounds. Comparing every one would undo a lazy search.
_FEWEST_COMPARED, _MOST_COMPARED = 100, 1000


def explain(
    data: Dataset,
    candidates: Candidates,
    picks: Mapping[int, str],
    relevance: FloatArray,
    redundancy: Redundancy,
    aggregation: str = "max",
    ledger: Ledger | None = None,
) -> Selection:
    """The selection of `picks`, which maps the kept units, in order, to their reasons.

    `ledger` may hold the redundancy with the first picks that a search has already measured.
    """
    ledger = ledger or Ledger(redundancy, data.n_columns)
    for unit in list(picks)[len(np.unique(candidates.unit_of[ledger.picks])) :]:
        ledger.add(np.flatnonzero(candidates.unit_of == unit))
    of_unit, kept = candidates.pool(relevance), np.array(list(picks))
    by_relevance = candidates.best_first(of_unit)
    order = np.concatenate([kept, by_relevance[~np.isin(by_relevance, kept)]])
    is_passed_over = of_unit > of_unit[kept[~candidates.required[kept]]].min(initial=np.inf)
    n_compared = np.clip(is_passed_over[order[len(kept) :]].sum(), _FEWEST_COMPARED, _MOST_COMPARED)
    dropped = candidates.columns_of(order[len(kept) : len(kept) + n_compared])
    compared = np.concatenate([ledger.picks, dropped])
    ledger.update(compared)

    overlap = ledger.peak if aggregation == "max" else ledger.total / np.maximum(ledger.n_met, 1)
    shown = np.full(data.n_columns, np.nan)
    shown[compared] = np.maximum(overlap[compared], 0)
    reasons = [
        "overlaps with the kept columns" if passed else "less relevant than the kept columns"
        for passed in is_passed_over.tolist()
    ]
    stand_ins: Any = [None] * data.n_columns
    for column in _with_stand_in(dropped, ledger, redundancy, relevance):
        stand_ins[column] = data.names[ledger.nearest[column]]
        reasons[candidates.unit_of[column]] = f"{stand_ins[column]} stands in for it"
    for unit, reason in picks.items():
        reasons[unit] = reason
    scores = np.where(candidates.unit_of >= 0, relevance, 0.0)
    details = {"relevance": scores, "redundancy": shown, "stand_in": stand_ins}
    return Selection(order, len(kept), scores, reasons, details)


def numbered(units: list[int], first: str, later: str) -> dict[int, str]:
    """Reasons for units picked one after another."""
    return {unit: f"pick {step + 1}: {later if step else first}" for step, unit in enumerate(units)}


def _with_stand_in(
    dropped: IntArray, ledger: Ledger, redundancy: Redundancy, relevance: FloatArray
) -> IntArray:
    """The most relevant come last, so that they speak for their groups."""
    strength = redundancy.as_correlation(ledger.peak[dropped], dropped, ledger.nearest[dropped])
    columns = dropped[strength >= _STAND_IN]
    return columns[np.argsort(relevance[columns])]
