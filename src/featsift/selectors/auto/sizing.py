"""Scoring the winning ranking at other sizes, to find the smallest that is good enough."""

import math

import numpy as np

from featsift.arrays import IntArray
from featsift.models.intervals import within_one_error
from featsift.selectors.auto.arena import Arena
from featsift.selectors.boosted.path import best, is_clearly_worse, parsimonious, refine
from featsift.selectors.boosted.walk import Step, Walk

#: In shares of the error with no columns: what all columns together must earn, and the most that a
#: standard error excuses. On most real tables a loss that the rows cannot prove is still a loss.
_PRICE, _MOST_UNPROVEN = 0.02, 0.003
#: However many columns it saves, no subset may lose more than this share: 0.01 of R^2.
_MOST_LOST = 0.01
#: A model that errs less than this pays less in proportion, down to a share of the price.
_SMALL_ERROR, _CHEAPEST = 0.2, 0.1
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
    floor, step = walk.candidates.least_size, start
    while 2 * step.size < ranked.size and 2 * best(walk).size > step.size:
        step = walk.fit_leaders(ranked, 2 * step.size, rank=False)
    step, perfect = start, walk.validator.scoring.best_possible
    while step.size > floor and not is_clearly_worse(step, best(walk), perfect):
        step = walk.fit_leaders(ranked, max(floor, step.size // 2), rank=False)
    refine(walk, lambda size: ranked, rank=False, choose=thriftiest)


def thriftiest(walk: Walk) -> Step:
    """The smallest step that does about as well as the best, once each unit has paid its price."""
    if not (blind_error := walk.blind_error):
        return parsimonious(walk)
    top = best(walk).scores.mean()
    steps = [step for step in walk.steps if top - step.scores.mean() <= _MOST_LOST * blind_error]
    steps.sort(key=lambda step: step.size)
    error = (walk.validator.scoring.best_possible or 0) - top
    stake = np.clip(error / _SMALL_ERROR, _CHEAPEST * blind_error, blind_error)
    price = _PRICE * stake / walk.candidates.n_units
    net = np.array([step.scores - price * step.size for step in steps])
    return steps[within_one_error(net, _MOST_UNPROVEN * blind_error).argmax()]
