"""The figures of `assess`, against scikit-learn's cross-validation and the plain formulas."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectKBest,
    SequentialFeatureSelector,
    VarianceThreshold,
    f_regression,
)
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import label_ranking_average_precision_score, r2_score
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from featsift import MRMR, MLkNN, SequentialSelector, UnivariateSelector, assess
from featsift.assessment.result import Assessment
from featsift.data.table import Table
from tests.support import NAMES, basic, basic_labels, signal

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
MODEL = LogisticRegression()
FEW_TREES = {"n_estimators": 15, "learning_rate": 0.4}


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(150, 30))
    y = (X[:, 0] + 0.5 * X[:, 1] + rng.normal(size=150) > 0).astype(int)
    return X, y, assess(SelectKBest(k=4), X, y, estimator=MODEL, n_jobs=1)


def validated(model, X, y):
    return cross_val_score(model, X, y, cv=FOLDS, scoring="neg_log_loss")


def test_scores_are_those_of_a_cross_validated_pipeline(wide):
    X, y, found = wide
    models = {"selected": make_pipeline(SelectKBest(k=4), MODEL), "all": MODEL}
    for name, model in (models | {"none": DummyClassifier()}).items():
        assert found.fold_scores[name] == pytest.approx(validated(model, X, y))
    means = [np.mean(found.fold_scores[name]) for name in ("selected", "all", "random", "none")]
    assert [found.score, found.score_all, found.score_random, found.score_none] == means
    assert found.score_random == pytest.approx(found.score_none, abs=0.05)


def test_interval_is_nadeau_and_bengios(wide):
    found = wide[2]
    leads = np.subtract(found.fold_scores["selected"], found.fold_scores["all"])
    error = np.sqrt((1 / 5 + 30 / 120) * leads.var(ddof=1))
    assert found.versus_all[1:] == pytest.approx(stats.t.interval(0.95, 4, leads.mean(), error))


def test_frequencies_and_stability(wide):
    X, y, found = wide
    picks = [SelectKBest(k=4).fit(X[rows], y[rows]).get_support() for rows, _ in FOLDS.split(X, y)]
    shares = np.mean(picks, axis=0)
    assert found.frequencies == pytest.approx(shares)
    assert found.n_selected == [4] * 5
    nogueira = 1 - 5 / 4 * np.mean(shares * (1 - shares)) / (4 / 30 * 26 / 30)
    assert 0 < found.stability == pytest.approx(nogueira)


def test_curve_reselects_in_every_fold(wide):
    X, y, found = wide
    sizes = [point.n_features for point in found.curve]
    assert sizes == sorted(set(sizes))
    assert {1, 4, 30} <= set(sizes)
    for size, score, low, high in found.curve:
        expected = validated(make_pipeline(SelectKBest(k=size), MODEL), X, y).mean()
        assert low < score == pytest.approx(expected)
        assert score < high


def test_result_survives_json_and_pickle_and_prints_names_as_text():
    X, y = basic()
    X = pd.DataFrame(X, columns=NAMES).rename(columns={"x2": "<script>"})
    found = assess(SelectKBest(k=2), X, y, estimator=MODEL, curve=False)
    assert Assessment.from_dict(json.loads(json.dumps(found.to_dict(), allow_nan=False))) == found
    assert pickle.loads(pickle.dumps(found)) == found
    assert repr(found).startswith(found.verdict)
    assert "<script> (100%)" in repr(found)
    assert "&lt;script&gt; (100%)" in found._repr_html_()


def test_same_result_on_any_cores_though_nothing_is_seeded():
    X, y = basic()
    selector = SelectFromModel(DecisionTreeClassifier(max_features=1), max_features=3)
    found = assess(selector, X, y, curve=False, n_jobs=1)
    with parallel_config(backend="threading"):
        assert assess(selector, X, y, curve=False, n_jobs=2) == found
    assert assess(selector, X, y, curve=False, n_jobs=1, random_state=1) != found
    assert not hasattr(selector, "estimator_")


@pytest.mark.parametrize(
    ("selector", "n_points"),
    [
        (RFE(MODEL, n_features_to_select=2), 7),
        (SelectFromModel(MODEL), 7),
        (SequentialFeatureSelector(MODEL, n_features_to_select=2, cv=2), 2),
        (SequentialSelector(MODEL, n_features_to_select=2), 7),
    ],
)
def test_the_selectors_own_model_is_scored(selector, n_points):
    X, y = basic()
    found = assess(selector, X, y, n_jobs=1)
    assert (found.model, len(found.curve)) == ("LogisticRegression", n_points)
    assert found.fold_scores["selected"] == pytest.approx(validated(MODEL, X[:, [2, 4]], y))


def test_pipeline_whose_steps_move_the_columns():
    X, y = basic()
    X[:, 0] = 1
    selector = make_pipeline(VarianceThreshold(), StandardScaler(), SelectKBest(k=2))
    for table in (X, pd.DataFrame(X, columns=list("abcdefg"))):
        found = assess(selector, table, y, estimator=MODEL)
        assert found.frequencies == [0, 0, 1, 0, 1, 0, 0]
        assert [point.n_features for point in found.curve] == [2, 7]


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas], ids=["pandas", "polars"])
@pytest.mark.parametrize("selector", [MRMR(), SelectKBest(k=3), RFE(MODEL, n_features_to_select=3)])
def test_raw_table(selector, convert):
    X, y = basic()
    X = pd.DataFrame(X, columns=NAMES).assign(x4=np.where(X[:, 4] > 0, "high", "low"))
    X.loc[::9, "x2"] = np.nan
    model = None if isinstance(selector, RFE) else FEW_TREES
    found = assess(selector, convert(X), y, estimator=model, scoring="roc_auc", cv=3, curve=False)
    assert (found.frequencies[2], found.frequencies[4]) == (1, 1)
    assert found.score > 0.85


def test_sparse_table_keeps_its_names():
    X, y = basic()
    selector = MRMR(n_features_to_select=3, keep="a")
    named = Table.wrap(sparse.csr_array(X), list("abcdefg"))
    found = assess(selector, named, y, estimator=MODEL, curve=False)
    assert found.fold_scores["selected"] == pytest.approx(validated(MODEL, X[:, [0, 2, 4]], y))


def test_labels_are_scored_by_ml_knn_also_on_raw_tables():
    X, Y = basic_labels()
    selector = UnivariateSelector(n_features_to_select=2)
    found = assess(selector, X, Y, cv=KFold(3), curve=False)
    expected = [
        label_ranking_average_precision_score(
            Y[test], MLkNN().fit(X[train][:, [2, 4]], Y[train]).predict_proba(X[test][:, [2, 4]])
        )
        for train, test in KFold(3).split(X)
    ]
    assert (found.model, found.has_signal) == ("ML-kNN", True)
    assert found.fold_scores["selected"] == pytest.approx(expected)
    raw = pd.DataFrame(X, columns=NAMES).assign(x0=["a", None] * 100, x1=[1, 2, np.nan, 4] * 50)
    assert assess(selector, raw, Y, cv=KFold(3), curve=False).score == pytest.approx(found.score)


def test_weights_reach_the_selector_the_model_and_the_score():
    rng = np.random.default_rng(2)
    X, counts = rng.normal(size=(300, 4)), rng.random(300) < 0.5
    y, weights = np.where(counts, X[:, 1], 3 * X[:, 3]), np.where(counts, 1, 0.01)
    expected = []
    for train, test in KFold(3).split(X):
        model = LinearRegression().fit(X[train][:, [1]], y[train], weights[train])
        predicted = model.predict(X[test][:, [1]])
        expected.append(r2_score(y[test], predicted, sample_weight=weights[test]))
    options = {"estimator": LinearRegression(), "cv": KFold(3), "sample_weight": weights}
    for selector in (MRMR(n_features_to_select=1), RFE(Ridge(), n_features_to_select=1)):
        assert assess(selector, X, y, **options).fold_scores["selected"] == pytest.approx(expected)
    with pytest.warns(UserWarning, match="SelectKBest takes no sample_weight"):
        assert assess(SelectKBest(f_regression, k=1), X, y, **options).frequencies[3] == 1


def test_task_is_settled_before_folding():
    X, _ = basic()
    y = np.round(signal(X)).clip(-5, 5).astype(int)
    found = assess(MRMR(task="regression"), X, y, estimator=FEW_TREES, cv=2, curve=False)
    assert (found.task, found.scoring) == ("regression", "r2")


def test_one_fold_takes_its_interval_from_blocks():
    X, y = basic()
    split = ShuffleSplit(1, test_size=0.5, random_state=0)
    found = assess(SelectKBest(k=1), X, y, estimator=MODEL, cv=split)
    expected = cross_val_score(MODEL, X[:, [2]], y, cv=split, scoring="neg_log_loss")
    assert found.fold_scores["selected"] == pytest.approx(expected)
    assert found.versus_all.mean == pytest.approx(found.score - found.score_all)
    ((train, test),) = split.split(X)
    losses = [
        -np.log(clone(MODEL).fit(part[train], y[train]).predict_proba(part)[test, y[test]])
        for part in (X, X[:, [2]])
    ]
    by_class = (losses[0] - losses[1])[np.argsort(y[test], kind="stable")]
    blocks = by_class.reshape(10, 10).mean(axis=0)
    expected = stats.t.interval(0.95, 9, blocks.mean(), stats.sem(blocks))
    assert found.versus_all[1:] == pytest.approx(expected)
    assert (found.outcome, found.stability) == ("keep_all", None)


def test_repeats_reshuffle():
    X, y = basic()
    found = assess(SelectKBest(k=2), X, y, estimator=MODEL, n_repeats=2, curve=False)
    again = StratifiedKFold(5, shuffle=True, random_state=1)
    second = cross_val_score(MODEL, X, y, cv=again, scoring="neg_log_loss")
    assert found.fold_scores["all"] == pytest.approx([*validated(MODEL, X, y), *second])


def test_fits_are_few_and_a_checkpoint_spares_them(tmp_path, monkeypatch):
    X, y = basic()
    X, fits, fit = np.hstack([X, X**2, X**3]), [], LogisticRegression.fit

    def counting(self, X, y):
        if len(fits) == 12:
            fits.append("crash")
            raise MemoryError
        fits.append(X.shape)
        return fit(self, X, y)

    options = {"estimator": MODEL, "n_jobs": 1}
    unbroken = assess(SelectKBest(k=3), X, y, **options)
    monkeypatch.setattr(LogisticRegression, "fit", counting)
    options["checkpoint"] = tmp_path / "run"
    with pytest.raises(MemoryError):
        assess(SelectKBest(k=3), X, y, **options)
    assert assess(SelectKBest(k=3), X, y, **options) == unbroken
    assert 30 < len(fits) - 1 <= 45
    with pytest.raises(ValueError, match=r"selector__k \(then 3, now 2\)"):
        assess(SelectKBest(k=2), X, y, **options)


@pytest.mark.parametrize(
    ("selector", "options", "message"),
    [
        (MODEL, {}, "selector must be"),
        (SelectKBest, {}, "selector must be an instance"),
        (PCA(2), {}, "makes new columns, such as 'pca0'"),
        (MRMR(), {"tolerance": -1}, "tolerance"),
        (MRMR(), {"n_repeats": 0}, "n_repeats"),
        (MRMR(), {"n_repeats": 2, "cv": FOLDS}, "n_repeats"),
        (MRMR(), {"cv": [(np.arange(150), np.arange(100, 200))]}, "also trains on"),
        (MRMR(), {"cv": [(np.arange(199), [199])]}, "one fold"),
        (MRMR(), {"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        (MRMR(), {"task": "regression"}, "cannot do regression"),
    ],
)
def test_bad_arguments_are_named(selector, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        assess(selector, *basic(), estimator=clone(MODEL), **options)
