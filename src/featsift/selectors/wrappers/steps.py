"""The moves of the sequential searches."""

import numpy as np

from featsift.arrays import BoolArray
from featsift.selectors.candidates import Candidates
from featsift.subsets.batch import Batch
from featsift.subsets.evaluator import Evaluator


class Walk:
    """A subset that grows from the required units, or shrinks from all, one unit at a time.

    A step onward goes in the walk's own direction, a step back in the other.
    """

    def __init__(
        self, evaluator: Evaluator, candidates: Candidates, grows: bool, patience: int | None
    ) -> None:
        self.evaluator, self.history = evaluator, evaluator.history
        self.required, self.grows = candidates.required, grows
        self.mask = self.required.copy() if grows else np.ones_like(self.required)
        self.smallest = max(1, int(self.required.sum()))
        self.goal = candidates.size or (candidates.n_units if grows else self.smallest)
        self.is_sized = candidates.size is not None
        self.patience = patience if grows and not self.is_sized else None
        if self.mask.any():
            evaluator.score(self.mask[None])

    def in_rounds(self, n_onward: int, n_back: int) -> None:
        """Rounds of steps onward and then back, until one ends at the goal or past it."""
        end = len(self.mask) if self.grows else self.smallest
        while not self._is_done():
            for _ in range(n_onward):
                if self.size == end:
                    return
                self._step(self.grows)
            for _ in range(n_back):
                self._step(not self.grows)

    def floating(self) -> None:
        """After each step onward, step back for as long as that beats the walk's best of its size.

        On the way to the goal a step back must also improve on the subset that it leaves. From
        there the walk goes on without that demand, which can only add to what it has found.
        """
        start, records = self.size, np.full(len(self.mask) + 1, -np.inf)
        movable = ~self.required

        def score() -> float:
            return float(self.evaluator.score(self.mask[None])[0])

        def step_back(is_cautious: bool) -> None:
            while abs(self.size - start) > 2:
                before, floor = self.mask.copy(), score() if is_cautious else -np.inf
                self._step(not self.grows, movable)
                if score() <= max(floor, records[self.size]):
                    self.mask = before
                    return
                records[self.size] = score()

        for is_cautious in (True, False):
            step_back(is_cautious)
            while not self._is_done():
                movable[:] = ~self.required
                movable[self._step(self.grows)] = False
                records[self.size] = max(records[self.size], score())
                step_back(is_cautious)

    def meet(self) -> None:
        """Grow while a second walk shrinks; neither undoes a step of the other."""
        upper = np.ones_like(self.mask)
        self.evaluator.score(upper[None])
        while not self._is_done() and (upper != self.mask).any():
            self._step(True, upper)
            if upper.sum() > max(self.size, self.goal if self.is_sized else 0):
                upper[self._best_flip(upper, upper & ~self.mask)] = False

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    def _is_done(self) -> bool:
        if self.size >= self.goal if self.grows else self.size <= self.goal:
            return True
        if self.patience is None or not self.size:
            return False
        if self.size < self._last_real_gain() + self.patience:
            return False
        # The full set may still be far ahead, if columns help only together; then the walk goes on.
        self.evaluator.score(np.ones_like(self.mask)[None])
        return self.history.parsimonious_size() < len(self.mask)

    def _last_real_gain(self) -> int:
        """The size past which gains are within one standard error, or within what noise offers.

        Among many columns some always help on every fold by chance, so the first is not enough.
        """
        sizes = self.history.sizes
        errors = self.evaluator.errors(self.history.best_scores[sizes])
        beyond_chance = sizes[(np.log(errors) + self.evaluator.chance_gain * sizes).argmin()]
        return min(int(beyond_chance), self.history.parsimonious_size())

    def _step(self, adds: bool, movable: BoolArray | None = None) -> int:
        movable = ~self.required if movable is None else movable
        unit = self._best_flip(self.mask, movable & (self.mask != adds))
        self.mask[unit] = adds
        return unit

    def _best_flip(self, mask: BoolArray, choices: BoolArray) -> int:
        units = np.flatnonzero(choices)
        if mask[units[0]]:
            units = units[::-1]  # A tie keeps the lower index.
        return int(units[self.evaluator.score(Batch.of_moves(mask, units)).argmax()])
