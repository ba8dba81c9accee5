"""`rule="path"`: score a range of sizes, each fold on the columns that it ranked by itself."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from featsift.arrays import IntArray
from featsift.models.intervals import paired_difference, within_one_error
from featsift.selectors.boosted.walk import Step, Walk
from featsift.subsets.validation import ALL_ROWS, Validator

#: An adaptive search tells sizes apart by single units up to a number, and then by a share.
_FEW_UNITS, _RESOLUTION = 24, 0.2
#: A size is clearly worse than another when it trails by this many paired standard errors.
_CLEARLY = 2.0
#: It must also add this share to the error: on many rows, a trifle is clear too.
_MATERIALLY = 0.05
#: A standard error excuses at most this share of the error of a model with no columns.
_MOST_EXCUSED = 0.02
#: Addition first tries the fewest units that hold this share of the importance.
_LIKELY_SHARE = 0.8


def steadied(validator: Validator, scoring: Any) -> Validator:
    """The validator with `Scoring.steadied`, unless the caller named a `scoring`."""
    if scoring is not None:
        return validator
    return replace(validator, scoring=validator.scoring.steadied(validator.training.n_rows))


def shrink(walk: Walk, floor: int, stride: int | None, is_sized: bool) -> None:
    """Drop the least important units and rank the rest anew, down to `floor`."""
    step = walk.start()
    if stride or is_sized:
        while step.size > floor:
            size = max(floor, step.size - stride) if stride else _halved(step, floor)
            step = walk.fit_leaders(step, size, rank=True)
    else:
        halve(walk, floor, lambda parent, size: walk.fit_leaders(parent, size, rank=True))
        refine(walk, lambda size: _next_larger(walk, size), rank=True)


def halve(walk: Walk, floor: int, fit: Callable[[Step, int], Step]) -> None:
    """Halve the size until the score clearly falls twice in a row: then what matters is going."""
    step, n_falls, perfect = walk.steps[-1], 0, walk.validator.scoring.best_possible
    while step.size > floor and n_falls < 2:
        step, before = fit(step, _halved(step, floor)), step
        n_falls = n_falls + 1 if is_clearly_worse(step, before, perfect) else 0


def grow(walk: Walk, floor: int, ceiling: int, stride: int | None, is_sized: bool) -> None:
    """Add units in the order of the first ranking, from `floor` to `ceiling`."""
    full = walk.start()
    if stride:
        sizes = [*range(floor, ceiling, stride), ceiling]
    else:
        halves = {-(-ceiling // 2**power) for power in range(ceiling.bit_length() + 1)}
        sizes = sorted({floor} | {size for size in halves if size > floor})
    sizes = [size for size in sizes if size < full.size]
    if stride or is_sized:
        for size in sizes:
            walk.fit_leaders(full, size, rank=False)
        return
    held = np.abs(full.shares).mean(axis=0).cumsum()
    first = sum(held[size - 1] < _LIKELY_SHARE for size in sizes[:-1])
    for size in sizes[first::-1]:
        step = walk.fit_leaders(full, size, rank=False)
        if is_clearly_worse(step, best(walk), walk.validator.scoring.best_possible):
            break
    for smaller, size in pairwise(sizes[first:]):
        if 4 * best(walk).size - 3 <= smaller:
            break  # Two doublings have added nothing, and neither does the full set.
        walk.fit_leaders(full, size, rank=False)
    refine(walk, lambda size: full, rank=False)


def parsimonious(walk: Walk) -> Step:
    """The smallest step within one paired standard error of the best.

    On few rows that error is so large that it would excuse losing much of the signal, so it is
    capped. The cap widens for subsets of more than the root of the rows, which the rows are too few
    to fault.
    """
    steps = sorted(walk.steps, key=lambda step: step.size)
    scores, blind_error = np.array([step.scores for step in steps]), walk.blind_error
    if blind_error is None:
        return steps[within_one_error(scores).argmax()]
    bulk = np.array([step.size for step in steps]) / np.sqrt(walk.validator.training.n_rows)
    most = _MOST_EXCUSED * blind_error * np.maximum(bulk, 1)
    return steps[within_one_error(scores, most).argmax()]


def settle(walk: Walk, step: Step) -> IntArray:
    """One subset from the folds' own: models on all rows choose among the disputed units.

    A plain vote could split between substitutes and keep none of them.
    """
    n_units = walk.candidates.n_units
    units, is_agreed = walk.pooled_order(step), step.votes(n_units) == 1
    while (excess := len(units) - step.size) > 0:
        merit = walk.shares_on(ALL_ROWS, units) + step.mean_share(n_units)
        n_spare = excess // 3 if 2 * excess > step.size else 0
        units = units[np.lexsort((-merit[units], ~is_agreed[units]))][: step.size + n_spare]
    return units


def _halved(step: Step, floor: int) -> int:
    """Halfway to the floor, and further if no fold's model made use of that many."""
    n_used = int(np.flatnonzero((step.shares != 0).any(axis=0)).max(initial=0)) + 1
    size = max(floor, min(n_used, floor + (step.size - floor) // 2))
    return floor if size - floor <= _RESOLUTION * floor else size


def refine(
    walk: Walk,
    parent_of: Callable[[int], Step],
    rank: bool,
    choose: Callable[[Walk], Step] = parsimonious,
) -> None:
    """Bisect the gap below the size that would be chosen, which moves as sizes are tried."""
    while True:
        size = choose(walk).size
        below = max((step.size for step in walk.steps if step.size < size), default=size)
        if size - below <= (1 if size <= _FEW_UNITS else _RESOLUTION * size):
            return
        middle = (below + size) // 2
        walk.fit_leaders(parent_of(middle), middle, rank=rank)


def _next_larger(walk: Walk, size: int) -> Step:
    return min((step for step in walk.steps if step.size > size), key=lambda step: step.size)


def best(walk: Walk) -> Step:
    """The step with the highest score; of equal ones, the smallest."""
    return max(walk.steps, key=lambda step: (step.scores.mean(), -step.size))


def is_clearly_worse(step: Step, other: Step, perfect: float | None) -> bool:
    lead, error = paired_difference(other.scores, step.scores)
    is_material = perfect is not None and lead > _MATERIALLY * (perfect - other.scores.mean())
    return bool(is_material and lead > _CLEARLY * error > 0)
