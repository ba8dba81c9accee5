"""Elimination and addition, against scikit-learn and against their rules written plainly."""

import numpy as np
import pytest
from sklearn.feature_selection import RFE, RFECV
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score

from featsift import RecursiveAddition, RecursiveElimination
from tests.selectors.boosted.support import chosen, classifier, fuse, linear, regressor

both = pytest.mark.parametrize("kind", [RecursiveElimination, RecursiveAddition])
rules = pytest.mark.parametrize("rule", ["path", "improvement"])
FOLDS = KFold(3, shuffle=True, random_state=0)


def sizes(selector):
    return [point.n_features for point in selector.history_]


def test_path_scores_are_those_of_rfecv():
    X, y = linear(n_columns=7)
    model = regressor(importance_type="gain")
    ours = RecursiveElimination(model, step=1, cv=FOLDS).fit(X, y)
    theirs = RFECV(model, cv=FOLDS).fit(X, y).cv_results_["mean_test_score"]
    assert [point.score for point in ours.path_] == pytest.approx(theirs)


def test_one_validation_set_gives_the_ranking_of_rfe_and_its_own_score():
    X, y = linear(400, 8)
    model = regressor(importance_type="gain", n_estimators=40)
    ours = RecursiveElimination(model, step=1).fit(X[:250], y[:250], eval_set=(X[250:], y[250:]))
    theirs = RFE(model, n_features_to_select=1).fit(X[:250], y[:250])
    assert ours.ranking_.tolist() == theirs.ranking_.tolist()
    for point in ours.path_:
        model.fit(X[:250, point.support], y[:250])
        assert point.score == pytest.approx(model.score(X[250:, point.support], y[250:]))
        assert point.std > 0


def test_addition_ranks_inside_each_fold():
    X, y = linear(60, 30, noise=4)
    expected = []
    for train, test in FOLDS.split(X):
        order = np.argsort(-np.abs(Ridge().fit(X[train], y[train]).coef_) * X[train].std(axis=0))
        leaders = [order[:size] for size in range(1, 31)]
        models = [(Ridge().fit(X[train][:, top], y[train]), top) for top in leaders]
        expected.append([model.score(X[test][:, top], y[test]) for model, top in models])
    ours = RecursiveAddition(Ridge(), step=1, cv=FOLDS).fit(X, y)
    assert [point.score for point in ours.path_] == pytest.approx(np.mean(expected, axis=0))


@both
@pytest.mark.parametrize("importance", ["auto", "permutation"])
def test_path_on_noise_stays_at_chance(kind, importance):
    X, y = linear(100, 300 if importance == "auto" else 60, slopes=(0,))
    selector = kind(
        Ridge(), cv=3, importance=importance, n_features_to_select=8, step=300, n_jobs=1
    )
    tainted = cross_val_score(Ridge(), selector.fit_transform(X, y), y, cv=FOLDS).mean()
    assert selector.search_score_ < min(0, tainted - 0.1)


def test_improvement_is_the_articles_loop():
    X, y = linear(120, 9, noise=3, seed=3)
    X[:, 3] = X[:, 0] + 0.05 * X[:, 3]
    folds = list(FOLDS.split(X))

    def score(columns):
        return cross_val_score(Ridge(), X[:, sorted(columns)], y, cv=folds).mean()

    def ranked(columns):
        parts = [(X[train][:, columns], y[train]) for train, _ in folds]
        values = np.array([np.abs(Ridge().fit(*p).coef_) * p[0].std(axis=0) for p in parts])
        return [columns[i] for i in np.argsort(-(values.T / values.sum(axis=1)).mean(axis=1))]

    first, *rest = ranked(list(range(9)))
    added = [first]
    for column in rest:
        added += [column] * bool(score([*added, column]) > score(added))
    left, tried = list(range(9)), set()
    while untried := [column for column in ranked(left) if column not in tried]:
        tried.add(untried[-1])
        fewer = [column for column in left if column != untried[-1]]
        left = fewer if fewer and score(fewer) >= score(left) else left
    settings = {"rule": "improvement", "step": 1, "cv": folds}
    assert chosen(RecursiveAddition(Ridge(), **settings).fit(X, y)) == sorted(added)
    assert chosen(RecursiveElimination(Ridge(), **settings).fit(X, y)) == left
    assert 2 < len(added) < 9
    assert 2 < len(left) < 9


@pytest.mark.parametrize(("step", "falling"), [(4, [12, 8, 4, 2]), (0.25, [12, 9, 6, 3, 2])])
def test_fixed_steps_end_at_the_minimum(step, falling):
    settings = {"step": step, "min_features_to_select": 2, "cv": 2}
    assert sizes(RecursiveElimination(Ridge(), **settings).fit(*linear())) == falling
    rising = sizes(RecursiveAddition(Ridge(), **settings).fit(*linear()))
    assert rising == [12, *range(2, 12, falling[0] - falling[1])]


