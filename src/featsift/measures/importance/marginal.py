"""What a model loses when a column is averaged out of its predictions.

Shuffling a column that the model has memorised, such as one that names the subject, trades one
confident guess for another, so its permutation importance is large and of either sign. Averaging
the predictions over the shuffles ends the guessing, and the column shows as harmful.
"""

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.table import Table
from featsift.measures.importance.composites import offered_by
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring

_MAX_ROWS, _N_SHUFFLES = 4000, 5


def can_average(scoring: Scoring) -> bool:
    """Whether the score is one of numbers that can be averaged, and not of predicted classes."""
    if scoring.metric is None:
        return False
    return scoring.metric.response != "prediction" or scoring.data.task == "regression"


def marginal_importance(
    model: object,
    learner: Learner,
    rows: IntArray,
    columns: IntArray,
    scoring: Scoring,
    units: IntArray | None = None,
) -> FloatArray:
    """One value per column of `columns`; those with one label in `units` go together."""
    assert scoring.metric is not None
    rng, response = np.random.default_rng(learner.seed), scoring.metric.response
    if learner.data.weights is not None:
        rows = rows[learner.data.weights[rows] > 0]
    losses = np.zeros(len(columns))
    if len(rows) < 2:
        return losses
    rows = np.sort(rng.permutation(rows)[:_MAX_ROWS])
    X = learner.inputs(rows, columns)
    intact = scoring.measure(scoring.respond(model, X, response)[None], rows)[0]
    # One prediction for all shuffles, since a call costs more than its rows.
    repeated = Table.wrap(learner.inputs(np.tile(rows, _N_SHUFFLES), columns))
    order = np.concatenate([rng.permutation(len(rows)) for _ in range(_N_SHUFFLES)])
    order += np.repeat(np.arange(_N_SHUFFLES) * len(rows), len(rows))
    splits = offered_by(model, len(columns)).get("split")
    units = np.arange(len(columns)) if units is None else units
    for unit in np.unique(units if splits is None else units[splits(None, np.empty(0)) > 0]):
        members = np.flatnonzero(units == unit)
        outputs = scoring.respond(model, repeated.shuffled(members, order), response)
        mean = outputs.reshape(_N_SHUFFLES, len(rows), *outputs.shape[1:]).mean(axis=0)
        losses[members] = (intact - scoring.measure(mean[None], rows)[0]) / len(members)
    return np.nan_to_num(losses)
