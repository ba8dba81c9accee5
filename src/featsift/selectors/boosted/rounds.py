"""One round of Boruta: a model on real columns and shadows, fitted on one fold."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import count, cycle
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.measures.scores import settled
from featsift.models.splits import Fold, is_fold_count, make_folds
from featsift.selectors.boosted.shadows import ShadowLearner, Shadows
from featsift.subsets.validation import Validator


def endless_folds(validator: Validator, cv: Any) -> Iterator[Fold]:
    """The folds of `cv` over and over; a number of folds is dealt anew each time."""
    usable, seed = validator.scoring.usable, validator.learner.seed
    if not is_fold_count(cv):
        yield from cycle(usable(validator.splits))
    for repeat in count():
        yield from usable(make_folds(cv, validator.training, (seed + repeat) % 2**32))


def play(
    validator: Validator, fold: Fold, columns: IntArray, shadows: Shadows
) -> tuple[FloatArray, FloatArray]:
    """The shares of importance that these columns earn, and those of the shadows."""
    assert validator.ranking is not None
    (train, held_out), plain = fold, validator.learner
    held_out = held_out if validator.eval_rows is None else validator.eval_rows
    sources = np.concatenate([columns, shadows.sources])
    layers = np.concatenate([np.zeros(len(columns), dtype=np.intp), shadows.layers])
    # Trees break ties in favour of the earlier column, so no column may always come first.
    mixed = shadows.rng.permutation(len(sources))
    learner = ShadowLearner(
        **{setting.name: getattr(plain, setting.name) for setting in fields(plain)},
        layers=layers[mixed],
        orders=shadows.orders(train, held_out, validator.training.n_rows, plain.data.n_rows),
    )
    ranking, watched = validator.ranking, held_out if plain.stops_early(len(train)) else None

    def importances() -> FloatArray:
        model = learner.fit(train, sources[mixed], watched)
        rows = held_out if ranking.held_out else train
        return ranking.read(learner, validator.scoring, sources[mixed], None, model, rows)

    values = validator.remember((fold, sources[mixed], learner.layers, learner.orders), importances)
    shares = settled(values / (np.abs(values).sum() or 1))[np.argsort(mixed)]
    return shares[: len(columns)], shares[len(columns) :]
