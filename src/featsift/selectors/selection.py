"""A method's answer about its units, and what follows from it for every column."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featsift.arrays import Array, BoolArray, FloatArray, IntArray
from featsift.data.screening import Flaw
from featsift.selectors.candidates import Candidates

_BY_HARM = ("copy", "constant", "identifier")


@dataclass(frozen=True, eq=False)
class Selection:
    """A method's answer.

    Attributes
    ----------
    order
        Every unit, best or first picked first.
    n_chosen
        How many leading units of `order` are selected. They include the required ones.
    scores
        One per column of the table; greater is better.
    reasons
        One per unit: why it stayed or went.
    details
        More columns for `summary()`, each with one entry per column of the table.
    attributes
        More fitted attributes by name, such as `history_`. None may hold training rows.
    interrupted
        The method caught Ctrl-C and this is its best so far: `fit` stores it and raises again.
    """

    order: IntArray
    n_chosen: int
    scores: FloatArray
    reasons: Any
    details: Mapping[str, Array] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    interrupted: bool = False


@dataclass(frozen=True, eq=False)
class Field:
    """All columns of a table: the `candidates`, and those that their `flaws` set aside.

    `size` is the number of groups asked for, which may exceed that of the candidates.
    """

    candidates: Candidates
    group_of: IntArray
    flaws: dict[int, Flaw]
    size: int | None

    @classmethod
    def of(
        cls, group_of: IntArray, is_kept: BoolArray, flaws: dict[int, Flaw], size: int | None
    ) -> "Field":
        """A group is open if it is kept or has a column without a flaw."""
        is_sound = np.ones(len(group_of), dtype=bool)
        is_sound[list(flaws)] = False
        is_open = np.bincount(group_of, is_sound | is_kept) > 0
        unit_of = np.where(is_open, np.cumsum(is_open) - 1, -1)[group_of]
        required = (np.bincount(group_of, is_kept) > 0)[is_open]
        candidates = Candidates(unit_of, required, size and min(size, len(required)))
        return cls(candidates, group_of, flaws, size)

    def standing(self, selection: Selection) -> tuple[IntArray, BoolArray]:
        """All columns, best first, and per column whether it stays."""
        n_units = self.candidates.n_units
        place = np.append(places_in(selection.order), 0)[self.candidates.unit_of]
        if len(aside := np.flatnonzero(self.candidates.unit_of < 0)):
            place[aside] = n_units + self._last_resort_places(aside)
        n_fillers = max(0, (self.size or 0) - n_units)
        return np.argsort(place, kind="stable"), place < selection.n_chosen + n_fillers

    def reasons(self, selection: Selection, support: BoolArray) -> list[str]:
        """Per column, why it stayed or went."""
        of_units = np.full(self.candidates.n_units + 1, "required by keep", dtype=object)
        np.copyto(of_units[:-1], selection.reasons, where=~self.candidates.required)
        reasons = of_units[self.candidates.unit_of].tolist()
        for column in np.flatnonzero(self.candidates.unit_of < 0).tolist():
            is_filler = bool(support[column])
            reasons[column] = self.flaws[column].reason + "; nothing else was left" * is_filler
        return reasons

    def _last_resort_places(self, aside: IntArray) -> IntArray:
        """The place of each set-aside column's group: identifiers, which can mislead, come last."""
        groups, harm = self.group_of[aside], np.zeros(len(self.group_of), dtype=np.intp)
        kinds = [_BY_HARM.index(self.flaws[column].kind) for column in aside.tolist()]
        np.maximum.at(harm, groups, kinds)
        return np.unique(harm[groups] * len(harm) + groups, return_inverse=True)[1]


def places_in(order: IntArray) -> IntArray:
    """The inverse of a permutation."""
    places = np.empty(len(order), dtype=np.intp)
    places[order] = np.arange(len(order))
    return places
