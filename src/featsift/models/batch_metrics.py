"""The usual scikit-learn scorers, for the outputs of many models at once and without its checks.

Each takes the truth, outputs with one leading entry per model, and row shares that sum to 1.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.target import Task
from featsift.models.metrics import rank_rows

#: `predict` with classes as codes; one probability per class; or one ranking value per row
#: (two classes) or per label.
Response = Literal["prediction", "probability", "ranking"]

_EPS = np.finfo(np.float64).eps
_TRUSTS = 0.75 ** np.arange(12)


class Metric(NamedTuple):
    """`measure(truth, outputs, shares)` gives one score per model."""

    response: Response
    measure: Callable[[Array, Array, FloatArray], FloatArray]
    is_binary: bool = False


def r2_from_errors(mean_squared_error: FloatArray, variance: FloatArray | float) -> FloatArray:
    """R^2; on a constant target it is 1 for a perfect model and 0 for any other."""
    ratio = mean_squared_error / np.where(variance > 0, variance, 1.0)
    return 1 - np.where(variance > 0, ratio, mean_squared_error > 0)


def target_variance(truth: FloatArray, shares: FloatArray) -> float:
    """The weighted variance, exactly 0 for a constant."""
    shifted = truth - truth[shares.argmax()]
    return float((shifted - shifted @ shares) ** 2 @ shares)


def _squared_error(truth: FloatArray, predicted: FloatArray, shares: FloatArray) -> FloatArray:
    return (predicted - truth) ** 2 @ shares


def _r2(truth: FloatArray, predicted: FloatArray, shares: FloatArray) -> FloatArray:
    return r2_from_errors(_squared_error(truth, predicted, shares), target_variance(truth, shares))


def _log_likelihood(truth: IntArray, probabilities: FloatArray, shares: FloatArray) -> FloatArray:
    return np.log(probabilities[:, np.arange(len(truth)), truth].clip(_EPS, 1 - _EPS)) @ shares


def temper(
    probabilities: FloatArray, prior: FloatArray, trusts: FloatArray
) -> Iterator[FloatArray]:
    """The probabilities at each trust in them: 1 leaves them alone, and 0 gives the prior."""
    base, stated = np.log(prior.clip(_EPS)), np.log(probabilities.clip(_EPS))
    return (softmax(base + trust * (stated - base), axis=-1) for trust in trusts)


def _tempered_log_likelihood(
    truth: IntArray, probabilities: FloatArray, shares: FloatArray
) -> FloatArray:
    """At the best of several steps from the model's log odds back toward those of the classes."""
    totals = np.bincount(truth, shares, probabilities.shape[2]) + 1 / len(truth)
    tempered = temper(probabilities, totals, _TRUSTS)
    return np.max([_log_likelihood(truth, chances, shares) for chances in tempered], axis=0)


def _balanced_accuracy(truth: IntArray, predicted: IntArray, shares: FloatArray) -> FloatArray:
    totals = np.bincount(truth, shares)
    balanced = np.divide(shares, totals[truth], out=np.zeros(len(truth)), where=shares > 0)
    return (predicted == truth) @ balanced / np.count_nonzero(totals)


def _f1(hits: Array, true_and_predicted: Array) -> FloatArray:
    return 2 * hits / np.where(true_and_predicted > 0, true_and_predicted, 1.0)


def _binary_f1(truth: IntArray, predicted: IntArray, shares: FloatArray) -> FloatArray:
    return _f1(predicted @ (truth * shares), (predicted + truth) @ shares)


def _macro_f1(truth: IntArray, predicted: IntArray, shares: FloatArray) -> FloatArray:
    def score(classes: IntArray) -> float:
        both = np.concatenate([truth, classes])
        totals = np.bincount(both, np.tile(shares, 2))
        hits = np.bincount(truth, shares * (classes == truth), len(totals))
        return float(_f1(hits, totals)[np.bincount(both) > 0].mean())

    return np.array([score(classes) for classes in predicted])


