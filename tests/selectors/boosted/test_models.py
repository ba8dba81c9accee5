"""Every family of models in every selector: importances, dtypes and settings per column."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featsift import Boruta, RecursiveAddition, RecursiveElimination, TunedSelector
from featsift.data.dataset import Dataset
from featsift.models.learner import Learner
from tests.selectors.boosted.support import chosen, classifier, linear, mixed, regressor

ALL_ROWS = slice(None)


def lightgbm(stops=False, **settings):
    stopping = {"n_estimators": 500, "early_stopping_rounds": 2} if stops else {}
    return classifier(min_data_per_group=10, **stopping, **settings)


def xgboost(stops=False, **settings):
    settings |= {"n_estimators": 500, "early_stopping_rounds": 2} if stops else {"n_estimators": 12}
    kind = pytest.importorskip("xgboost").XGBClassifier
    return kind(max_depth=2, learning_rate=0.5, enable_categorical=True, n_jobs=1, **settings)


def catboost(stops=False, **settings):
    settings |= {"iterations": 500, "early_stopping_rounds": 2} if stops else {"iterations": 15}
    kind = pytest.importorskip("catboost").CatBoostClassifier
    return kind(depth=2, learning_rate=0.6, thread_count=1, one_hot_max_size=3, **settings)


def histogram(stops=False, **settings):
    stopping = {"max_iter": 500, "early_stopping": True, "n_iter_no_change": 2}
    settings |= stopping if stops else {"max_iter": 10}
    return HistGradientBoostingClassifier(max_depth=2, learning_rate=0.5, **settings)


def selectors(model, **settings):
    recursive = {"n_features_to_select": 2, "cv": 2, "n_jobs": 1, **settings}
    return [
        RecursiveElimination(model, **recursive),
        RecursiveAddition(model, **recursive),
        Boruta(model, max_iter=9, n_jobs=1, **settings),
    ]


boosters = pytest.mark.parametrize("make", [lightgbm, xgboost, catboost, histogram])


@boosters
@pytest.mark.parametrize("mode", ["plain", "stops", "stops on eval_set"])
def test_boosters_take_categories_and_gaps(make, mode, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"eval_set": mixed(200, seed=1)} if "eval_set" in mode else {}
    for selector in selectors(make(stops=mode != "plain")):
        assert chosen(selector.fit(*mixed(), **options)) == [2, 4]
        assert selector.importance_ == "gain"
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


@boosters
def test_boosters_stop_early_with_weights_and_predict(make):
    X, y = mixed()
    selector = RecursiveElimination(make(stops=True), cv=2, n_features_to_select=2)
    tuned = TunedSelector(selector, {"learning_rate": [0.5, 0.7]}, n_jobs=1)
    model = tuned.fit(X, y, sample_weight=np.linspace(1, 2, 500)).estimator_
    counts = [getattr(model, name, None) for name in ("n_iter_", "tree_count_", "best_iteration")]
    assert 0 < next(filter(None, counts)) < 200
    assert tuned.score(*mixed(seed=1)) > 0.85


@pytest.mark.parametrize(
    ("make", "importance", "rows"),
    [
        (lambda: lightgbm(min_split_gain=5), "split", "auto"),
        (lightgbm, "shap", "training"),
        (lightgbm, "shap", "held_out"),
        (lightgbm, "permutation", "training"),
        (lightgbm, "permutation", "held_out"),
        (xgboost, "shap", "held_out"),
        (catboost, "shap", "training"),
    ],
)
def test_kinds_of_importance(make, importance, rows):
    X, y = mixed(1000 if importance == "permutation" else 400)
    if importance == "permutation":  # Arrays are predicted from much faster.
        X = X.assign(town=X["town"].cat.codes, colour=X["colour"] == "green").to_numpy(float)
    for selector in selectors(make(), importance=importance, importance_rows=rows)[::2]:
        assert chosen(selector.fit(X, y)) == [2, 4]


@pytest.mark.parametrize(
    ("model", "importance"),
    [
        (RandomForestClassifier(8, max_depth=4, max_features=0.5), "gain"),
        (LogisticRegression(solver="newton-cholesky"), "coefficient"),
        (make_pipeline(StandardScaler(), lightgbm(stops=True)), "gain"),
    ],
)
def test_forests_linear_models_and_pipelines(model, importance):
    X, y = linear(300, 5, slopes=(0, 2, 0, 2))
    for selector in selectors(model):
        assert chosen(selector.fit(X * [1, 30, 1, 1, 1], y > 0)) == [1, 3]
        assert selector.importance_ == importance


def test_model_without_importances_is_permuted():
    selector = RecursiveElimination(KNeighborsRegressor(), cv=2, n_jobs=1)
    selector.fit(*linear(1000, 4, (2, 2)))
    assert (chosen(selector), selector.importance_) == ([0, 1], "permutation")


@pytest.mark.parametrize(
    "model", [regressor(), Ridge(), None], ids=["booster", "linear", "default"]
)
def test_sparse_counts(model):
    X = np.random.default_rng(0).poisson(0.4, (300, 6)).astype(np.uint8)
    y = 2.5 * X[:, 1] - 3.5 * X[:, 4] + linear(300, 1, (0.3,), noise=0)[1]
    for selector in selectors(model):
        assert chosen(selector.fit(sparse.csc_array(X), y)) == [1, 4]


def test_polars_categories():
    X, y = mixed()
    X = pl.from_pandas(X).cast(
        {name: pl.Enum(list(X[name].cat.categories)) for name in ("town", "colour")}
    )
    for selector in selectors(xgboost()):
        assert chosen(selector.fit(X, y)) == [2, 4]


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (lightgbm, {"monotone_constraints": [0, 0, 0, -1]}),
        (xgboost, {"monotone_constraints": "(0,0,0,-1)"}),
        (xgboost, {"monotone_constraints": {"x3": -1}, "interaction_constraints": [[0, 1], [3]]}),
        (catboost, {"monotone_constraints": [0, 0, 0, -1]}),
        (histogram, {"monotonic_cst": [0, 0, 0, -1], "interaction_cst": [{0, 1}, {3}]}),
    ],
)
def test_constraint_follows_its_column(make, settings):
    X, y = linear(300, 4, slopes=(0, 2, 0, 2))
    learner = Learner(make(**settings), Dataset.build(X, y > 0), 0)
    model = learner.fit(ALL_ROWS, np.array([1, 3]))
    low, free, constrained = model.predict_proba(np.array([[0, -1], [2, -1], [0, 2]]))[:, 1]
    assert constrained <= low < free


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (catboost, {"cat_features": ["town", "colour"]}),
        (histogram, {"categorical_features": [1, 4]}),
    ],
)
def test_named_categories_follow_their_columns(make, settings):
    for selector in selectors(make(**settings)):
        assert chosen(selector.fit(*mixed())) == [2, 4]


def test_model_of_the_wrong_task_is_refused():
    with pytest.raises(ValueError, match="Ridge cannot do classification"):
        Boruta(Ridge(), task="classification").fit(*mixed())