@both
@rules
def test_adaptive_steps_find_the_columns_in_few_fits(kind, rule):
    X, y = linear(1200, 200, slopes=[2] * 7)
    selector = kind(Ridge(), rule=rule, n_jobs=1).fit(X[:, ::-1], y)
    assert set(range(193, 200)) <= set(chosen(selector))
    assert len(chosen(selector)) == 7 or rule == "improvement"
    assert selector.n_evaluations_ < (14 if rule == "path" else 100)


@both
@rules
@pytest.mark.parametrize("step", ["adaptive", 5])
def test_size_minimum_keep_and_groups_hold(kind, rule, step):
    X, y = linear()
    X[:, 5] = 1
    shared = {"rule": rule, "step": step, "cv": 3, "keep": [9], "feature_groups": [[1, 7]]}
    selector = kind(Ridge(), n_features_to_select=3, **shared).fit(X, y)
    assert chosen(selector) == [0, 1, 7, 9]
    assert all(point.support[9] and not point.support[5] for point in selector.history_)
    assert all(point.support[1] == point.support[7] for point in selector.history_)
    assert len(chosen(kind(Ridge(), n_features_to_select=8, **shared).fit(X, y))) == 9
    assert min(sizes(kind(Ridge(), min_features_to_select=6, **shared).fit(X, y))) == 6


@both
@rules
def test_nothing_to_drop(kind, rule):
    assert kind(Ridge(), rule=rule).fit(*linear(slopes=[1] * 12)).support_.all()


@both
@rules
@pytest.mark.parametrize("scoring", ["roc_auc", "neg_brier_score"])
def test_better_subset_wins_under_a_gain_and_under_a_loss(kind, rule, scoring):
    X, y = linear(500, 6, slopes=(2, 2, 2), noise=0.3)
    selector = kind(classifier(), rule=rule, scoring=scoring, cv=3).fit(X, y > 0)
    assert {0, 1, 2} <= set(chosen(selector))
    assert selector.search_score_ > min(point.score for point in selector.path_)


def test_clear_but_trifling_falls_do_not_end_the_walk():
    X, y = linear(20_000, 32, slopes=[1] * 2 + [0.04] * 30)
    selector = RecursiveElimination(Ridge(), n_jobs=1).fit(X, y)
    assert sizes(selector)[:6] == [32, 16, 8, 4, 2, 1]
    assert len(chosen(selector)) > 25


def test_substitutes_that_split_the_folds_leave_one_of_them():
    X, y = linear(400, 12, slopes=(1, 0.9, 0.9), noise=0.5)
    X[:, 6:] = X[:, :1] + 0.02 * X[:, 6:]
    selector = RecursiveElimination(regressor(), n_features_to_select=3).fit(X, y)
    assert len(np.unique(selector.fold_supports_, axis=0)) > 1
    assert len(set(chosen(selector)) & {0, *range(6, 12)}) == 1
    assert {1, 2} < set(chosen(selector))


@both
def test_a_point_of_the_path_can_be_taken(kind):
    selector = kind(Ridge(), step=1).fit(*linear())
    assert chosen(selector) == [0, 1, 2]
    assert chosen(selector.at_size(2)) == [0, 1]


@both
@rules
@pytest.mark.parametrize("size", ["auto", 3])
def test_ctrl_c_stores_the_best_so_far(kind, rule, size):
    selector = kind(fuse(8), rule=rule, cv=3, n_features_to_select=size, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*linear())
    assert (selector.interrupted_, selector.n_evaluations_) == (True, 2)
    assert {0, 1, 2} <= set(chosen(selector))
    assert size == "auto" or len(chosen(selector)) == size


@both
def test_time_budget_leaves_the_first_ranking(kind):
    selector = kind(Ridge(), time_budget=1e-9, n_features_to_select=2).fit(*linear())
    assert (selector.timed_out_, sizes(selector), chosen(selector)) == (True, [12], [0, 1])
    assert np.isnan(selector.search_score_)


@both
def test_error_of_the_model_surfaces(kind):
    with pytest.raises(ZeroDivisionError):
        kind(fuse(7, ZeroDivisionError), n_jobs=1).fit(*linear())


@pytest.mark.parametrize(
    "settings",
    [
        {"step": 0},
        {"step": 1.5},
        {"step": "half"},
        {"rule": "best"},
        {"importance": "gain"},
        {"importance_rows": "test"},
        {"importance_rows": "held_out", "importance": "coefficient"},
        {"min_features_to_select": 0},
        {"min_features_to_select": 4, "n_features_to_select": 3},
    ],
)
def test_bad_parameter_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        RecursiveElimination(Ridge(), **settings).fit(*linear())
