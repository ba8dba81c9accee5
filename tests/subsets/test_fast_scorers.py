"""Every fast scorer against scikit-learn's own fold scores, on seeded random problems."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils import _safe_indexing

from featsift import MLkNN, NumericEncoder, PerLabel
from featsift.data.dataset import Dataset
from featsift.models.batch_metrics import METRICS
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.subsets.batch import Batch
from featsift.subsets.fast import find_fast_scorer, fold_products
from featsift.subsets.refit import Refitter

pytestmark = pytest.mark.filterwarnings(
    "ignore::scipy.linalg.LinAlgWarning",
    "ignore:.*takes no sample_weight",
    "ignore::sklearn.exceptions.UndefinedMetricWarning",
)

N_ROWS, N_COLUMNS = 120, 8
SCALERS = [None, StandardScaler(), MinMaxScaler(), RobustScaler(), MaxAbsScaler()]
SPLITTERS = [KFold(3), ShuffleSplit(2, test_size=0.3, random_state=0), TimeSeriesSplit(2)]


PENALTY = {"alpha": 2.0} if hasattr(LogisticRegression(), "alpha") else {"C": 0.5}


def converged(**settings):
    return LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=500, **settings)


def fast_scorer(model, X, y, task, scoring=None, folds=None, weights=None):
    learner = Learner(model, Dataset.build(X, y, task=task, sample_weight=weights), 0)
    folds = folds or list(KFold(3).split(X))
    return find_fast_scorer(Refitter(learner, folds, Scoring.resolve(scoring, learner)))


def label_precision(model, X, Y, sample_weight=None):
    scores = model.predict_proba(X)
    scores = np.column_stack([p[:, 1] for p in scores]) if isinstance(scores, list) else scores
    return metrics.label_ranking_average_precision_score(Y, scores, sample_weight=sample_weight)


OWN_NAMES = {
    "label_ranking_average_precision": label_precision,
    "neg_hamming_loss": metrics.make_scorer(metrics.hamming_loss, greater_is_better=False),
}


def oracle(model, X, y, scoring, folds, weights, mask):
    scorer = OWN_NAMES.get(scoring) or metrics.get_scorer(scoring)
    X, scores = _safe_indexing(X, mask, axis=1), []
    for train, test in folds:
        options = {}
        if weights is not None and not hasattr(model[-1], "n_neighbors"):
            weighed = (StandardScaler, LinearRegression, Ridge, LogisticRegression, PerLabel)
            steps = [name for name, step in model.steps if isinstance(step, weighed)]
            options = {f"{name}__sample_weight": weights[train] for name in steps}
        fitted = clone(model).fit(_safe_indexing(X, train), y[train], **options)
        share = None if weights is None else weights[test]
        scores.append(scorer(fitted, _safe_indexing(X, test), y[test], sample_weight=share))
    return scores


def problem(rng, task, flaw, n_classes=2):
    X = rng.normal(size=(N_ROWS, N_COLUMNS)) + rng.normal(size=(N_ROWS, 1))
    signals = X[:, :4] @ rng.normal(size=(4, 4)) + 2 * rng.normal(size=(N_ROWS, 4))
    if flaw == "collinear":
        X[:, 5], X[:, 6] = X[:, 0] - 2 * X[:, 1], X[:, 2] + 1e-3 * X[:, 6]
    elif flaw == "badly scaled":
        X = (X + rng.choice([0, 1e3], N_COLUMNS)) * 10.0 ** rng.integers(-4, 5, N_COLUMNS)
    if task == "classification":
        edges = np.quantile(signals[:, 0], np.arange(1, n_classes) / n_classes)
        return X, np.digitize(signals[:, 0], edges)
    return X, signals[:, 0] + 1e3 if task == "regression" else (signals > 0.5).astype(int)


def batches(rng):
    """Steps in both directions, swaps, and unrelated subsets."""
    base = np.isin(np.arange(N_COLUMNS), [0, 1, 2, 7])
    masks = rng.random((3, N_COLUMNS)) < 0.5
    masks[:, 3], masks[0] = True, True
    return [
        Batch.of_moves(np.zeros(N_COLUMNS, bool), np.array([4])),
        Batch.of_moves(base, np.array([1, 5, 6])),
        Batch(base, np.array([[0, 4], [7, 5], [-1, -1]])),
        Batch.of_masks(masks),
    ]


def check(seed, model, task, flaw, name, tolerance, n_classes=2):
    """Compare every subset that the scorer takes; returns the share that it took."""
    rng = np.random.default_rng(seed)
    X, y = problem(rng, task, flaw, n_classes)
    names = [n for n, metric in METRICS[task].items() if n_classes == 2 or not metric.is_binary]
    names = [name for name in names if "tempered" not in name]  # scikit-learn has no oracle.
    scoring = names[seed % len(names)]
    scaler = SCALERS[seed % len(SCALERS)]
    model = make_pipeline(*filter(None, [scaler]), model)
    folds = list(SPLITTERS[seed % len(SPLITTERS)].split(X))
    is_weighted = rng.random() < 0.5 and not getattr(model[-1], "class_weight", None)
    weights = rng.uniform(0.2, 3, N_ROWS) if is_weighted else None
    scorer = fast_scorer(model, X, y, task, scoring, folds, weights)
    assert scorer.name == name
    taken = []
    for batch in batches(rng):
        for mask, scores in zip(batch.masks(), scorer.fold_scores(batch), strict=True):
            taken.append(np.isfinite(scores).all())
            if taken[-1]:
                expected = oracle(model, X, y, scoring, folds, weights, mask)
                assert scores == pytest.approx(expected, rel=tolerance, abs=tolerance)
    return np.mean(taken)


flaws = pytest.mark.parametrize("flaw", ["none", "collinear", "badly scaled"])
OFFSET = {"none": 0, "collinear": 1, "badly scaled": 2}


def seeds(flaw, count):
    return range(OFFSET[flaw] * count, (OFFSET[flaw] + 1) * count)


@flaws
@pytest.mark.parametrize("model", [LinearRegression(), Ridge(3.0)], ids=["ols", "ridge"])
@pytest.mark.parametrize("is_wide", [False, True], ids=["narrow", "wide"])
def test_linear(flaw, model, is_wide, monkeypatch):
    if is_wide:
        monkeypatch.setattr(fold_products, "MAX_CELLS", 0)
    taken = [check(seed, model, "regression", flaw, "linear", 1e-7) for seed in seeds(flaw, 4)]
    # scikit-learn's least squares cuts off columns of a far smaller scale; those are refitted.
    assert np.mean(taken) >= (0.7 if flaw == "badly scaled" else 1)


@flaws
@pytest.mark.parametrize(
    ("model", "n_classes"), [(converged(**PENALTY), 2), (converged(class_weight="balanced"), 3)]
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_logistic(flaw, model, n_classes):
    for seed in seeds(flaw, 3):
        assert check(seed, model, "classification", flaw, "logistic", 1e-6, n_classes) == 1


@flaws
@pytest.mark.parametrize(
    ("model", "task", "n_classes"),
    [
        (KNeighborsClassifier(4), "classification", 2),
        (KNeighborsClassifier(weights="distance"), "classification", 3),
        (KNeighborsClassifier(), "multilabel", 2),
        (KNeighborsRegressor(7, weights="distance"), "regression", 2),
    ],
)
def test_neighbors(flaw, model, task, n_classes):
    for seed in seeds(flaw, 3):
        assert check(seed, model, task, flaw, "neighbors", 1e-9, n_classes) == 1


@flaws
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_logistic_per_label(flaw):
    for seed in seeds(flaw, 3):
        assert check(seed, PerLabel(converged()), "multilabel", flaw, "logistic", 1e-6) == 1


@pytest.mark.parametrize("scoring", ["label_ranking_average_precision", "f1_micro"])
def test_labels_that_never_vary_are_predicted_as_they_are(scoring):
    rng = np.random.default_rng(0)
    X, Y = problem(rng, "multilabel", "none")
    Y[:, 1], Y[:, 2] = np.arange(N_ROWS) < 5, np.arange(N_ROWS) < N_ROWS - 5
    model, folds, batch = (
        make_pipeline(PerLabel(converged())),
        list(KFold(3).split(X)),
        batches(rng)[1],
    )
    expected = [oracle(model, X, Y, scoring, folds, None, mask) for mask in batch.masks()]
    assert np.allclose(fast_scorer(model, X, Y, "multilabel", scoring).fold_scores(batch), expected)


def test_many_subsets_of_a_wide_and_tall_table_are_scored_from_one_pass(monkeypatch):
    monkeypatch.setattr(fold_products, "MAX_CELLS", 0)
    rng = np.random.default_rng(0)
    X, masks = rng.normal(size=(400, N_COLUMNS)), rng.random((20, N_COLUMNS)) < 0.7
    y, model, folds = (
        X[:, 0] + rng.normal(size=400),
        make_pipeline(Ridge()),
        list(KFold(3).split(X)),
    )
    scorer, batch = fast_scorer(model, X, y, "regression"), Batch.of_masks(masks)
    scorer.fold_scores(batches(rng)[1])
    assert not scorer.products.is_narrow
    scorer.chunk_size(batch)
    assert scorer.products.is_narrow
    expected = [oracle(model, X, y, "r2", folds, None, mask) for mask in masks]
    np.testing.assert_allclose(scorer.fold_scores(batch), expected, rtol=1e-9)


def raw_table(rng, X, has_words):
    """Gaps, a column that one fold never sees filled, and words with rare and missing levels."""
    frame = pd.DataFrame(X).add_prefix("x")
    frame["x1"] = frame["x1"].mask(rng.random(N_ROWS) < 0.2)
    frame["x6"] = frame["x6"].mask(np.arange(N_ROWS) >= 30)
    if has_words:
        frame["x2"] = pd.Series(np.where(X[:, 2] > 0, "up", "down")).mask(rng.random(N_ROWS) < 0.1)
        frame["x4"] = [f"level {level}" for level in rng.geometric(0.08, N_ROWS)]
        frame["x7"] = (np.datetime64("2020-06-01") + (20 * X[:, 7]).astype(int)).astype(str)
    return frame


@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
@pytest.mark.parametrize("encoder", [NumericEncoder(), SimpleImputer(strategy="median")], ids=repr)
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("model", "task", "scoring"),
    [
        (Ridge(), "regression", "r2"),
        (converged(), "classification", "neg_log_loss"),
        (PerLabel(converged()), "multilabel", "f1_micro"),
        (KNeighborsRegressor(), "regression", "r2"),
    ],
)
def test_text_and_gaps_are_coded_on_each_folds_training_rows(
    model, task, scoring, is_weighted, encoder
):
    rng = np.random.default_rng(0)
    X, y = problem(rng, task, "none")
    X, folds = raw_table(rng, X, type(encoder) is NumericEncoder), list(KFold(3).split(X))
    weights = rng.uniform(0.2, 3, N_ROWS) if is_weighted else None
    model = make_pipeline(encoder, StandardScaler(), model)
    scorer = fast_scorer(model, X, y, task, scoring, folds, weights)
    if hasattr(model[-1], "n_neighbors") and type(encoder) is NumericEncoder:
        assert np.isnan(scorer.fold_scores(batches(rng)[0])).all()  # Levels leave them tied.
        return
    for batch in batches(rng):
        expected = [oracle(model, X, y, scoring, folds, weights, mask) for mask in batch.masks()]
        np.testing.assert_allclose(scorer.fold_scores(batch), expected, rtol=1e-6)


@flaws
def test_mlknn(flaw):
    for seed in seeds(flaw, 2):
        model = MLkNN(6, 0.5, scale=seed % 2 == 0)
        assert check(seed, model, "multilabel", flaw, "mlknn", 1e-9) == 1


def test_mlknn_breaks_ties_as_the_model_does():
    rng = np.random.default_rng(0)
    X, Y = problem(rng, "multilabel", "none")
    X, model, folds = np.round(X), make_pipeline(MLkNN()), list(KFold(3).split(X))
    batch, name = batches(rng)[1], "label_ranking_average_precision"
    expected = [oracle(model, X, Y, name, folds, None, mask) for mask in batch.masks()]
    assert np.allclose(fast_scorer(model, X, Y, "multilabel").fold_scores(batch), expected)


@pytest.mark.parametrize("scaler", [None, StandardScaler()])
@pytest.mark.parametrize("model", [LinearRegression(), Ridge()], ids=["ols", "ridge"])
def test_linear_on_dummies_rare_flags_and_an_outlier(model, scaler):
    rng = np.random.default_rng(0)
    X, y = problem(rng, "regression", "none")
    X[:, 3:6] = rng.integers(3, size=(N_ROWS, 1)) == np.arange(3)
    X[:, 6] = np.arange(N_ROWS) < 3
    X[0, 7] = 1e5
    model, folds = make_pipeline(*filter(None, [scaler]), model), list(KFold(3).split(X))
    batch = Batch.of_moves(np.ones(N_COLUMNS, bool), np.arange(N_COLUMNS))
    expected = [oracle(model, X, y, "r2", folds, None, mask) for mask in batch.masks()]
    scores = fast_scorer(model, X, y, "regression").fold_scores(batch)
    is_taken = np.isfinite(scores)
    assert is_taken[:, 0].all()
    assert np.allclose(scores[is_taken], np.array(expected)[is_taken], rtol=1e-7)


@pytest.mark.parametrize(
    ("model", "task"),
    [(Ridge(), "regression"), (converged(), "classification"), (MLkNN(), "multilabel")],
)
@pytest.mark.parametrize("is_wide", [False, True], ids=["narrow", "wide"])
def test_sparse_input_gives_the_dense_scores(model, task, is_wide, monkeypatch):
    if is_wide:
        monkeypatch.setattr(fold_products, "MAX_CELLS", 0)
    rng = np.random.default_rng(1)
    X, y = problem(rng, task, "none")
    X[X < 0], weights = 0, rng.uniform(0.5, 2, N_ROWS)
    model = make_pipeline(StandardScaler(with_mean=False), model)
    dense, thin = (
        fast_scorer(model, A, y, task, weights=weights) for A in (X, sparse.csr_array(X))
    )
    for batch in batches(rng):
        assert np.allclose(thin.fold_scores(batch), dense.fold_scores(batch))


@pytest.mark.parametrize("model", [converged(), KNeighborsClassifier()])
def test_class_that_a_fold_never_saw_gets_no_probability(model):
    X, y = problem(np.random.default_rng(2), "classification", "none")
    y = y * 2
    y[5] = 1
    expected = []
    for train, test in KFold(3).split(X):
        fitted = clone(model).fit(X[train], y[train])
        chances = np.zeros((len(test), 3))
        chances[:, fitted.classes_] = fitted.predict_proba(X[test])
        expected.append(-metrics.log_loss(y[test], chances, labels=[0, 1, 2]))
    batch = Batch.of_masks(np.ones((1, N_COLUMNS), bool))
    scores = fast_scorer(model, X, y, "classification").fold_scores(batch)
    assert scores[0] == pytest.approx(expected)


class OwnRidge(Ridge):
    pass


@pytest.mark.parametrize(
    ("model", "task", "scoring"),
    [
        (OwnRidge(), "regression", None),
        (Ridge(positive=True), "regression", None),
        (Ridge(fit_intercept=False), "regression", None),
        (Ridge(alpha=-1), "regression", None),
        (Ridge(), "regression", "neg_median_absolute_error"),
        (make_pipeline(Normalizer(), Ridge()), "regression", None),
        (make_pipeline(MinMaxScaler(clip=True), Ridge()), "regression", None),
        (LogisticRegression(solver="liblinear"), "classification", None),
        (LogisticRegression(solver="saga", l1_ratio=0.5), "classification", None),
        (LogisticRegression(max_iter=3), "classification", None),
        (LogisticRegression(class_weight={0: 3}), "classification", None),
        (KNeighborsClassifier(p=1), "classification", None),
        (KNeighborsClassifier(500), "classification", None),
    ],
)
def test_anything_else_is_refitted(model, task, scoring):
    X, y = problem(np.random.default_rng(0), task, "none")
    assert fast_scorer(model, X, y, task, scoring) is None


def test_unanimous_neighbors_tie_under_auc():
    X, y = problem(np.random.default_rng(3), "classification", "none")
    X[:, 0] += 3 * y
    y[::7] = 1 - y[::7]
    model, folds = (
        make_pipeline(KNeighborsClassifier(9, weights="distance")),
        list(KFold(3).split(X)),
    )
    batch = Batch.of_moves(np.arange(N_COLUMNS) == 0, np.arange(1, N_COLUMNS))
    expected = [oracle(model, X, y, "roc_auc", folds, None, mask) for mask in batch.masks()]
    scores = fast_scorer(model, X, y, "classification", "roc_auc").fold_scores(batch)
    assert np.allclose(scores, expected, rtol=1e-12)
