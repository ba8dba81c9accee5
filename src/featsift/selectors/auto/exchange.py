"""Trading single units of a subset for better ones, as far as the rows can show a gain."""

from collections.abc import Iterator

import numpy as np

from featsift.arrays import BoolArray, IntArray
from featsift.models.intervals import paired_difference
from featsift.selectors.auto.arena import Arena
from featsift.subsets.batch import Batch
from featsift.subsets.evaluator import Evaluator
from featsift.subsets.fast import find_fast_scorer
from featsift.subsets.history import Point
from featsift.subsets.refit import Refitter

#: The units tried for a place and the units that may lose theirs, with a fast scorer and without.
_FAST_WIDTH, _REFIT_WIDTH = 30, 8
_MAX_TRADES, _MAX_REFITTED = 10, 60
#: With fewer held-out rows per unit of the subset, the best of many trades is mostly luck.
_MIN_ROWS_PER_UNIT = 30


def exchange(
    arena: Arena, order: IntArray, waiting: IntArray, size: int, is_linear: bool
) -> Iterator[Point]:
    """Yields ever better subsets than the first `size` of `order`, scored by the judge.

    `waiting` holds all units in the order in which they are tried. Light trees search in place of
    a model that is slow to fit, which then has the last word.
    """
    if arena.n_held_out < _MIN_ROWS_PER_UNIT * size or arena.data.task == "multilabel":
        return
    start, judge = np.argsort(order) < size, _evaluator(arena, arena.judge)
    if is_linear or judge.fast is not None or arena.judge.learner.estimator is None:
        yield from _trades(arena, judge, start, order, waiting)
        return
    if found := list(_trades(arena, _evaluator(arena, arena.with_trees()), start, order, waiting)):
        before = _best(judge, start)
        if (after := _best(judge, units_of(arena, found[-1]))).score > before.score:
            yield after


def _trades(
    arena: Arena, evaluator: Evaluator, mask: BoolArray, order: IntArray, waiting: IntArray
) -> Iterator[Point]:
    current, free = _best(evaluator, mask), order[~arena.candidates.required[order]][::-1]
    width = _REFIT_WIDTH if evaluator.n_refitted else _FAST_WIDTH

    def flipped(mask: BoolArray, units: IntArray) -> BoolArray:
        batch = Batch.of_moves(mask, units[:width])
        return batch.masks()[evaluator.score(batch).argmax()]

    for _ in range(_MAX_TRADES):
        outside, inside = waiting[~mask[waiting]], free[mask[free]]
        if not (len(outside) and len(inside)) or evaluator.n_refitted >= _MAX_REFITTED:
            return
        best = _best(evaluator, flipped(flipped(mask, outside), inside))
        if not _is_better(arena, evaluator, best, current) and mask.sum() > 1:
            best = _best(evaluator, flipped(flipped(mask, inside), outside))
        if not _is_better(arena, evaluator, best, current):
            return
        current, mask = best, units_of(arena, best)
        yield current


def _is_better(arena: Arena, evaluator: Evaluator, new: Point, old: Point) -> bool:
    """By a paired standard error, and by more than the luckiest of as many noise columns."""
    lead, error = paired_difference(new.fold_scores, old.fold_scores)
    luck = 2 * np.log(arena.candidates.n_units) / arena.n_held_out
    return bool(lead > max(error, luck * evaluator.errors(np.array(old.score))))


def _best(evaluator: Evaluator, mask: BoolArray) -> Point:
    """Score the mask; then, the best subset of its size so far."""
    evaluator.score(mask[None])
    return next(point for point in evaluator.history.path() if point.n_features == mask.sum())


def units_of(arena: Arena, point: Point) -> BoolArray:
    return arena.candidates.pool(point.support.astype(float)) > 0


def _evaluator(arena: Arena, refitter: Refitter) -> Evaluator:
    return Evaluator(refitter, arena.candidates.unit_of, find_fast_scorer(refitter), arena.deadline)
