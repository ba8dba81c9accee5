"""The nearest peer of each path. Each function takes a case and returns the work to be timed.

No peer takes text or gaps, so the work includes coding and filling them, once for all its fits.
"""

from functools import partial

import numpy as np
import pandas as pd
from boruta import BorutaPy
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from lightgbm import LGBMClassifier, LGBMRegressor
from mrmr import mrmr_classif, mrmr_regression
from scipy import sparse
from sklearn import config_context, metrics
from sklearn import feature_selection as select
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, MultiTaskLasso, Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from benchmarks import everywhere_cells as cells
from benchmarks.everywhere_cells import FOLDS, GRID, N_RESAMPLES, N_ROUNDS, N_SUBSETS, TREES, K


def _text_columns(X):
    row = [] if sparse.issparse(X) else np.asarray(X[:1])[0]
    return [place for place, value in enumerate(row) if isinstance(value, str)]


def on_numbers(work):
    """Make a peer of `work(X, y, task)`, which needs numbers without gaps."""

    def prepare(case, *arguments):
        if not (text := _text_columns(case.X)):
            return partial(work, *case, *arguments)
        coder = ColumnTransformer([("text", OrdinalEncoder(), text)], remainder="passthrough")
        encoder = make_pipeline(coder, SimpleImputer())
        return lambda: work(encoder.fit_transform(case.X), case.y, case.task, *arguments)

    return prepare


def trees(task):
    kind = LGBMRegressor if task == "number" else LGBMClassifier
    model = kind(**TREES, n_jobs=1, force_col_wise=True, verbose=-1, importance_type="gain")
    return MultiOutputClassifier(model) if task == "labels" else model


def gain(model):
    return sum(part.feature_importances_ for part in getattr(model, "estimators_", [model]))


def linear(X, task):
    model = Ridge() if task == "number" else LogisticRegression(max_iter=1000)
    model = MultiOutputClassifier(model) if task == "labels" else model
    return make_pipeline(StandardScaler(with_mean=not sparse.issparse(X)), model)


def _f_by_label(X, Y):
    return np.mean([select.f_classif(X, label)[0] for label in Y.T], axis=0)


def best(task, k=K):
    tests = {"classes": select.f_classif, "number": select.f_regression, "labels": _f_by_label}
    return select.SelectKBest(tests[task], k=k)


def eliminator(task):
    return select.RFECV(trees(task), step=0.2, cv=FOLDS, importance_getter=gain)


@on_numbers
def k_best(X, y, task):
    best(task).fit(X, y).get_support()


@on_numbers
def mutual_info(X, y, task):
    measure = select.mutual_info_regression if task == "number" else select.mutual_info_classif
    for target in np.atleast_2d(y.T):
        measure(X, target, random_state=0)


@on_numbers
def mrmr(X, y, task, by_trees=False):
    def by_gain(X, y):
        return pd.Series(gain(trees(task).fit(X, y)), X.columns)

    pick = mrmr_regression if task == "number" else mrmr_classif
    relevance = by_gain if by_trees else "f"
    pick(pd.DataFrame(X), pd.Series(y), K, relevance, n_jobs=1, show_progress=False)


@on_numbers
def from_model(X, y, task):
    select.SelectFromModel(trees(task), max_features=K, importance_getter=gain).fit(X, y)


@on_numbers
def lasso(X, y, task):
    Y = np.eye(3)[y] if task == "classes" else y.reshape(len(y), -1)
    selector = select.SelectFromModel(MultiTaskLasso(0.02, tol=1e-3), max_features=K)
    make_pipeline(StandardScaler(), selector).fit(X, Y)


@on_numbers
def rfecv(X, y, task):
    eliminator(task).fit(X, y)


@on_numbers
def grid_search(X, y, task):
    path = "estimator__" * (1 + (task == "labels"))
    grid = {path + name: values for name, values in GRID.items()}
    GridSearchCV(eliminator(task), grid, cv=FOLDS).fit(X, y)


@on_numbers
def boruta(X, y, task):
    settings = {"n_estimators": TREES["n_estimators"], "max_iter": N_ROUNDS, "random_state": 0}
    BorutaPy(trees(task), **settings).fit(np.asarray(X), y)


