"""The subsets open to a metaheuristic, random moves among them, and its budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.selectors.candidates import Candidates
from featsift.selectors.wrappers.exhaustive import count_subsets
from featsift.subsets.evaluator import Evaluator

_TRIES_FOR_A_NEW_SUBSET = 3
_MAX_IDLE_ITERATIONS = 30


class BudgetSpent(Exception):
    """The search may score no more subsets."""


@dataclass(frozen=True)
class Budget:
    """Limits on the subsets scored, on those of them that are refitted, and on iterations."""

    evaluations: float
    refits: float
    iterations: float


class Space:
    """Masks here cover the free units only, one subset a row; the required units are implied.

    A mask holds between `low` and `high` units. `prior` is each unit's chance of being the one
    that a random move brings in.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        candidates: Candidates,
        budget: Budget,
        prior: FloatArray,
        seed: int,
    ) -> None:
        self.evaluator, self.budget, self.prior = evaluator, budget, prior
        self.rng = np.random.default_rng(seed)
        self.required, self.n_required = candidates.required, int(candidates.required.sum())
        self.n_free = candidates.n_units - self.n_required
        self.low, self.high = int(self.n_required == 0), self.n_free
        if candidates.size is not None:
            self.low = self.high = candidates.size - self.n_required
        self.n_subsets: float = count_subsets(candidates)

    def open_smaller_sizes(self) -> None:
        """Make a fixed size the greatest one."""
        if self.low == self.high:
            self.low, self.n_subsets = int(self.n_required == 0), math.inf

    def iterations(self) -> Iterator[float]:
        """Yields the share of the budget that is spent, until it or the new subsets run out."""
        history, budget = self.evaluator.history, self.budget
        iteration, n_idle = 0, 0
        while history.n_scored < self.n_subsets and n_idle < _MAX_IDLE_ITERATIONS:
            n_before = history.n_scored
            spent = max(
                n_before / budget.evaluations,
                self.evaluator.n_refitted / budget.refits,
                iteration / budget.iterations,
            )
            if spent >= 1:
                return
            yield spent
            iteration, n_idle = iteration + 1, (n_idle + 1) * (history.n_scored == n_before)

    def score(self, masks: BoolArray) -> FloatArray:
        """Mean fold scores; raises `BudgetSpent` once it has scored all that the budget allows."""
        whole, left = self._whole(masks), self.budget.evaluations - self.evaluator.history.n_scored
        if len(masks) > left and len(new := self.evaluator.unseen(whole)) > left:
            if left:
                self.evaluator.score(whole[new[: int(left)]])
            raise BudgetSpent
        return self.evaluator.score(whole)

    def sizes(self, masks: BoolArray) -> IntArray:
        """The sizes of the subsets, required units included."""
        return np.count_nonzero(masks, axis=1) + self.n_required

    def first_population(self, count: int) -> BoolArray:
        """Random subsets. Free sizes are even on a log scale, up to what the rows can support."""
        n_rows = self.evaluator.refitter.learner.data.n_rows
        largest = min(self.high, max(20, n_rows // 4))
        sizes = np.exp(self.rng.uniform(0, np.log(largest + 1), count)).astype(np.intp)
        return self.renew(self.draw(self.prior, sizes))[0]

    def draw(self, weights: FloatArray, sizes: IntArray) -> BoolArray:
        """Subsets of these sizes, within bounds, drawn unit by unit in proportion to `weights`."""
        return least(self._waits(len(sizes)) / weights, sizes.clip(self.low, self.high))

    def repair(self, masks: BoolArray) -> BoolArray:
        """Add or drop random units until each mask has a size within bounds."""
        sizes = np.count_nonzero(masks, axis=1)
        excess = sizes - sizes.clip(self.low, self.high)
        if len(rows := np.flatnonzero(excess)):
            excess = excess[rows]
            masks[rows] = self._exchange(masks[rows], excess.clip(0), (-excess).clip(0))
        return masks

    def mutate(self, masks: BoolArray) -> BoolArray:
        """Random neighbours: mostly one unit is added, dropped or swapped, sometimes several."""
        sizes = np.count_nonzero(masks, axis=1)
        n_changes = self.rng.geometric(0.75, len(masks))
        growth = self.rng.integers(-1, 2, len(masks)) * n_changes
        growth = (sizes + growth).clip(self.low, self.high) - sizes
        n_swaps = np.minimum(n_changes * (growth == 0), np.minimum(sizes, self.n_free - sizes))
        return self._exchange(masks, n_swaps + (-growth).clip(0), n_swaps + growth.clip(0))

    def renew(self, masks: BoolArray) -> tuple[BoolArray, BoolArray]:
        """Mutate, in place, the masks that were scored before or repeat another.

        This keeps a converged search moving. Also returns which masks are new in the end.
        """
        for tries_left in range(_TRIES_FOR_A_NEW_SUBSET, -1, -1):
            is_new = np.zeros(len(masks), dtype=bool)
            is_new[self.evaluator.unseen(self._whole(masks))] = True
            if is_new.all() or not tries_left:
                break
            masks[~is_new] = self.mutate(masks[~is_new])
        return masks, is_new

    def _exchange(self, masks: BoolArray, n_out: IntArray, n_in: IntArray) -> BoolArray:
        waits = self._waits(len(masks))
        leaving = least(np.where(masks, waits, np.inf), n_out)
        return masks ^ leaving ^ least(np.where(masks, np.inf, waits / self.prior), n_in)

    def _waits(self, count: int) -> FloatArray:
        """Divided by weights, the least of these fall to units in proportion to their weights."""
        return self.rng.standard_exponential((count, self.n_free))

    def _whole(self, masks: BoolArray) -> BoolArray:
        if not self.n_required:
            return masks
        whole = np.tile(self.required, (len(masks), 1))
        whole[:, ~self.required] = masks
        return whole


def least(keys: FloatArray, counts: Any) -> BoolArray:
    """Per row, a mask of its `counts` least keys."""
    ordered = np.sort(keys, axis=1)
    masks = (
        keys <= np.where(counts > 0, ordered[np.arange(len(keys)), counts - 1], -np.inf)[:, None]
    )
    if (np.count_nonzero(masks, axis=1) != counts).any():  # Tied keys.
        return np.argsort(np.argsort(keys, axis=1, kind="stable"), axis=1) < counts[:, None]
    return masks
