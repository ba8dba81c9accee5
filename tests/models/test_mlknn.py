import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from featsift import MLkNN, metrics
from featsift.models.neighbors import NeighborIndex
from tests.support import data_file


def plain_neighbors(queries, references, k):
    own = queries is None
    points = references if own else queries
    distances = ((points[:, None].astype(float) - references[None]) ** 2).sum(axis=2).round(9)
    if own:
        np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def plain_mlknn(X, Y, X_new, k, s):
    low, width = X.min(axis=0), np.ptp(X, axis=0)
    X, X_new = ((Z - low)[:, width > 0] / width[width > 0] for Z in (X, X_new))
    votes = Y[plain_neighbors(None, X, k)].sum(axis=1)
    new_votes = Y[plain_neighbors(X_new, X, k)].sum(axis=1)
    scores = np.empty(new_votes.shape)
    for label in range(Y.shape[1]):
        prior = (s + Y[:, label].sum()) / (2 * s + len(Y))
        counts = [np.bincount(votes[Y[:, label] == b, label], minlength=k + 1) for b in (0, 1)]
        absent, present = ((s + c) / (s * (k + 1) + c.sum()) for c in counts)
        j = new_votes[:, label]
        scores[:, label] = prior * present[j] / (prior * present[j] + (1 - prior) * absent[j])
    return scores


TABLES = {
    "continuous": lambda rng, n: rng.normal(size=(n, 6)) * [1, 10, 100, 1, 1, 0],
    "thirds, full of ties": lambda rng, n: rng.integers(4, size=(n, 4)) / 3,
    "bits": lambda rng, n: (rng.random((n, 70)) < 0.1).astype(np.uint8),
    "bytes": lambda rng, n: rng.integers(256, size=(n, 5)).astype(np.uint8),
}


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("table", TABLES)
def test_neighbors_match_brute_force(table, container):
    rng = np.random.default_rng(0)
    references, queries = TABLES[table](rng, 1100), TABLES[table](rng, 300)
    index = NeighborIndex(container(references))
    assert np.array_equal(index.search(None, 7), plain_neighbors(None, references, 7))
    for rows in (queries, queries * 0.5):
        assert np.array_equal(
            index.search(container(rows), 7), plain_neighbors(rows, references, 7)
        )


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, pl.DataFrame])
@pytest.mark.parametrize("table", TABLES)
def test_scores_match_the_formula(table, container):
    rng = np.random.default_rng(1)
    X, X_new = TABLES[table](rng, 150), TABLES[table](rng, 40)
    Y = (rng.random((150, 5)) < [0.5, 0.2, 0.02, 0, 1]).astype(int)
    model = MLkNN(6, 0.5).fit(container(X), container(Y))
    expected = plain_mlknn(X.astype(float), Y, X_new, 6, 0.5)
    assert model.predict_proba(container(X_new)) == pytest.approx(expected)
    assert np.array_equal(model.predict(container(X_new)), expected > 0.5)


def test_large_offset_changes_nothing():
    X = np.random.default_rng(2).normal(size=(200, 4))
    assert np.array_equal(NeighborIndex(X + 1e9).search(None, 3), plain_neighbors(None, X, 3))


def test_two_labels_are_not_mistaken_for_two_classes():
    X = np.random.default_rng(3).normal(size=(200, 2))
    assert cross_val_score(MLkNN(), X, (X > 0).astype(int), scoring="roc_auc").min() > 0.9


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(MLkNN())


def test_published_figures_on_yeast():
    data = np.load(data_file("multilabel/yeast.npz"))
    cv = KFold(10, shuffle=True, random_state=0)
    scores = cross_val_predict(MLkNN(), data["X"], data["Y"], cv=cv, method="predict_proba")
    report = metrics.multilabel_report(data["Y"], scores)
    figures = [report[name] for name in ("hamming_loss", "average_precision", "ranking_loss")]
    assert figures == pytest.approx([0.194, 0.765, 0.166], abs=0.005)
