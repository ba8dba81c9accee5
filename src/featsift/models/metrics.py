"""Multi-label metrics, by scikit-learn's conventions.

They are written here because scikit-learn's loop over the rows in Python, or over a frame's labels.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray, Matrix
from featsift.data.blocks import dense
from featsift.parallel import kernel


class RowRankings(NamedTuple):
    """The ranking metrics of each row."""

    average_precision: FloatArray
    ranking_loss: FloatArray
    coverage: FloatArray
    one_error: FloatArray


def rank_rows(y_true: Any, y_score: Any) -> RowRankings:
    """All ranking metrics per row, from a 0/1 label matrix and scores of the same shape."""
    truth, scores = _flags(y_true, "y_true"), np.ascontiguousarray(y_score, dtype=np.float64)
    _check_shapes(truth, scores, "y_score")
    is_true = np.ascontiguousarray(dense(truth))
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


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of the pairs of a row and a label that are predicted wrongly."""
    truth, predicted = _paired(y_true, y_pred)
    wrong = (truth != predicted).sum(axis=1)
    return float(np.average(wrong, weights=sample_weight) / truth.shape[1])


def micro_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """F1 over all pairs of a row and a label."""
    counts = (part.sum(axis=1) for part in _outcomes(y_true, y_pred))
    return float(_f1(*(np.average(count, weights=sample_weight) for count in counts)))


def macro_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of the labels' F1; a label that is neither present nor predicted counts as 0."""
    parts = _outcomes(y_true, y_pred)
    weights = np.ones(parts[0].shape[0]) if sample_weight is None else np.asarray(sample_weight)
    return float(_f1(*(weights.astype(np.float64) @ part for part in parts)).mean())


def example_f1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of the rows' F1; a row with no true and no predicted label counts as 0."""
    counts = (part.sum(axis=1) for part in _outcomes(y_true, y_pred))
    return float(np.average(_f1(*counts), weights=sample_weight))


def multilabel_report(
    y_true: Any, y_score: Any, *, threshold: float = 0.5, sample_weight: Any = None
) -> dict[str, float]:
    """Every metric of this module by name; a score above `threshold` predicts the label."""
    rankings = rank_rows(y_true, y_score)._asdict()
    report = {name: np.average(rows, weights=sample_weight) for name, rows in rankings.items()}
    truth, predicted = _paired(y_true, np.asarray(y_score) > threshold)
    for metric in (hamming_loss, micro_f1, macro_f1, example_f1):
        report[metric.__name__] = metric(truth, predicted, sample_weight=sample_weight)
    return {name: float(value) for name, value in report.items()}


def _flags(labels: Any, name: str) -> Matrix:
    """A 0/1 matrix as booleans; sparse stays sparse."""
    is_sparse = sparse.issparse(labels)
    labels = sparse.csr_array(labels) if is_sparse else np.asarray(labels)
    if is_sparse and not labels.has_canonical_format:
        labels = labels.tocoo().tocsr()  # Repeated entries count as their sum.
    entries = labels.data if is_sparse else labels
    if labels.dtype != bool and not ((entries == 1) | (entries == 0)).all():
        raise ValueError(f"{name} must hold 0 and 1 only.")
    return labels.astype(bool, copy=False)


def _check_shapes(truth: Matrix, other: Matrix, name: str) -> None:
    if truth.ndim != 2 or truth.shape != other.shape or 0 in truth.shape:
        raise ValueError(
            f"y_true and {name} must be matrices of one shape, not {truth.shape} and {other.shape}."
        )


def _paired(y_true: Any, y_pred: Any) -> tuple[Matrix, Matrix]:
    """Both as booleans, and both sparse if one is."""
    truth, predicted = _flags(y_true, "y_true"), _flags(y_pred, "y_pred")
    _check_shapes(truth, predicted, "y_pred")
    if sparse.issparse(truth) == sparse.issparse(predicted):
        return truth, predicted
    return sparse.csr_array(truth), sparse.csr_array(predicted)


def _outcomes(y_true: Any, y_pred: Any) -> tuple[Matrix, Matrix]:
    """Where a true label is predicted, and where the prediction is wrong."""
    truth, predicted = _paired(y_true, y_pred)
    return truth * predicted, truth != predicted


def _f1(hits: FloatArray, errors: FloatArray) -> FloatArray:
    return 2 * hits / np.where(hits > 0, 2 * hits + errors, 1)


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
