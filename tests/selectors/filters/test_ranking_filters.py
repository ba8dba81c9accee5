"""The univariate, two-stage and importance selectors."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectFdr, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor

from featsift import MRMR, ImportanceSelector, MRMRImportance, TwoStageFilter, UnivariateSelector
from featsift.measures.relevance import RELEVANCES
from tests.support import basic, basic_labels, signal


def graded(n_rows=300, n_columns=80):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, :20] @ np.linspace(1, 0.1, 20) + rng.normal(size=n_rows)


@pytest.mark.parametrize("rate", [0.001, 0.05, 0.3])
def test_false_discovery_cut_is_scikit_learns(rate):
    X, y = graded()
    expected = SelectFdr(f_regression, alpha=rate).fit(X, y)
    selector = UnivariateSelector(fdr=rate).fit(X, y)
    assert selector.support_.tolist() == expected.get_support().tolist()
    assert selector.pvalues_ == pytest.approx(expected.pvalues_)
    assert (selector.summary()["q_value"] <= rate).to_list() == selector.support_.tolist()


def test_false_discovery_cut_may_keep_nothing_but_what_is_required():
    X, y = graded()
    assert UnivariateSelector(fdr=0.01).fit_transform(X[:, 20:], y).shape == (300, 0)
    assert UnivariateSelector(fdr=0.01, keep=[3]).fit(X[:, 20:], y).selected_.tolist() == [3]


@pytest.mark.parametrize(("shape", "size"), [((100, 80), 10), ((900, 80), 30), ((900, 21), 11)])
def test_automatic_size(shape, size):
    assert MRMR().fit(*graded(*shape)).support_.sum() == size


@pytest.mark.parametrize("relevance", [*RELEVANCES, "importance"])
@pytest.mark.parametrize("redundancy", ["pearson", "spearman", "mutual_info"])
def test_every_measure_does_every_task_on_a_raw_table(relevance, redundancy):
    X, Y = basic_labels()
    frame = pd.DataFrame(X).assign(town=np.where(X[:, 0] > 0, "north", None), flat=1)
    frame.iloc[::17, 4] = np.nan
    for y in (signal(X), Y[:, 0], Y):
        selector = TwoStageFilter(relevance=relevance, redundancy=redundancy, n_jobs=1)
        assert set(selector.set_params(n_features_to_select=2).fit(frame, y).selected_) == {2, 4}


def test_two_stages_follow_the_plain_rule_where_columns_are_redundant():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 30)) + rng.normal(size=(400, 1)) * rng.uniform(1, 2, 30)
    y = X @ rng.normal(size=30)
    left, r = np.argsort(-f_regression(X, y)[0])[:15].tolist(), np.abs(np.corrcoef(X.T))
    while len(left) > 5:
        pairs = np.triu(r[np.ix_(left, left)], 1)
        left.pop(pairs.argmax() % len(left))
    selector = TwoStageFilter(n_features_to_select=5, pool_factor=3).fit(X, y)
    assert selector.selected_.tolist() == left


@pytest.mark.parametrize(("size", "by_model"), [(1, 0), (2, 1), (19, 1), (20, 2)])
def test_a_tenth_is_picked_by_importance(size, by_model):
    X, y = graded()
    first = MRMR(n_features_to_select=size - by_model).fit(X, y).selected_.tolist()
    importance = np.abs(LinearRegression().fit(X, y).coef_) * X.std(axis=0)
    rest = [column for column in np.argsort(-importance) if column not in first]
    selector = MRMRImportance(LinearRegression(), n_features_to_select=size).fit(X, y)
    assert selector.selected_.tolist() == first + rest[:by_model]


def test_several_models_are_aggregated():
    X, y = graded(n_columns=20)
    models = [Ridge(), RandomForestRegressor(5, max_depth=4)]
    shares = [ImportanceSelector(model).fit(X, y).scores_ for model in models]
    expected = np.max([share / share.sum() for share in shares], axis=0)
    selector = ImportanceSelector(models, model_aggregation="max")
    assert selector.fit(X, y).scores_ == pytest.approx(expected)
    assert MRMR(relevance=selector).fit(X, y).scores_ == pytest.approx(expected)


def test_the_task_comes_from_the_first_of_several_models():
    X, y = basic()
    assert ImportanceSelector([Ridge(), None]).fit(X, y).task_ == "regression"


def test_permutation_is_held_out():
    X, _ = basic()
    y = np.random.default_rng(1).normal(size=200)
    memoriser = ImportanceSelector(KNeighborsRegressor(1), cv=KFold(4).split(X))
    # On its training rows this model would lose about 1 for every column.
    assert abs(memoriser.fit(X, y).scores_.mean()) < 0.3


@pytest.mark.parametrize("importance", ["gain", "split", "shap", "permutation"])
def test_default_model_on_sparse_input(importance):
    X, Y = basic_labels()
    y = signal(X) if importance == "split" else Y  # Once labels are learnt, splits fall on noise.
    selector = ImportanceSelector(importance=importance, n_features_to_select=2, n_jobs=1)
    assert set(selector.fit(sparse.csr_array(X), y).selected_) == {2, 4}


def test_units_do_not_sway_a_linear_model():
    X, y = basic()
    X[:, 2] *= 1000
    selector = ImportanceSelector(
        LogisticRegression(solver="newton-cholesky"), n_features_to_select=2
    )
    assert selector.fit(X, y).selected_.tolist() == [2, 4]


def test_default_model_on_a_very_wide_table():
    X = sparse.random_array((600, 10_500), density=0.005, rng=0, format="lil")
    signals = np.random.default_rng(1).normal(size=(600, 3))
    X[:, [7, 5000, 10_400]] = signals
    selector = ImportanceSelector(n_features_to_select=3, n_jobs=1).fit(
        X.tocsr(), signals @ [3, 2, 1]
    )
    assert selector.selected_.tolist() == [7, 5000, 10_400]


@pytest.mark.parametrize("relevance", ["f", "spearman", "mutual_info", "chi2"])
@pytest.mark.parametrize("task", ["number", "classes", "labels"])
def test_groups_of_like_rows_do_not_pass_noise_for_discoveries(task, relevance):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), rng.integers(5, 30, 60))
    of_groups, of_rows = rng.normal(size=(60, 203))[groups], rng.normal(size=(len(groups), 203))
    signals = of_groups[:, 200:] + of_rows[:, 200:]
    y = {"number": signals[:, 0], "classes": signals.argmax(axis=1), "labels": signals > 0}[task]
    X = pd.DataFrame(of_groups[:, :200] + of_rows[:, :200] * np.tile([0, 1], 100))
    for column in range(100):
        X[column] = pd.cut(X[column], [-np.inf, -0.5, 0.5, np.inf], labels=list("abc"))
    X[200] = of_rows[:, 200]
    selector = UnivariateSelector(relevance=relevance, fdr=0.01)
    assert selector.fit(X, y).support_.sum() > 40
    assert selector.fit(X, y, groups=groups).selected_.tolist() == [200]
    assert (selector.pvalues_[:200] < 0.05).mean() < 0.1
