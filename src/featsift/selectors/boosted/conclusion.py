"""From the steps of a recursive search to its answer and its fitted attributes."""

import math
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.measures.scores import settled
from featsift.measures.variance import f_test
from featsift.selectors.boosted.walk import Step, Walk
from featsift.selectors.selection import Selection
from featsift.subsets.batch import Batch
from featsift.subsets.history import History, make_point


def conclude(
    walk: Walk, chosen: Step, answer: IntArray | None, is_per_fold: bool, stop: str | None
) -> Selection:
    """`answer` holds the units of the `chosen` step; None if the search stopped before that."""
    candidates, validator = walk.candidates, walk.validator
    size = candidates.size or chosen.size
    answer = walk.pooled_order(chosen)[:size] if answer is None else answer
    is_chosen, is_scored = walk.mask(answer), size == chosen.size
    history = History(candidates.unit_of)
    for step in walk.steps:
        units = answer if step is chosen and is_scored else walk.pooled_order(step)[: step.size]
        history.add(Batch.of_masks(walk.mask(units)[None]), step.scores[None])
    path = history.path()
    if is_scored:  # Another subset of this size may have been tried, but this one was taken.
        point = make_point(is_chosen, candidates.unit_of, walk.steps.index(chosen), chosen.scores)
        path = [point if other.n_features == size else other for other in path]

    places, shares = _standings(walk, walk.steps if is_per_fold else [walk.steps[0], chosen])
    order = np.lexsort((places, ~is_chosen, ~candidates.required))
    reasons = np.where(is_chosen, "in", "not in").astype(object) + f" the subset of {size} chosen"
    reasons[~is_chosen & (walk.steps[0].mean_share(candidates.n_units) == 0)] = (
        "adds nothing to the model of all columns"
    )
    fold_supports = np.array(
        [candidates.support(walk.mask(units[:size])) for units in chosen.units]
    )
    assert validator.ranking is not None
    attributes = {
        "history_": history.log(),
        "path_": path,
        "search_score_": float(chosen.scores.mean()) if is_scored else math.nan,
        "scoring_": validator.scoring.name,
        "importance_": validator.ranking.kind,
        "scores_std_": candidates.spread(shares.std(axis=0)) if len(shares) > 1 else None,
        "fold_supports_": fold_supports if is_per_fold else None,
        "n_evaluations_": len(walk.steps),
        "n_fits_": walk.n_fits,
        "timed_out_": stop == "time",
        "_is_free": candidates.support(~candidates.required),
    }
    scores = candidates.spread(shares.mean(axis=0))
    return Selection(order, size, scores, reasons, {}, attributes, stop == "interrupt")


def conclude_unstarted(walk: Walk) -> Selection:
    """Ctrl-C came before the first step ended: all units, or a requested number by the F test."""
    candidates, validator = walk.candidates, walk.validator
    scores = settled(f_test(validator.training).scores)
    reasons = ["placed by the F test, as the search was interrupted"] * candidates.n_units
    attributes: dict[str, Any] = {
        "history_": [],
        "path_": [],
        "search_score_": math.nan,
        "scoring_": validator.scoring.name,
        "n_evaluations_": 0,
        "n_fits_": 0,
        "timed_out_": False,
        **dict.fromkeys(["importance_", "scores_std_", "fold_supports_"]),
    }
    order, size = candidates.best_first(candidates.pool(scores)), candidates.size
    return Selection(order, size or len(order), scores, reasons, {}, attributes, True)


def _standings(walk: Walk, steps: list[Step]) -> tuple[FloatArray, FloatArray]:
    """Per unit, its mean place over the folds, and each fold's share in the last model with it.

    In a fold, a unit stands above all that a larger model was the last to hold.
    """
    places, shares = np.zeros((2, *walk.steps[0].units.shape))
    for step in sorted(steps, key=lambda step: -step.size):
        places += step.size
        np.put_along_axis(places, step.units, np.arange(step.size), axis=1)
        if step.shares.any():
            np.put_along_axis(shares, step.units, step.shares, axis=1)
    return np.argsort(np.argsort(places, axis=1), axis=1).mean(axis=0), shares
