"""Log loss for the default model without the penalty for its overconfidence.

On a small table LightGBM is so sure of itself that its log loss can be worse than a constant's
though it ranks the rows well, and the more so the better its columns fit the training rows.
"""

from typing import Any

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.models.batch_metrics import temper
from featsift.models.scoring import Scoring

#: 1 leaves the probabilities alone, and 0 replaces them with the shares of the classes.
_STRENGTHS = np.linspace(1, 0, 11)
N_STRENGTHS = len(_STRENGTHS)


def tempered_scores(
    model: Any, X: Any, scoring: Scoring, train: IntArray, test: IntArray
) -> FloatArray:
    """The score on X, the rows `test`, at each strength."""
    shares = np.bincount(scoring.truth[train], scoring.shares(train), len(scoring.classes))
    tempered = temper(scoring.respond(model, X, "probability"), shares.astype(float), _STRENGTHS)
    return np.concatenate([scoring.measure(chances[None], test) for chances in tempered])


def cross_fitted(scores: FloatArray, teachers: BoolArray) -> FloatArray:
    """Each fold's score at the strength that is best for its teachers, or 1 if it has none.

    `scores` has a row per fold. A fold's teachers hold out rows that it trains on, so its own
    held-out rows never judge its strength.
    """
    return scores[np.arange(len(scores)), (teachers @ scores).argmax(axis=1)]