@on_numbers
def sequential(X, y, task):
    select.SequentialFeatureSelector(linear(X, task), n_features_to_select=2, cv=FOLDS).fit(X, y)


@on_numbers
def subsets(X, y, task):
    """What any library of metaheuristics spends at least: it cross-validates every subset."""
    X, rng = X if sparse.issparse(X) else np.asarray(X), np.random.default_rng(0)
    for _ in range(N_SUBSETS):
        columns = rng.choice(X.shape[1], K, replace=False)
        cross_val_score(linear(X, task), X[:, columns], y, cv=FOLDS)


@on_numbers
def resampled(X, y, task):
    X, rng = X if sparse.issparse(X) else np.asarray(X), np.random.default_rng(0)
    for _ in range(N_RESAMPLES):
        rows = rng.choice(len(y), len(y) // 2, replace=False)
        best(task).fit(X[rows], y[rows]).get_support()


@on_numbers
def cross_validated(X, y, task, sizes, n_random):
    """The same models as ours: selections of some sizes, random ones, all columns and none."""
    scoring = {"classes": "neg_log_loss", "number": "r2", "labels": "roc_auc"}[task]
    blind = select.SelectKBest(lambda X, y: np.random.default_rng(0).random(X.shape[1]), k=K)
    selectors = [*(best(task, k) for k in sizes), *[blind] * n_random, "passthrough"]
    models = [make_pipeline(selector, trees(task)) for selector in selectors]
    for model in [*models, DummyRegressor() if task == "number" else DummyClassifier()]:
        cross_val_score(model, X, y, cv=FOLDS, scoring=scoring, error_score="raise")


@on_numbers
def neighbours(X, y, task):
    """ML-kNN's two searches, for the training rows and for new ones."""
    model = KNeighborsClassifier(10).fit(X, y)
    model.kneighbors()
    model.predict(X)


@on_numbers
def per_label(X, y, task):
    trees(task).fit(X, y).predict(X)


@on_numbers
def perceptron(X, y, task):
    model = MLPRegressor(hidden_layer_sizes=10, activation="tanh", solver="lbfgs", random_state=0)
    make_pipeline(StandardScaler(), model).fit(X, y).predict(X)


def one_hot(case):
    encoder = SimpleImputer()
    if text := _text_columns(case.X):
        coder = OneHotEncoder(max_categories=30, sparse_output=False)
        encoder = ColumnTransformer([("text", coder, text)], remainder=encoder)
    return partial(encoder.fit_transform, case.X)


def transform(case):
    scores = np.random.default_rng(0).random(case.X.shape[1])
    selector = select.SelectKBest(k=K)
    selector.scores_, selector.n_features_in_ = scores, len(scores)  # `fit` would refuse text.
    if hasattr(case.X, "columns"):
        selector.feature_names_in_ = np.array(case.X.columns, dtype=object)
        selector.set_output(transform=type(case.X).__module__.partition(".")[0])
    return config_context(assume_finite=True)(partial(selector.transform, case.X))


def stratified(case):
    return lambda: list(MultilabelStratifiedKFold(5).split(case.y, case.y))


def time_series(case):
    return lambda: list(TimeSeriesSplit().split(case.X))


def metric(case, name, average=None):
    truth, scores, predicted = cells.predictions(case)
    if average:
        return partial(metrics.f1_score, truth, predicted, average=average, zero_division=0)
    if name == "hamming_loss":
        return partial(metrics.hamming_loss, truth, predicted)
    return partial(
        getattr(metrics, name), truth.toarray() if sparse.issparse(truth) else truth, scores
    )


def read(case):
    return partial(getattr(pd, f"read_{case.X.suffix[1:]}"), case.X)


def measure(jobs):
    """`jobs` has for each cell, as a tuple, the peer's function with its arguments, and a limit."""

    def of_cell(cell):
        (name, *arguments), limit = jobs[cell]
        return cells.cpu_time(globals()[name](cells.case_of(cell), *arguments), limit)

    cells.record("peers", jobs, of_cell)