def _label_f1(axis: int | None) -> Callable[[Array, Array, FloatArray], FloatArray]:
    """F1 pooled over all labels (None), or averaged over the labels (0) or the rows (1)."""

    def measure(truth: Array, predicted: Array, shares: FloatArray) -> FloatArray:
        hits, totals = predicted * truth, predicted + truth.astype(float)
        if axis == 1:
            return _f1(hits.sum(axis=2), totals.sum(axis=2)) @ shares
        hits, totals = shares @ hits, shares @ totals
        return _f1(hits, totals).mean(axis=1) if axis == 0 else _f1(hits.sum(1), totals.sum(1))

    return measure


def _walk_down(truth: IntArray, values: FloatArray, shares: FloatArray) -> list[FloatArray]:
    """With rows in falling order of value: the shares of the positive and of the negative rows,
    and the running total of each at the end of every row's run of ties."""
    order = np.argsort(-values, axis=1)
    ends_run = np.diff(np.take_along_axis(values, order, axis=1), append=-np.inf) != 0
    sides = [(shares * truth)[order], (shares * (1 - truth))[order]]
    at_ends = [np.where(ends_run, side.cumsum(axis=1), np.inf)[:, ::-1] for side in sides]
    return sides + [np.minimum.accumulate(totals, axis=1)[:, ::-1] for totals in at_ends]


def _roc_auc(truth: IntArray, values: FloatArray, shares: FloatArray) -> FloatArray:
    positive, negative, positives_so_far, negatives_so_far = _walk_down(truth, values, shares)
    # A tied pair is counted in both sums, and so comes to one half.
    margin = (negative * positives_so_far - positive * negatives_so_far).sum(axis=1)
    return 0.5 + 0.5 * margin / (positives_so_far[:, -1] * negatives_so_far[:, -1])


def _average_precision(truth: IntArray, values: FloatArray, shares: FloatArray) -> FloatArray:
    positive, _, positives_so_far, negatives_so_far = _walk_down(truth, values, shares)
    precision = positives_so_far / np.maximum(positives_so_far + negatives_so_far, 1e-300)
    return (positive * precision).sum(axis=1) / positives_so_far[:, -1]


def _label_ranking_precision(truth: Array, values: FloatArray, shares: FloatArray) -> FloatArray:
    return np.array([rank_rows(truth, scores).average_precision @ shares for scores in values])


METRICS: dict[Task, dict[str, Metric]] = {
    "regression": {
        "r2": Metric("prediction", _r2),
        "neg_mean_squared_error": Metric("prediction", lambda *a: -_squared_error(*a)),
        "neg_root_mean_squared_error": Metric(
            "prediction", lambda *a: -np.sqrt(_squared_error(*a))
        ),
        "neg_mean_absolute_error": Metric("prediction", lambda y, p, s: -(np.abs(p - y) @ s)),
    },
    "classification": {
        "neg_log_loss": Metric("probability", _log_likelihood),
        "neg_tempered_log_loss": Metric("probability", _tempered_log_likelihood),
        "accuracy": Metric("prediction", lambda y, p, s: (p == y) @ s),
        "balanced_accuracy": Metric("prediction", _balanced_accuracy),
        "f1_macro": Metric("prediction", _macro_f1),
        "f1": Metric("prediction", _binary_f1, is_binary=True),
        "roc_auc": Metric("ranking", _roc_auc, is_binary=True),
        "average_precision": Metric("ranking", _average_precision, is_binary=True),
    },
    "multilabel": {
        "label_ranking_average_precision": Metric("ranking", _label_ranking_precision),
        "neg_hamming_loss": Metric("prediction", lambda y, p, s: -((p != y).mean(axis=2) @ s)),
        "accuracy": Metric("prediction", lambda y, p, s: (p == y).all(axis=2) @ s),
        "f1_micro": Metric("prediction", _label_f1(None)),
        "f1_macro": Metric("prediction", _label_f1(0)),
        "f1_samples": Metric("prediction", _label_f1(1)),
    },
}
