"""Cases that concern every search: metrics, failing models, time, and Ctrl-C."""

import time
from itertools import count

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline

import featsift
from featsift import SequentialSelector
from tests.support import basic, signal

SEARCHES = {
    "forward": SequentialSelector,
    "backward": lambda model, **more: SequentialSelector(model, strategy="backward", **more),
    "genetic": featsift.GeneticSelector,
    "annealing": featsift.AnnealingSelector,
    "ants": featsift.AntColonySelector,
    "swarm": featsift.ParticleSwarmSelector,
    "nsga2": featsift.NSGA2Selector,
}
every_search = pytest.mark.parametrize("make", SEARCHES.values(), ids=SEARCHES)
X, CLASSES = basic()
Y = signal(X) + 0.1 * np.random.default_rng(1).normal(size=200)


class Watched(RegressorMixin, BaseEstimator):
    """Least squares that first shows its rows to `watch`."""

    def __init__(self, watch):
        self.watch = watch

    def fit(self, X, y):
        self.watch(X, y)
        self.coef_ = np.linalg.lstsq(X, y)[0]
        return self

    def predict(self, X):
        return X @ self.coef_


def raising(error, at):
    calls = count()

    def watch(X, y):
        if next(calls) == at:
            raise error

    return Watched(watch)


@every_search
@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (LogisticRegression(), CLASSES, "roc_auc"),
        (Ridge(), Y, "neg_root_mean_squared_error"),
        (Watched(lambda *_: None), Y, make_scorer(mean_absolute_error, greater_is_better=False)),
        (Watched(lambda *_: None), Y, lambda model, X, y: 5 - np.std(y - model.predict(X))),
    ],
    ids=["auc", "error", "custom loss", "custom gain"],
)
def test_the_better_subset_wins_under_any_metric(make, model, y, scoring):
    assert make(model, scoring=scoring, cv=2).fit(X[:, 1:5], y).support_.tolist() == [0, 1, 0, 1]


@every_search
def test_a_failing_model_is_heard(make):
    with pytest.raises(ZeroDivisionError, match="its own words"):
        make(raising(ZeroDivisionError("its own words"), at=9), n_jobs=1).fit(X, Y)


@every_search
def test_ctrl_c_keeps_the_best_so_far_and_is_raised_again(make):
    search = make(raising(KeyboardInterrupt, at=7), n_features_to_select=3, cv=2, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        search.fit(X, Y)
    assert search.interrupted_
    assert search.n_evaluations_ == 3
    assert search.transform(X).shape == (200, 3)


def test_ctrl_c_before_any_score_leaves_no_answer_not_even_an_old_one():
    search = SequentialSelector(Ridge()).fit(X, Y)
    search.set_params(estimator=raising(KeyboardInterrupt, at=0))
    with pytest.raises(KeyboardInterrupt):
        search.fit(X[:, ::-1], Y)
    with pytest.raises(NotFittedError):
        search.transform(X)
    assert not hasattr(search, "support_")


def planted(n_rows, n_columns, n_true, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, :n_true].sum(axis=1) + 2 * rng.normal(size=n_rows)


@pytest.mark.parametrize("name", ["forward", "backward", "nsga2"])
def test_the_automatic_size_leaves_lucky_columns_out_and_many_weak_ones_in(name):
    wide = SEARCHES[name](Ridge()).fit(*planted(400, 150, 6, seed=21))
    assert wide.support_[:6].all()
    assert wide.support_[6:].sum() <= 1
    assert SEARCHES[name](Ridge()).fit(*planted(400, 30, 30, seed=22)).support_.sum() >= 29


def test_a_search_cut_short_fills_up_by_merit_and_says_so():
    search = SequentialSelector(raising(KeyboardInterrupt, at=14), n_features_to_select=2, cv=2)
    with pytest.raises(KeyboardInterrupt):
        search.fit(X, Y)
    assert search.selected_.tolist() == [2, 4]
    assert "interrupted" in search.summary()["reason"][4]
    assert np.isnan(search.search_score_)


@every_search
def test_time_budget_ends_the_search(make, monkeypatch):
    fits = []
    monkeypatch.setattr(time, "monotonic", lambda: len(fits))  # Each fit takes a second.
    model = Watched(lambda *_: fits.append(None))
    search = make(model, n_features_to_select=3, cv=2, time_budget=9, n_jobs=1).fit(X, Y)
    assert (len(fits), search.n_evaluations_) == (9, 4)
    assert (search.timed_out_, search.interrupted_, search.support_.sum()) == (True, False, 3)


@every_search
def test_no_fit_sees_later_rows(make):
    seen = set()
    model = Watched(lambda X, y: seen.add(tuple(y)))
    make(model, n_features_to_select=1, cv=TimeSeriesSplit(3), n_jobs=1).fit(X, Y)
    assert seen == {tuple(Y[:end]) for end in (50, 100, 150)}


def test_a_model_of_the_wrong_kind_is_refused():
    with pytest.raises(ValueError, match="Ridge cannot do classification"):
        SequentialSelector(Ridge(), task="classification").fit(X, CLASSES)


def test_gaps_get_the_models_own_answer_or_its_own_error():
    gappy = X.copy()
    gappy[::9, 4] = np.nan
    model, folds = make_pipeline(SimpleImputer(), Ridge()), list(TimeSeriesSplit(3).split(X))
    search = SequentialSelector(model, n_features_to_select=2, cv=folds).fit(gappy, Y)
    expected = cross_val_score(model, gappy[:, [2, 4]], Y, cv=folds).mean()
    assert search.search_score_ == pytest.approx(expected)
    assert (search.scorer_, search.n_refitted_) == ("linear", 0)
    with pytest.raises(ValueError, match="NaN"):
        SequentialSelector(Ridge()).fit(gappy, Y)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (SequentialSelector, {"strategy": "sideways"}),
        (SequentialSelector, {"plus": 1, "strategy": "plus_minus"}),
        (SequentialSelector, {"scoring": 3}),
        (SequentialSelector, {"time_budget": 0}),
        (SequentialSelector, {"train_weight": 1.5}),
        (featsift.GeneticSelector, {"size_penalty": -1}),
        (featsift.GeneticSelector, {"population_size": 1}),
        (featsift.AnnealingSelector, {"cooling": 2}),
        (featsift.AntColonySelector, {"evaporation": 0}),
        (featsift.ParticleSwarmSelector, {"max_speed": "fast"}),
        (featsift.NSGA2Selector, {"max_evaluations": 0.5}),
    ],
)
def test_bad_parameter_is_named(method, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        method(Ridge(), **settings).fit(X, Y)
