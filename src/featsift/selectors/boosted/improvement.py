"""`rule="improvement"`: one subset for all folds, which takes a step only if the score gains."""

import numpy as np

from featsift.selectors.boosted.path import best, halve
from featsift.selectors.boosted.walk import Step, Walk


def shrink_while_better(walk: Walk, floor: int, stride: int | None, is_sized: bool) -> Step:
    """Try to drop the least important units not yet tried; a tie goes to the smaller subset.

    An adaptive search first takes the best of repeated halvings, since a single step far from the
    optimum gains less than the noise. Then its block doubles when accepted and halves when refused.
    """
    current = walk.start()
    if not stride:
        halve(walk, floor, lambda step, n: walk.fit_shared(walk.pooled_order(step)[:n], rank=True))
        current = best(walk)
    stays, width = walk.candidates.required.copy(), stride or 1
    while current.size > floor:
        order = walk.pooled_order(current)
        untried = order[~stays[order]]
        if not len(untried):
            break
        block = untried[-min(width, current.size - floor) :]
        step = walk.fit_shared(order[~np.isin(order, block)], rank=True)
        if step.scores.mean() >= current.scores.mean():
            current, width = step, stride or 2 * len(block)
        elif stride or len(block) == 1:
            stays[block] = True
        else:
            width = len(block) // 2
    if is_sized and current.size > floor:
        return walk.fit_shared(walk.pooled_order(current)[:floor], rank=True)
    return current


def grow_while_better(
    walk: Walk, floor: int, ceiling: int, stride: int | None, is_sized: bool
) -> Step:
    """Try to add the most important units not yet tried.

    An adaptive block widens with the run of refusals. One that helps is narrowed and tried again,
    so that units join singly.
    """
    order = walk.pooled_order(walk.start())
    current, waiting, n_refused = walk.fit_shared(order[:floor], rank=False), order[floor:], 0
    while len(waiting) and current.size < ceiling:
        block = waiting[: min(stride or max(1, n_refused // 2), ceiling - current.size)]
        step = walk.fit_shared(np.concatenate([current.units[0], block]), rank=False)
        if step.scores.mean() <= current.scores.mean():
            waiting, n_refused = waiting[len(block) :], n_refused + len(block)
        elif stride or len(block) == 1:
            current, waiting, n_refused = step, waiting[len(block) :], 0
        else:
            n_refused = len(block)
    if is_sized and current.size < ceiling:
        refused = order[~np.isin(order, current.units[0])]
        return walk.fit_shared(np.concatenate([current.units[0], refused])[:ceiling], rank=False)
    return current
