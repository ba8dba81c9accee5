"""Scoring the winning ranking at other sizes, to find the smallest that does as well as any."""

import math

import numpy as np

from featsift.arrays import IntArray
from featsift.selectors.auto.arena import Arena
from featsift.selectors.boosted.path import best, is_clearly_worse, refine
from featsift.selectors.boosted.walk import Step, Walk

#: A loss of this share of the error with no columns, which for R^2 is 0.01, counts as none.
TRIFLE = 0.01
_MAX_RACE_SIZE = 20


def race_size(arena: Arena) -> int:
    """The size at which the methods are compared: with more, they would all be alike."""
    candidates = arena.candidates
    n_required = int(candidates.required.sum())
    n_free = candidates.n_units - n_required
    few = min(math.sqrt(arena.data.n_rows), n_free / 3, _MAX_RACE_SIZE)
    return candidates.size or n_required + min(n_free, max(1, round(few)))


def trace(walk: Walk, orders: IntArray) -> None:
    """Double and halve the size from that of the last step; `orders` has a row per fold."""
    start = walk.steps[-1]
    ranked = Step(orders, np.zeros(orders.shape), start.scores)
    floor, step = max(1, int(walk.candidates.required.sum())), start
    while 2 * step.size < ranked.size and 2 * best(walk).size > step.size:
        step = walk.fit_leaders(ranked, 2 * step.size, rank=False)
    step, perfect = start, walk.validator.scoring.best_possible
    while step.size > floor and not is_clearly_worse(step, best(walk), perfect):
        step = walk.fit_leaders(ranked, max(floor, step.size // 2), rank=False)
    refine(walk, lambda size: ranked, rank=False)
