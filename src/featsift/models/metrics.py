"""Multi-label metrics, by scikit-learn's conventions.

The ranking metrics are compiled here because scikit-learn's loop over the rows in Python.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score, hamming_loss

from featsift.arrays import BoolArray, FloatArray
from featsift.parallel import kernel


class RowRankings(NamedTuple):
    """The ranking metrics of each row."""

    average_precision: FloatArray
    ranking_loss: FloatArray
    coverage: FloatArray
    one_error: FloatArray


def rank_rows(y_true: Any, y_score: Any) -> RowRankings:
    """All ranking metrics per row, from a 0/1 label matrix and scores of the same shape."""
    truth = y_true.toarray() if sparse.issparse(y_true) else np.asarray(y_true)
    scores = np.ascontiguousarray(y_score, dtype=np.float64)
    if truth.ndim != 2 or truth.shape != scores.shape or not truth.size:
        raise ValueError(
            f"y_true and y_score must be matrices of one shape, not {truth.shape} and "
            f"{scores.shape}."
        )
    is_true = np.ascontiguousarray(truth == 1)
    if not (is_true | (truth == 0)).all():
        raise ValueError("y_true must hold 0 and 1 only.")
    if np.isnan(scores).any():
        raise ValueError("y_score holds NaN.")
    return RowRankings(*_rank_rows(is_true, scores))


def average_precision(y_true: Any, y_score: Any, *, sample_weight: Any = None) -> float:
    """Label-ranking average precision. A row with no label, or with all, counts as 1.

    Examples
    --------
    >>> from featsift import metrics
    >>> metrics.average_precision([[1, 0, 0], [0, 0, 1]], [[0.9, 0.5, 0.1], [0.9, 0.1, 0.5]])
    0.75
    """
    return float(np.average(rank_rows(y_true, y_score).average_precision, weights=sample_weight))


def ranking_loss(y_true: Any, y_score: Any, *, sample_weight: Any = None) -> float:
    """The share of (true, false) label pairs that are tied or in the wrong order."""
    return float(np.average(rank_rows(y_true, y_score).ranking_loss, weights=sample_weight))


def coverage(y_true: Any, y_score: Any, *, sample_weight: Any = None) -> float:
    """How many top labels it takes to include every true one; one more than Mulan reports."""
    return float(np.average(rank_rows(y_true, y_score).coverage, weights=sample_weight))


def one_error(y_true: Any, y_score: Any, *, sample_weight: Any = None) -> float:
    """The share of rows whose top label is false; of tied labels the first is the top one."""
    return float(np.average(rank_rows(y_true, y_score).one_error, weights=sample_weight))


def micro_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """F1 over all pairs of a row and a label."""
    return _f1("micro", y_true, y_pred, sample_weight)


def macro_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of the labels' F1; a label that is neither present nor predicted counts as 0."""
    return _f1("macro", y_true, y_pred, sample_weight)


def example_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of the rows' F1; a row with no true and no predicted label counts as 0."""
    return _f1("samples", y_true, y_pred, sample_weight)


def multilabel_report(
    y_true: Any, y_score: Any, *, threshold: float = 0.5, sample_weight: Any = None
) -> dict[str, float]:
    """Every metric of this module by name; a score above `threshold` predicts the label."""
    rankings = rank_rows(y_true, y_score)._asdict()
    report = {name: np.average(rows, weights=sample_weight) for name, rows in rankings.items()}
    # scikit-learn checks sparse label matrices many times faster than dense ones.
    truth = sparse.csr_array(y_true if sparse.issparse(y_true) else np.asarray(y_true)) == 1
    predicted = sparse.csr_array(np.asarray(y_score) > threshold)
    for metric in (hamming_loss, micro_f1, macro_f1, example_f1):
        report[metric.__name__] = metric(
            truth.astype(int), predicted.astype(int), sample_weight=sample_weight
        )
    return {name: float(value) for name, value in report.items()}


def _f1(average: str, y_true: Any, y_pred: Any, weights: Any) -> float:
    return float(f1_score(y_true, y_pred, average=average, sample_weight=weights, zero_division=0))


@kernel
def _rank_rows(is_true: BoolArray, scores: FloatArray) -> FloatArray:
    n_rows, n_labels = scores.shape
    result = np.zeros((4, n_rows))
    true_scores = np.empty(n_labels)
    for row in range(n_rows):
        n_true, top = 0, 0
        for label in range(n_labels):
            if is_true[row, label]:
                true_scores[n_true] = scores[row, label]
                n_true += 1
            if scores[row, label] > scores[row, top]:
                top = label
        precision, wrong_pairs, depth = 0.0, 0, 0
        for score in true_scores[:n_true]:
            rank, true_rank = 0, 0
            for label in range(n_labels):
                rank += scores[row, label] >= score
            for other in range(n_true):
                true_rank += true_scores[other] >= score
            precision += true_rank / rank
            wrong_pairs += rank - true_rank
            depth = max(depth, rank)
        result[0, row] = precision / n_true if n_true else 1.0
        result[1, row] = wrong_pairs / max(1, n_true * (n_labels - n_true))
        result[2, row] = depth
        result[3, row] = not is_true[row, top]
    return result
