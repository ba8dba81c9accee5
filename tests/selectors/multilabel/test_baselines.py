"""MLACO and the multi-task lasso against scikit-learn and the formulas written plainly."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import MultiTaskLasso
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from featsift import MLACO, JointSparseSelector, PerLabel
from featsift.selectors.multilabel import mlaco, pool


def correlated(seed, n_columns=30):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(250, n_columns)) + rng.normal(size=(250, 1))
    Y = X[:, :8] @ rng.normal(size=(8, 5)) + rng.normal(size=(250, 5)) > 0.5
    return X * rng.uniform(0.1, 50, n_columns) + 3, Y.astype(int)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("alpha", [0.01, 0.05])
def test_lasso_matches_scikit_learn(container, alpha):
    X, Y = correlated(0)
    expected = np.linalg.norm(MultiTaskLasso(alpha, tol=1e-12).fit(scale(X), Y).coef_, axis=0)
    selector = JointSparseSelector(alpha=alpha, tol=1e-8).fit(container(X), Y)
    assert selector.scores_ == pytest.approx(expected, abs=1e-6)
    assert selector.support_.tolist() == (expected > 0).tolist()


def test_unused_columns_follow_in_the_order_they_would_enter():
    X, Y = correlated(1)
    model = MultiTaskLasso(0.1, tol=1e-12).fit(scale(X), Y)
    pull = np.linalg.norm(scale(X).T @ (Y - model.predict(scale(X))), axis=1)
    unused = np.flatnonzero(~model.coef_.any(axis=0))
    ranking = JointSparseSelector(alpha=0.1, tol=1e-8).fit(X, Y).ranking_
    assert np.argsort(ranking[unused]).tolist() == np.argsort(-pull[unused]).tolist()


@pytest.mark.parametrize("make", [MLACO, JointSparseSelector])
def test_wide_table_is_cut_by_relevance(make, monkeypatch):
    monkeypatch.setattr(pool, "MAX_POOL", 10)
    X = np.random.default_rng(0).normal(size=(300, 60))
    selector = make(n_features_to_select=20).fit(X, X[:, [41, 57]] > 0)
    assert set(selector.selected_[:2]) == {41, 57}
    assert selector.support_.sum() == 20


def test_first_pheromone_is_the_scaled_cosine():
    X, Y = correlated(2)
    cosines = np.abs(X.T @ Y / np.outer(np.linalg.norm(X, axis=0), np.linalg.norm(Y, axis=0)))
    best = cosines.max(axis=1)
    scores = MLACO(n_cycles=0).fit(X, Y).scores_
    assert scores == pytest.approx((best - best.min()) / np.ptp(best), abs=1e-8)


def test_walk_follows_the_transition_rule():
    rng = np.random.default_rng(3)
    appeal, pheromone = rng.random((12, 12), np.float32), rng.random(12, np.float32)
    starts, draws = rng.integers(12, size=30), rng.random((30, 5))
    draws[rng.random(draws.shape) < 0.4] = np.nan
    expected = np.zeros(12, int)
    for start, steps in zip(starts, draws, strict=True):
        path = [start]
        for draw in steps:
            weights = np.where(np.isin(range(12), path), 0, pheromone * appeal[path[-1]])
            sampled = np.searchsorted(weights.cumsum(), draw * weights.sum())
            path.append(weights.argmax() if np.isnan(draw) else sampled)
        expected[path[1:]] += 1
    assert mlaco.walk(appeal, pheromone, starts, draws).tolist() == expected.tolist()


def test_binary_relevance_ranks_unseen_labels_last():
    X, Y = correlated(4)
    X, Y = scale(X), np.column_stack([Y[:, 0], np.zeros(250, int), Y[:, 1], np.ones(250, int)])
    model = PerLabel(LinearSVC(dual=False)).fit(X, sparse.csr_array(Y))
    values = model.decision_function(X)
    assert values[:, 2] == pytest.approx(LinearSVC(dual=False).fit(X, Y[:, 2]).decision_function(X))
    assert (values.argmin(axis=1) == 1).all()
    assert (values.argmax(axis=1) == 3).all()
    assert np.array_equal(model.predict(X), values > 0)
    assert not hasattr(model, "predict_proba")
