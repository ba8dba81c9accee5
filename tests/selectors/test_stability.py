"""Stability selection, against a plain loop and on data whose true columns are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import (
    SelectKBest,
    SequentialFeatureSelector,
    f_classif,
    f_regression,
)
from sklearn.linear_model import Ridge

from featsift import StabilitySelector, UnivariateSelector
from tests.support import NAMES, basic, signal


def planted(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 200))
    return X, X[:, :5].sum(axis=1) + rng.normal(size=300)


def watched(halves, stop_after=None):
    """A selector of three columns that notes its rows, which the first column numbers."""

    def score(X, y):
        if len(halves) == stop_after:
            raise KeyboardInterrupt
        halves.append(X[:, 0].astype(int))
        return f_classif(X, y)

    return SelectKBest(score, k=3)


def numbered():
    X, y = basic()
    X[:, 0] = np.arange(200)
    return X, y


def test_frequencies_and_bound_by_a_plain_loop():
    (X, y), halves = numbered(), []
    stable = StabilitySelector(watched(halves), n_resamples=10, threshold=0.8, n_jobs=1).fit(X, y)
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert sorted([*first, *second]) == list(range(200))
        assert abs(y[first].sum() - y[second].sum()) <= 1
    shares = np.mean([SelectKBest(k=3).fit(X[r], y[r]).get_support() for r in halves], axis=0)
    assert len(set(shares)) > 2
    assert stable.frequencies_ == pytest.approx(shares)
    assert stable.support_.tolist() == (shares >= 0.8).tolist()
    assert stable.false_pick_bound_ == pytest.approx(3**2 / (0.6 * 7))
    assert stable.summary()["reason"][2] == "picked in 100% of 10 runs; 80% are needed"


def test_halves_are_whole_groups():
    halves = []
    stable = StabilitySelector(watched(halves), n_resamples=4, n_jobs=1)
    stable.fit(*numbered(), groups=np.arange(200) % 20)
    assert [len(set(rows % 20)) * 10 for rows in halves] == [len(rows) for rows in halves]


def test_false_picks_stay_under_the_bound_and_the_truth_is_found():
    stable = StabilitySelector(UnivariateSelector(), n_resamples=20, n_jobs=1)
    supports = np.array([stable.fit(*planted(seed)).support_ for seed in range(6)])
    assert supports[:, :5].mean() > 0.9
    assert supports[:, 5:].sum(axis=1).mean() < stable.false_pick_bound_ < 2


def test_max_false_picks_counts_each_runs_best():
    X, y = planted(0)
    limited = StabilitySelector(SelectKBest(f_regression, k=100), max_false_picks=1, n_resamples=6)
    same = StabilitySelector(SelectKBest(f_regression, k=8), n_resamples=6).fit(X, y)
    assert limited.fit(X, y).frequencies_.tolist() == same.frequencies_.tolist()
    assert limited.false_pick_bound_ == pytest.approx(8**2 / (0.4 * 200))


def test_noise_keeps_nothing():
    X, y = planted(0)
    stable = StabilitySelector(UnivariateSelector(n_features_to_select=2), n_resamples=20)
    assert not stable.fit(X[:, 5:], y).support_.any()


@pytest.mark.parametrize(
    "selector",
    [SelectKBest(f_regression, k=2), SequentialFeatureSelector(Ridge(), n_features_to_select=2)],
)
def test_other_selectors_get_raw_tables_keep_and_groups(selector):
    X, _ = basic()
    frame = pd.DataFrame(X, columns=NAMES).assign(x0=1.0, x1=list("ab") * 100, copy=X[:, 2])
    stable = StabilitySelector(selector, n_resamples=2, keep="x1", feature_groups=[["x4", "x5"]])
    assert stable.fit(frame, signal(X)).get_feature_names_out().tolist() == ["x1", "x2", "x4", "x5"]


def test_time_budget_leaves_one_pair():
    stable = StabilitySelector(SelectKBest(k=2), time_budget=1e-9).fit(*basic())
    assert (stable.n_resamples_, stable.timed_out_, stable.selected_.tolist()) == (2, True, [2, 4])


def test_interrupt_keeps_the_runs_so_far_and_a_checkpoint_goes_on(tmp_path):
    halves, settings = [], {"n_resamples": 8, "n_jobs": 1}
    stable = StabilitySelector(watched(halves, 5), checkpoint=tmp_path / "run", **settings)
    with pytest.raises(KeyboardInterrupt):
        stable.fit(*numbered())
    assert (stable.n_resamples_, stable.interrupted_) == (5, True)
    halves.clear()
    unbroken = StabilitySelector(watched([]), **settings).fit(*numbered())
    assert stable.fit(*numbered()).frequencies_.tolist() == unbroken.frequencies_.tolist()
    assert len(halves) == 3


@pytest.mark.parametrize(
    "bad",
    [{"threshold": 0.5}, {"n_resamples": 1}, {"max_false_picks": 0.01}, {"selector": Ridge()}],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        StabilitySelector(SelectKBest(k=2)).set_params(**bad).fit(*basic())
