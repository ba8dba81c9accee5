"""What `assess` concludes, and that nothing it scores on has had a say."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, LeaveOneOut, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import LinearSVC

from featsift import SequentialSelector, StabilitySelector, UnivariateSelector, assess
from featsift.assessment.result import Interval
from featsift.assessment.verdict import conclude
from tests.support import basic, signal

QUICK = {"curve": False, "n_jobs": 1}


def best(k):
    return UnivariateSelector(n_features_to_select=k)


def noise(seed, n_columns=2000):
    return np.random.default_rng(seed).normal(size=(60, n_columns)), np.arange(60) % 2


def test_noise_is_chance_though_selecting_first_looks_good():
    options = {"estimator": GaussianNB(), "scoring": "accuracy", **QUICK}
    found = [assess(best(10), *noise(seed), **options) for seed in range(12)]
    assert np.mean([each.score for each in found]) == pytest.approx(0.5, abs=0.06)
    assert sum(each.outcome != "no_signal" for each in found) <= 2
    X, y = noise(0)
    assert cross_val_score(GaussianNB(), best(10).fit_transform(X, y), y).mean() > 0.8


@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC()])
def test_planted_columns_are_a_signal(model):
    X, y = noise(0)
    X[:, :3] += 2 * y[:, None]
    found = assess(best(10), X, y, estimator=model, **QUICK)
    assert found.has_signal
    assert found.frequencies[:3] == [1, 1, 1]


def test_beating_a_constant_on_f1_is_no_signal():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 4)), rng.random(1000) < 0.4
    found = assess(best(2), X, y, estimator=KNeighborsClassifier(1), scoring="f1", **QUICK)
    assert found.versus_none.low > 0.1
    assert found.outcome == "no_signal"


def test_rows_of_one_subject_count_once():
    claims = 0
    for seed in range(12):
        rng, subject = np.random.default_rng(seed), np.arange(2000) % 25
        X, y = rng.normal(size=(25, 4))[subject], rng.normal(size=25)[subject]
        claims += assess(best(2), X, y, estimator=Ridge(), groups=subject, **QUICK).has_signal
    assert claims <= 1


@pytest.mark.parametrize(
    "options",
    [{"groups": np.arange(200) % 5}, {"cv": TimeSeriesSplit()}, {"groups": np.arange(200) % 40}],
)
def test_signal_is_found_with_groups_and_time(options):
    X, _ = basic()
    assert assess(best(2), X, signal(X), estimator=Ridge(), **options, **QUICK).has_signal


def test_leave_one_out():
    X = basic()[0][:30]
    found = assess(best(2), X, signal(X), estimator=Ridge(), cv=LeaveOneOut(), **QUICK)
    assert (found.has_signal, found.scoring) == (True, "neg_mean_squared_error")


@pytest.mark.parametrize(
    ("n_rows", "k", "outcome"),
    [(2000, 38, "no_loss"), (2000, 1, "keep_all"), (2000, 40, "keep_all"), (100, 2, "better")],
)
def test_outcomes(n_rows, k, outcome):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 40))
    y = signal(X) + rng.normal(size=n_rows)
    found = assess(best(k), X, y, estimator=LinearRegression(), cv=20, **QUICK)
    assert found.outcome == outcome
    assert found.tolerance == pytest.approx(0.05 * max(0, found.score_all - found.score_none))


@pytest.mark.parametrize(
    ("low", "high", "outcome", "words"),
    [
        (0.001, 0.05, "better", "gains"),
        (-0.01, 0.05, "no_loss", "costs at most 0.01 in r2"),
        (-0.009, -0.001, "no_loss", "costs at most 0.009"),
        (-0.011, 0.05, "inconclusive", "may cost 0.011"),
        (-0.011, -0.001, "keep_all", "0.001 to 0.011"),
    ],
)
def test_no_loss_needs_the_whole_interval_within_tolerance(low, high, outcome, words):
    found, sentence = conclude(True, Interval((low + high) / 2, low, high), 0.01, [2, 4], 9, "r2")
    assert found == outcome
    assert words in sentence
    assert "about 3 of the 9 columns" in sentence


def test_agreement_on_few_rows_does_not_prove_no_loss():
    X, y = noise(0, 4)
    X[:, 0] += 20 * y
    found = assess(best(1), X, y, estimator=GaussianNB(), scoring="accuracy", **QUICK)
    assert (found.score, found.score_all, found.outcome) == (1, 1, "inconclusive")
    assert found.versus_all == (0, -3 / 60, 3 / 60)


def test_verdict_says_when_a_signal_does_not_beat_a_constant():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    y = X[:, 0] + 1.5 * rng.normal(size=1000)
    found = assess(best(1), X, y, estimator=KNeighborsRegressor(1), **QUICK)
    assert found.has_signal
    assert found.verdict.endswith("no better than a constant.")


def test_empty_selection_scores_as_no_columns():
    found = assess(UnivariateSelector(fdr=1e-6), *noise(0, 20), estimator=GaussianNB())
    assert found.n_selected == [0] * 5
    assert found.score == found.score_random == found.score_none
    assert found.stability is None


def test_default_model_is_tempered_by_the_other_folds():
    X, y = noise(3, 5)
    X[:, 0] += 2 * y
    strengths, losses = np.linspace(1, 0, 11), []
    for train, test in KFold(3).split(X):
        model = LGBMClassifier(min_child_samples=4, n_jobs=1, verbose=-1).fit(X[train], y[train])
        odds = model.predict(X[test], raw_score=True)
        losses.append([log_loss(y[test], 1 / (1 + np.exp(-t * odds))) for t in strengths])
    losses = np.array(losses)
    expected = [losses[k, np.delete(losses, k, axis=0).sum(axis=0).argmin()] for k in range(3)]
    found = assess(best(5), X, y, cv=KFold(3), **QUICK)
    assert found.fold_scores["all"] == pytest.approx(-np.array(expected))
    assert found.model == "tempered LightGBM"
    assert found.score_all > max(-losses[:, 0].mean(), found.score_none)


class Spy(Ridge):
    """Notes the targets, which number the rows, of each fit and of the rows that score it."""

    def fit(self, X, y):
        self.rows_ = y.astype(int)
        return super().fit(X, y)


def splits_within(make, **options):
    """The training and held-out rows of the selector's own fits."""
    splits = []

    def note(model, X, y):
        splits.append((model.rows_, y.astype(int)))
        return model.score(X, y)

    X = np.random.default_rng(0).normal(size=(120, 3))
    assess(make(note), X, np.arange(120.0), estimator=Ridge(), scoring="r2", **options, **QUICK)
    assert splits
    return splits


