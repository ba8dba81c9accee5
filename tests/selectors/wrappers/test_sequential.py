"""The sequential searches against scikit-learn and against their definitions written plainly."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor

from featsift import SequentialSelector

FOLDS = list(KFold(3).split(range(90)))
EVERYTHING = frozenset(range(9))
STRATEGIES = [
    {"strategy": "forward"},
    {"strategy": "backward"},
    {"strategy": "bidirectional"},
    {"strategy": "plus_minus", "plus": 3, "minus": 1},
    {"strategy": "plus_minus", "plus": 2, "minus": 3},
    {"strategy": "floating_forward"},
    {"strategy": "floating_backward"},
    {"strategy": "exhaustive"},
]
every_strategy = pytest.mark.parametrize("settings", STRATEGIES, ids=lambda s: s["strategy"])


def tangled(seed):
    """Related columns, on which greedy steps often miss the best subset."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 4)) @ rng.normal(size=(4, 9)) + 0.7 * rng.normal(size=(90, 9))
    return X, X @ rng.normal(size=9) + rng.normal(size=90)


class Plain:
    """Least squares by NumPy, and the steps of a search on sets."""

    def __init__(self, seed):
        self.X, self.y = tangled(seed)
        self.fold_scores, self.seen = cache(self._fold_scores), set()

    def _fold_scores(self, subset):
        A, y, scores = np.column_stack([np.ones(90), self.X[:, sorted(subset)]]), self.y, []
        for train, test in FOLDS:
            residuals = y[test] - A[test] @ np.linalg.lstsq(A[train], y[train])[0]
            scores.append(1 - np.mean(residuals**2) / y[test].var())
        return np.array(scores)

    def score(self, subset):
        self.seen.add(subset)
        return self.fold_scores(subset).mean()

    def step(self, subset, choices):
        return max((subset ^ {column} for column in choices), key=self.score)

    def best(self, size):
        return max((s for s in self.seen if len(s) == size), key=self.score)

    def select(self, size, **settings):
        selector = SequentialSelector(LinearRegression(), cv=FOLDS, n_features_to_select=size)
        return selector.set_params(**settings).fit(self.X, self.y)


def chosen(selector):
    return frozenset(selector.selected_.tolist())


def tried(selector):
    return {frozenset(np.flatnonzero(point.support).tolist()) for point in selector.history_}


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(
    ("model", "scoring", "scorer"),
    [
        (LinearRegression(), "neg_mean_absolute_error", "linear"),
        (LogisticRegression(solver="newton-cholesky", tol=1e-10), "neg_log_loss", "logistic"),
        (KNeighborsRegressor(), "r2", "neighbors"),
        (BayesianRidge(), "explained_variance", "refit"),
    ],
)
def test_picks_what_scikit_learn_picks(model, scoring, scorer, direction):
    X, y = tangled(0)
    X, y = X[:, :6], y > 0 if scorer == "logistic" else y
    settings = {"n_features_to_select": 3, "cv": FOLDS, "scoring": scoring}
    ours = SequentialSelector(model, strategy=direction, **settings).fit(X, y)
    theirs = SequentialFeatureSelector(model, direction=direction, **settings).fit(X, y)
    assert (ours.support_.tolist(), ours.scorer_) == (theirs.support_.tolist(), scorer)


@pytest.mark.parametrize("seed", range(3))
def test_forward_lists_columns_in_the_order_picked(seed):
    plain, picks = Plain(seed), []
    for _ in range(5):
        subset = frozenset(picks)
        picks += plain.step(subset, EVERYTHING - subset) - subset
    assert plain.select(5).selected_.tolist() == picks


