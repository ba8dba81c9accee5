"""Model importance against each library's own figures and against plain formulas."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from featsift.arrays import ALL
from featsift.data.dataset import Dataset
from featsift.measures.importance import aggregate, importance_kind, model_importance
from featsift.models.learner import Learner
from tests.support import NAMES, basic, basic_labels, signal


def measure(estimator, X, y, kind="auto", weights=None, **options):
    learner = Learner(estimator, Dataset.build(X, y, sample_weight=weights), 0)
    model = learner.fit(ALL, ALL)
    return model_importance(model, learner, ALL, ALL, kind, **options), model


def top(values, count=2):
    return set(np.argsort(-values)[:count].tolist())


def booster(library, task, **options):
    if library == "lightgbm":
        kind = LGBMRegressor if task == "regression" else LGBMClassifier
        return kind(n_estimators=15, min_data_per_group=10, n_jobs=1, verbose=-1)
    module = pytest.importorskip(library)
    if library == "xgboost":
        kind = module.XGBRegressor if task == "regression" else module.XGBClassifier
        return kind(n_estimators=15, max_depth=3, n_jobs=1, enable_categorical=True)
    kind = module.CatBoostRegressor if task == "regression" else module.CatBoostClassifier
    settings = {"thread_count": 1, "verbose": 0, "allow_writing_files": False}
    return kind(iterations=30, depth=3, learning_rate=0.3, **settings, **options)


BOOSTERS = pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])


@BOOSTERS
@pytest.mark.parametrize("kind", ["gain", "shap"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_boosters_find_the_signal(library, kind, n_classes, container):
    X, _ = basic()
    y = np.digitize(signal(X), [-0.5, 0.9][: n_classes - 1]) if n_classes else signal(X)
    estimator = booster(library, "classification" if n_classes else "regression")
    values, _ = measure(estimator, container(X), y, kind)
    assert values.shape == (7,)
    assert top(values) == {2, 4}


@BOOSTERS
@pytest.mark.parametrize("kind", ["gain", "shap", "permutation"])
def test_category_reaches_the_booster(library, kind):
    X, _ = basic()
    town = np.random.default_rng(1).integers(4, size=200)
    frame = pd.DataFrame(X, columns=NAMES).assign(x5=pd.Categorical(np.array(list("abcd"))[town]))
    estimator = booster(library, "regression", cat_features=("x5",))
    assert top(measure(estimator, frame, X[:, 2] + 3 * (town == 2), kind)[0]) == {2, 5}


@BOOSTERS
def test_shap_of_one_used_column_is_its_distance_from_the_mean_prediction(library):
    X = np.column_stack([np.arange(200) % 4, np.zeros(200)])
    values, model = measure(booster(library, "regression"), X, X[:, 0] ** 2 + 0.5, "shap")
    predictions = model.predict(X)
    assert values == pytest.approx([np.abs(predictions - predictions.mean()).mean(), 0], rel=1e-4)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_gain_and_split_add_up_the_trees(library):
    X, _ = basic()
    gain, model = measure(booster(library, "regression"), X, signal(X), "gain")
    split, _ = measure(booster(library, "regression"), X, signal(X), "split")
    if library == "lightgbm":
        nodes = model.booster_.trees_to_dataframe()[["split_feature", "split_gain"]].dropna()
    else:
        nodes = model.get_booster().trees_to_dataframe().query("Feature != 'Leaf'")
        nodes = nodes[["Feature", "Gain"]]
    columns = [int(name[-1]) for name in nodes.iloc[:, 0]]
    assert split.tolist() == np.bincount(columns, minlength=7).tolist()
    assert gain == pytest.approx(np.bincount(columns, nodes.iloc[:, 1], 7), rel=1e-4)


@pytest.mark.parametrize("kind", ["gain", "split"])
@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestRegressor(10, max_depth=3),
        GradientBoostingRegressor(n_estimators=10),
        HistGradientBoostingRegressor(max_iter=10, max_depth=3),
        GridSearchCV(RandomForestRegressor(5), {"max_depth": [3]}, cv=2),
    ],
)
def test_scikit_learn_trees(estimator, kind):
    X, _ = basic()
    assert top(measure(estimator, X, signal(X), kind)[0]) == {2, 4}


def test_histogram_boosting_keeps_the_column_order_with_categories():
    X, _ = basic()
    frame = pd.DataFrame(X, columns=NAMES).assign(x5=pd.Categorical(X[:, 5] > 0))
    values, _ = measure(
        HistGradientBoostingRegressor(max_iter=10), frame, X[:, 1] + 5 * (X[:, 5] > 0)
    )
    assert np.argsort(-values)[:2].tolist() == [5, 1]


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pl.DataFrame])
def test_coefficients_are_those_of_standardised_columns(container):
    X, _ = basic()
    y, weights = signal(X) + 0.1 * X[:, 0] ** 3, np.arange(200) % 3
    X = X * [1, 0.1, 1000, 1, 1, 5, 1]
    scaled = StandardScaler().fit(X, sample_weight=weights).transform(X)
    expected = np.abs(LinearRegression().fit(scaled, y, sample_weight=weights).coef_)
    values, _ = measure(Ridge(1e-9, tol=1e-12), container(X), y, weights=weights)
    assert values == pytest.approx(expected, rel=1e-3)


def test_pipeline_outputs_are_traced_to_their_columns():
    X, _ = basic()
    town = np.random.default_rng(1).choice(["a", "b_c", "d"], 200)
    frame = pd.DataFrame({"town_size": X[:, 0], "age": X[:, 1], "town": town, "num": X[:, 2]})
    y = 5.0 * (town == "b_c") + X[:, 1]
    frame.loc[::9, "age"] = np.nan
    encode = ColumnTransformer(
        [
            ("cat", OneHotEncoder(), ["town"]),
            ("num", SimpleImputer(add_indicator=True), ["age", "town_size", "num"]),
        ]
    )
    values, model = measure(make_pipeline(encode, Ridge()), frame, y)
    assert importance_kind(model, 4) == "coefficient"
    assert np.argsort(-values)[:2].tolist() == [2, 1]
    assert values[[0, 3]].max() < 0.1


@pytest.mark.parametrize("estimator", [KNeighborsRegressor(), make_pipeline(PCA(), Ridge())])
def test_opaque_models_fall_back_on_permutation(estimator):
    X, _ = basic()
    values, model = measure(estimator, X, signal(X))
    assert (importance_kind(model, 7), top(values)) == ("permutation", {2, 4})
    with pytest.raises(ValueError, match="no importance='gain'; it offers 'permutation'"):
        importance_kind(model, 7, "gain")


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array, pl.DataFrame, pd.DataFrame])
def test_permutation_loses_twice_the_share_of_variance(container):
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    y = 2 * X[:, 0] + X[:, 2]
    before = X.copy()
    values, _ = measure(LinearRegression(), container(X), y, "permutation")
    assert values == pytest.approx(2 * np.array([4, 0, 1, 0]) * X.var(axis=0) / y.var(), abs=0.03)
    grouped, _ = measure(LinearRegression(), container(X), y, "permutation", units=np.arange(4) % 2)
    assert grouped == pytest.approx([1, 0, 1, 0], abs=0.06)
    assert np.array_equal(X, before)


def test_one_model_per_label_sums_over_labels():
    X, Y = basic_labels()
    values, model = measure(MultiOutputClassifier(LogisticRegression()), X, Y)
    expected = sum(np.abs(member.coef_[0]) for member in model.estimators_) * X.std(axis=0)
    assert values == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["auto", "shap"])
def test_default_model_with_an_empty_label(kind):
    X, Y = basic_labels()
    assert top(measure(None, X, np.column_stack([Y, np.zeros(200)]), kind)[0]) == {2, 4}


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("mean", [0.5, 0.2, 0.3]),
        ("median", [0.6, 0.2, 0.1]),
        ("max", [0.8, 0.3, 0.7]),
        ("rank", [7 / 9, 5.5 / 9, 5.5 / 9]),
    ],
)
def test_aggregation_ignores_each_models_scale(how, expected):
    importances = [np.array([6, 3, 1]), np.array([800, 100, 100]), np.array([0.1, 0.2, 0.7])]
    assert aggregate(np.array(importances), how) == pytest.approx(expected)