SEARCHES = [
    lambda note, cv=2: SequentialSelector(Spy(), n_features_to_select=1, scoring=note, cv=cv),
    lambda note, cv=2: RFECV(Spy(), min_features_to_select=2, scoring=note, cv=cv),
    lambda note: StabilitySelector(SEARCHES[0](note), n_resamples=2),
]


@pytest.mark.parametrize("make", SEARCHES)
def test_groups_are_handed_on(make):
    for train, test in splits_within(make, groups=np.arange(120) % 17, cv=2):
        assert not set(train % 17) & set(test % 17)


@pytest.mark.parametrize("make", SEARCHES)
@pytest.mark.parametrize("groups", [None, np.arange(120) % 4], ids=["series", "panel"])
def test_time_order_and_its_gap_are_handed_on(make, groups):
    for train, test in splits_within(make, cv=TimeSeriesSplit(2, gap=3), groups=groups):
        assert train.max() + 3 < test.min()


@pytest.mark.parametrize("make", SEARCHES[:2])
def test_the_selectors_listed_folds_are_renumbered(make):
    rows = np.arange(120)
    listed = [(rows[rows % 3 != part], rows[rows % 3 == part]) for part in range(3)]
    for train, test in splits_within(lambda note: make(note, listed), cv=2):
        assert len(set(test % 3)) == 1
        assert not set(train % 3) & set(test % 3)


def test_the_selectors_time_order_makes_the_outer_folds():
    X, y = basic()
    selector = SequentialSelector(LogisticRegression(), cv=TimeSeriesSplit(3), scoring="accuracy")
    expected = cross_val_score(LogisticRegression(), X, y, cv=TimeSeriesSplit(3))
    assert assess(selector, X, y, **QUICK).fold_scores["all"] == pytest.approx(expected)