@pytest.mark.parametrize("seed", range(3))
def test_bidirectional_passes_never_undo_each_other(seed):
    plain, lower, upper = Plain(seed), frozenset(), EVERYTHING
    plain.score(upper)
    while lower != upper:
        lower = plain.step(lower, upper - lower)
        upper = plain.step(upper, upper - lower) if lower != upper else upper
    assert tried(plain.select("auto", strategy="bidirectional", patience=None)) == plain.seen


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("plus", "minus"), [(3, 2), (1, 2)])
def test_plus_minus(seed, plus, minus):
    plain, subset = Plain(seed), frozenset() if plus > minus else EVERYTHING
    while len(subset) != 4:
        for adds in sorted([True] * plus + [False] * minus, reverse=plus > minus):
            subset = plain.step(subset, EVERYTHING - subset if adds else subset)
    selector = plain.select(4, strategy="plus_minus", plus=plus, minus=minus)
    assert tried(selector) - {EVERYTHING} == plain.seen - {EVERYTHING}
    assert chosen(selector) == plain.best(4)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_floating_covers_the_cautious_walk_and_mends_greedy_mistakes(direction):
    """The plain walk here is mlxtend's: a step back must beat both the record and its parent."""
    start, size = (frozenset(), 6) if direction == "forward" else (EVERYTHING, 2)
    n_beats_greedy = n_beats_cautious = 0
    for seed in range(60):
        plain, subset, records = Plain(seed), start, {}
        while len(subset) != size:
            before, subset = subset, plain.step(subset, EVERYTHING - (subset ^ start))
            last = before ^ subset
            records[len(subset)] = max(records.get(len(subset), -np.inf), plain.score(subset))
            while len(subset ^ start) > 2:
                back = plain.step(subset, (subset ^ start) - last)
                if plain.score(back) <= max(records[len(back)], plain.score(subset)):
                    break
                subset, records[len(back)] = back, plain.score(back)
        selector = plain.select(size, strategy=f"floating_{direction}")
        assert plain.seen <= tried(selector)
        score = selector.search_score_ - 1e-9
        n_beats_cautious += score > records[size]
        n_beats_greedy += score > plain.select(size, strategy=direction).search_score_
    assert n_beats_greedy
    if direction == "forward":  # Backward, these data never call for the bolder step.
        assert n_beats_cautious


def test_exhaustive_path_and_the_one_standard_error_size():
    plain = Plain(4)
    best = [
        max(map(frozenset, combinations(range(9), size)), key=plain.score) for size in range(1, 10)
    ]
    selector = plain.select("auto", strategy="exhaustive")
    assert [set(np.flatnonzero(point.support)) for point in selector.path_] == best
    assert selector.n_evaluations_ == 511
    top = plain.fold_scores(max(best, key=plain.score))
    gaps = [top - plain.fold_scores(subset) for subset in best]
    assert chosen(selector) == next(
        subset for subset, gap in zip(best, gaps, strict=True) if gap.mean() <= stats.sem(gap)
    )


def test_exhaustive_refuses_too_many_subsets():
    with pytest.raises(ValueError, match="126 subsets, more than max_subsets=100"):
        Plain(0).select(4, strategy="exhaustive", max_subsets=100)


@every_strategy
@pytest.mark.parametrize("keep", [None, [0], [0, 1, 8]])
def test_every_size_is_reached_with_the_required_columns(settings, keep):
    plain = Plain(1)
    for size in [*range(len(keep or [0]), 10), "auto"]:
        selector = plain.select(size, keep=keep, **settings)
        assert size in ("auto", len(chosen(selector)))
        assert selector.search_score_ == pytest.approx(plain.score(chosen(selector)))
        assert all(set(keep or []) <= subset for subset in tried(selector))


@every_strategy
def test_all_are_kept_when_every_column_helps(settings):
    X = np.random.default_rng(0).normal(size=(300, 8))
    y = X.sum(axis=1) + 0.1 * np.random.default_rng(1).normal(size=300)
    assert SequentialSelector(LinearRegression(), **settings).fit(X, y).support_.all()


def test_automatic_forward_search_stops_after_the_gains_do():
    X = np.random.default_rng(0).normal(size=(300, 40))
    selector = SequentialSelector(LinearRegression()).fit(X, X[:, 5] - X[:, 30])
    assert chosen(selector) == {5, 30}
    assert [point.n_features for point in selector.path_] == [1, 2, 3, 4, 5, 40]


def test_automatic_forward_search_does_not_chase_noise_on_wide_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 2000))
    selector = SequentialSelector(Ridge()).fit(X, X[:, :3].sum(axis=1) + rng.normal(size=120))
    assert {0, 1, 2} <= chosen(selector)
    assert len(chosen(selector)) <= 3 + selector.patience


def test_automatic_forward_search_goes_on_while_the_full_set_is_ahead():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 12))
    X[:, 10:] = 1e3 * rng.normal(size=(400, 1)) + X[:, 10:]
    selector = SequentialSelector(LinearRegression(), patience=1).fit(X, X[:, 10] - X[:, 11])
    assert {10, 11} <= chosen(selector)
    assert selector.support_.sum() < 12


@pytest.mark.parametrize("strategy", ["forward", "backward", "exhaustive"])
def test_ties_go_to_fewer_and_earlier_columns(strategy):
    selector = SequentialSelector(
        LinearRegression(), strategy=strategy, cv=FOLDS[:1], scoring=lambda *_: 1.0
    )
    X, y = tangled(0)
    assert chosen(selector.fit(X[:, :5], y)) == {0}
    assert chosen(selector.set_params(n_features_to_select=3).fit(X[:, :5], y)) == {0, 1, 2}
