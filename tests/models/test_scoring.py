"""Default scoring, weights in fits, and paired intervals."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from featsift.data.dataset import Dataset
from featsift.models.intervals import paired_difference, within_one_error
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from tests.support import basic, basic_labels, signal

TRAIN, TEST, COLUMNS = np.arange(120), np.arange(120, 200), np.array([1, 2])
X, Y = basic()
WEIGHTS = np.random.default_rng(0).uniform(0, 2, 200)


def fit_and_score(model, y, scoring=None):
    learner = Learner(model, Dataset.build(X, y, sample_weight=WEIGHTS), 0)
    fitted = learner.fit(TRAIN, COLUMNS)
    return fitted, Scoring.resolve(scoring, learner)(fitted, learner.inputs(TEST, COLUMNS), TEST)


@pytest.mark.parametrize(
    ("model", "y", "scoring", "name"),
    [
        (Ridge(), signal(X), None, "r2"),
        (LogisticRegression(), np.array(["yes", "no"])[Y], None, "neg_log_loss"),
        (RidgeClassifier(), Y, None, "balanced_accuracy"),
        (RidgeClassifier(), Y + 1, "f1", "f1"),
        (RidgeClassifier(), Y, "roc_auc", "roc_auc"),
        (DecisionTreeClassifier(max_depth=2), Y, "average_precision", "average_precision"),
        (DecisionTreeClassifier(max_depth=2), Y, "matthews_corrcoef", "matthews_corrcoef"),
    ],
)
def test_weighted_scores_are_scikit_learns(model, y, scoring, name):
    fitted, score = fit_and_score(model, y, scoring)
    scorer = metrics.get_scorer(name)
    expected = scorer(fitted, X[TEST][:, COLUMNS], y[TEST], sample_weight=WEIGHTS[TEST])
    assert score == pytest.approx(expected)


@pytest.mark.parametrize("model", [None, DecisionTreeClassifier(max_depth=3)])
def test_labels_that_never_vary_in_training_are_scored(model):
    labels = np.column_stack([basic_labels()[1], np.arange(200) == 150, np.arange(200) < 190])
    fitted, score = fit_and_score(model, labels)
    chances = fitted.predict_proba(X[TEST][:, COLUMNS])
    varied = chances[:, :3] if model is None else np.column_stack([c[:, 1] for c in chances[:3]])
    chances = np.column_stack([varied, np.zeros(80), np.ones(80)])
    expected = metrics.label_ranking_average_precision_score(
        labels[TEST], chances, sample_weight=WEIGHTS[TEST]
    )
    assert score == pytest.approx(expected)


def test_weights_reach_every_step_of_a_pipeline():
    fitted, _ = fit_and_score(make_pipeline(StandardScaler(), Ridge()), signal(X))
    rows, weights = X[TRAIN][:, COLUMNS], WEIGHTS[TRAIN]
    scaled = StandardScaler().fit_transform(rows, sample_weight=weights)
    expected = Ridge().fit(scaled, signal(X)[TRAIN], sample_weight=weights)
    assert fitted[-1].coef_ == pytest.approx(expected.coef_)


def test_model_that_takes_no_weights_is_named():
    with pytest.warns(UserWarning, match="KNeighborsClassifier takes no sample_weight"):
        fit_and_score(KNeighborsClassifier(), Y)


def test_undefined_scores_are_never_ranked():
    learner = Learner(LogisticRegression(), Dataset.build(X, Y), 0)
    one_class, mixed = (TRAIN, TEST[Y[TEST] == 1]), (TRAIN, TEST)
    auc = Scoring.resolve("roc_auc", learner)
    assert [fold[1] is TEST for fold in auc.usable([one_class, mixed, one_class[::-1]])] == [True]
    with pytest.raises(ValueError, match="No fold"):
        auc.usable([one_class])
    with pytest.raises(ValueError, match="gave nan"):
        fit_and_score(LogisticRegression(), Y, lambda *_, sample_weight: np.nan)


def test_single_test_rows_get_squared_error():
    learner = Learner(Ridge(), Dataset.build(X, signal(X)), 0)
    folds = list(LeaveOneOut().split(X))
    assert Scoring.resolve(None, learner, folds).name == "neg_mean_squared_error"


def test_misspelt_metric_is_named():
    with pytest.raises(ValueError, match=r"'rocauc'.*Did you mean 'roc_auc'"):
        fit_and_score(LogisticRegression(), Y, "rocauc")


def test_paired_difference_is_that_of_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 6))
    mean, error = paired_difference(first, second)
    assert mean / error == pytest.approx(stats.ttest_rel(first, second).statistic)


def test_a_steady_small_gap_counts_and_an_erratic_one_does_not():
    best = np.array([0.5, 0.7, 0.9, 0.6])
    scores = np.array([best - 0.01, best - [0.1, -0.1, 0.1, -0.02], best])
    assert within_one_error(scores).tolist() == [False, True, True]


def test_a_mapping_sets_up_the_default_model():
    learner = Learner({"n_estimators": 3}, Dataset.build(X, Y), 0, quick=True)
    assert learner.fit(TRAIN, COLUMNS).booster_.num_trees() == 3
