"""Whether held-out predictions go with the target more than chance allows.

The test is on ranks and not on the score. A model can rank the rows well and still have a worse
log loss or R^2 than a constant, and guessing beats a constant on F1.
"""

from typing import Any

import numpy as np
from scipy.special import stdtr
from scipy.stats import rankdata

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.models.scoring import Scoring, label_scores
from featsift.models.splits import Fold, is_in_time_order

#: Predictions kept per fold, as rows times classes or labels.
_MAX_CELLS, _MIN_ROWS = 200_000, 200
#: Each pair of rows meets twice in cross-validation, once with either held out.
_VARIANCE_OF_OVERLAP = 2.0
#: Centring ties the parts of a fold together, so a fold with fewer counts as one.
_MIN_PARTS = 4


def witnesses(test: IntArray, data: Dataset) -> IntArray:
    """The held-out rows that the test uses: all that count, or a fixed sample of very many."""
    test = test if data.weights is None else test[data.weights[test] > 0]
    count = max(_MIN_ROWS, _MAX_CELLS // data.target.n_outputs)
    return np.sort(np.random.default_rng(0).permutation(test)[:count])


def leanings(model: Any, X: Any, scoring: Scoring) -> Array:
    """What the model predicts, with a column per class or label; only their order matters."""
    task = scoring.data.task
    if task == "multilabel":
        return label_scores(model, X)
    if task == "regression":
        return scoring.respond(model, X, "prediction")[:, None]
    if hasattr(model, "predict_proba"):
        return scoring.respond(model, X, "probability")
    if len(scoring.classes) == 2 and hasattr(model, "decision_function"):
        return np.outer(scoring.respond(model, X, "ranking"), [-1, 1])
    return scoring.respond(model, X, "prediction")[:, None] == np.arange(len(scoring.classes))


def signal_p_value(predictions: list[Array], folds: list[Fold], scoring: Scoring) -> float:
    """The one-sided p-value of a t-test on the agreement of predictions with the target.

    Its observations are rows, or groups, or stretches of rows in time order.
    """
    data, in_time_order = scoring.data, is_in_time_order(folds)
    held_out = [witnesses(test, data) for _, test in folds]
    if 2 * sum(not np.ptp(scoring.truth[rows], axis=0).any() for rows in held_out) > len(folds):
        # As in leave-one-out, there is nothing to rank within a fold.
        held_out, predictions = [np.concatenate(held_out)], [np.concatenate(predictions)]
    pairs = zip(held_out, predictions, strict=True)
    agreement = np.concatenate([_agreement(values, rows, scoring) for rows, values in pairs])
    parts = np.concatenate([_parts(rows, data, in_time_order, len(held_out)) for rows in held_out])
    _, part_of, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    # A few large groups must not drown the others, nor many tiny ones the rest.
    values = np.bincount(part_of, agreement) / np.maximum(sizes, np.median(sizes))
    if len(values) < 2 or not values.any():
        return 1.0
    variance = values.var(ddof=1) / len(values) * (_VARIANCE_OF_OVERLAP if len(folds) > 1 else 1)
    return float(stdtr(len(values) - 1, -values.mean() / max(np.sqrt(variance), 1e-150)))


def _agreement(predictions: Array, rows: IntArray, scoring: Scoring) -> FloatArray:
    """Per row, its term in the covariance of the ranks of the predictions with the target."""
    truth, shares = scoring.truth[rows], scoring.shares(rows)
    if scoring.data.task == "classification":
        truth = truth[:, None] == np.arange(predictions.shape[1])
    elif scoring.data.task == "regression":
        truth = rankdata(truth)[:, None] / len(rows)
    ranks = (rankdata(predictions, axis=0) - (len(rows) + 1) / 2) / len(rows)
    return ((ranks - shares @ ranks) * (truth - shares @ truth)).sum(axis=1) * shares * len(rows)


def _parts(rows: IntArray, data: Dataset, in_time_order: bool, n_folds: int) -> IntArray:
    """A number per row, equal for rows that are no independent evidence."""
    if in_time_order:
        n_stretches = max(_MIN_PARTS, 5 * _MIN_PARTS // n_folds)
        stretch = np.arange(len(rows)) * n_stretches // len(rows)
        return rows[np.searchsorted(stretch, stretch)]
    if data.groups is None:
        return rows
    parts = np.searchsorted(np.unique(data.groups), data.groups[rows])
    is_enough = n_folds == 1 or len(np.unique(parts)) >= _MIN_PARTS
    return parts if is_enough else np.full(len(rows), parts.min())
