import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as reference

from featsift import metrics


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_match_scikit_learn(container, weighted):
    rng = np.random.default_rng(0)
    Y = (rng.random((80, 9)) < 0.3).astype(int)
    Y[0], Y[1] = 0, 1
    scores = (0.3 * Y + rng.random(Y.shape)).round(1)  # Rounding makes ties.
    weights = {"sample_weight": rng.random(80) if weighted else None}
    predicted = scores > 0.5
    ranking = {
        "average_precision": reference.label_ranking_average_precision_score(Y, scores, **weights),
        "ranking_loss": reference.label_ranking_loss(Y, scores, **weights),
        "coverage": reference.coverage_error(Y, scores, **weights),
        "one_error": np.average(
            1 - Y[np.arange(80), scores.argmax(axis=1)], weights=weights["sample_weight"]
        ),
    }
    sets = {
        f"{name}_f1": reference.f1_score(Y, predicted, average=average, zero_division=0, **weights)
        for name, average in [("micro", "micro"), ("macro", "macro"), ("example", "samples")]
    } | {"hamming_loss": reference.hamming_loss(Y, predicted, **weights)}
    assert metrics.multilabel_report(container(Y), scores, **weights) == pytest.approx(
        ranking | sets
    )
    for name, expected in ranking.items():
        assert getattr(metrics, name)(container(Y), scores, **weights) == pytest.approx(expected)
    for name, expected in sets.items():
        for other in (np.asarray, sparse.coo_matrix, pd.DataFrame):
            found = getattr(metrics, name)(container(Y), other(predicted), **weights)
            assert found == pytest.approx(expected)


@pytest.mark.parametrize("name", ["hamming_loss", "micro_f1", "macro_f1", "example_f1"])
def test_predictions_must_be_labels_of_the_same_shape(name):
    with pytest.raises(ValueError, match="y_pred must hold 0 and 1"):
        getattr(metrics, name)([[0, 1]], [[0.2, 0.9]])
    with pytest.raises(ValueError, match="one shape"):
        getattr(metrics, name)([[0, 1], [1, 0]], [[0, 1]])


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        ([[0, 1]], [[0.1]], "one shape"),
        ([[0, 2]], [[0, 1]], "0 and 1"),
        ([[0, 1]], [[0, np.nan]], "NaN"),
    ],
)
def test_bad_input(truth, scores, message):
    with pytest.raises(ValueError, match=message):
        metrics.average_precision(truth, scores)
