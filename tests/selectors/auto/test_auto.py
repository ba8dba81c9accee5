"""AutoSelector on tables where the right method, size and columns are known."""

import time
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from featsift import AutoSelector
from featsift.selectors.auto import arena, methods
from tests.selectors.boosted.support import Fuse, Watcher, chosen, fuse, linear, watcher

FOLDS = KFold(3, shuffle=True, random_state=0)


def fitted(X, y, estimator=None, size="auto", options=(), **settings):
    selector = AutoSelector(estimator, n_features_to_select=size, n_jobs=1, **{"cv": 3} | settings)
    return selector.fit(X, y, **dict(options))


def outcomes(selector):
    return {entry.method: entry.outcome for entry in selector.race_}


def test_trees_win_where_columns_matter_only_together():
    X = np.random.default_rng(0).normal(size=(1200, 8))
    selector = fitted(X, X[:, 5] * X[:, 6] > 0)
    assert (selector.method_, chosen(selector)) == ("tree elimination", [5, 6])
    assert outcomes(selector)["F test"] == "dropped early"
    assert len(selector.race_[-1].fold_scores) == 2
    assert selector.explanation_.startswith("The winner is tree elimination")
    assert selector.summary()["reason"][5].endswith("by tree elimination")
    assert selector.path_[-1].n_features == 8
    assert chosen(selector.at_size(8)) == list(range(8))


def test_methods_that_agree_are_merged():
    selector = fitted(*linear(), Ridge(), 3)
    assert (selector.method_, chosen(selector)) == ("merged ranking", [0, 1, 2])
    assert sorted(outcomes(selector).values()) == ["merged"] * 5 + ["won"]
    assert selector.summary()["votes"].to_list() == [5] * 3 + [0] * 9


def test_a_score_in_the_race_is_that_of_the_method_inside_a_pipeline():
    X, y = linear(60, 300, slopes=(0,))
    selector = fitted(X, y, Ridge(), 5, cv=FOLDS)
    expected = cross_val_score(
        make_pipeline(SelectKBest(f_regression, k=5), Ridge()), X, y, cv=FOLDS
    )
    entry = next(entry for entry in selector.race_ if entry.method == "F test")
    assert entry.fold_scores == pytest.approx(expected[: len(entry.fold_scores)])
    tainted = cross_val_score(Ridge(), selector.transform(X), y, cv=FOLDS).mean()
    assert selector.search_score_ < 0 < tainted


def test_trades_reach_the_best_subset_that_no_ranking_holds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 6))
    y = X[:, 0] + X[:, 1] + 0.1 * rng.normal(size=3000)
    X[:, 2] = y + 0.5 * X[:, 2]  # The best column alone, and no part of the best pair.

    def score(pair):
        return cross_val_score(Ridge(), X[:, pair], y, cv=FOLDS).mean()

    best = max(map(list, combinations(range(6), 2)), key=score)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(methods, "_is_linear", lambda arena: False)
        selector = fitted(X, y, Ridge(), 2, cv=FOLDS)
    assert chosen(selector) == best == [0, 1]
    assert selector.search_score_ == pytest.approx(score(best))
    assert selector.summary()["reason"][2].startswith("traded for")


def test_all_stay_when_all_matter():
    selector = fitted(*linear(400, 6, slopes=[1] * 6), Ridge())
    assert selector.support_.all()
    assert "No smaller subset" in selector.explanation_


def test_a_sure_but_trifling_gain_keeps_no_column():
    X, y = linear(30_000, 4, slopes=(2, 1, 0.1), noise=1.5)
    assert chosen(fitted(X, y, Ridge())) == [0, 1]


def test_columns_that_are_each_trifling_do_not_all_go():
    X, y = linear(30_000, 40, slopes=[3] + [0.07] * 39, noise=1.5)
    selector = fitted(X, y, Ridge(), cv=FOLDS)
    of_all, of_kept, of_one = (
        cross_val_score(Ridge(), X[:, columns], y, cv=FOLDS).mean()
        for columns in (slice(None), selector.support_, [0])
    )
    assert of_all - of_one > 0.015
    assert 0 < of_all - of_kept <= 0.01


def test_trees_judged_by_trees_give_the_order_unless_rows_are_few():
    X, y = linear(300, 12)
    assert fitted(X, y).method_ == "tree elimination"
    assert fitted(X, y, Ridge()).method_ == "merged ranking"
    assert fitted(*linear(100, 150)).method_ != "tree elimination"


def test_a_dropped_column_names_the_kept_one_like_it():
    X, y = linear(500, 8)
    X[:, 6] = X[:, 1] + 0.5 * X[:, 6]
    reasons = fitted(X, y, Ridge()).summary()["reason"].to_list()
    assert [reason.partition("; ")[2] for reason in reasons[5:]] == ["", "x1 stands in for it", ""]


@pytest.mark.parametrize(("n_rows", "share"), [(3000, 0.01), (600, 0.02), (300, 0.05)])
def test_the_default_judge_learns_a_rare_class(n_rows, share):
    X, y = linear(n_rows, 10, slopes=(1, 1, 1), noise=0.3)
    selector = fitted(X, y > np.quantile(y, 1 - share), scoring="f1", cv=5)
    assert selector.search_score_ > 0.3
    assert {0, 1, 2} <= set(chosen(selector))


def test_the_account_says_when_nothing_beats_a_constant():
    assert "no size beat a model" in fitted(*linear(300, 10, slopes=(0,))).explanation_
    assert "no size beat a model" not in fitted(*linear(300, 10)).explanation_


def test_a_scoring_function_gets_one_of_lightgbms_estimators():
    def score(model, X, y):
        return -np.mean((model.predict(X, raw_score=True) - y) ** 2)

    assert chosen(fitted(*linear(), {"num_leaves": None}, 3)) == [0, 1, 2]
    assert chosen(fitted(*linear(), None, 3, scoring=score)) == [0, 1, 2]


def test_label_matrix_with_text_gaps_and_weights():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(240, 5)), columns=list("abcde"))
    X["colour"] = rng.choice(["red", "blue"], 240)
    Y = np.column_stack([X["b"] > 0, X["colour"] == "red"])
    X.loc[::9, "d"] = np.nan
    selector = fitted(X, Y, options={"sample_weight": rng.uniform(1, 2, 240)}, cv=2)
    assert selector.get_feature_names_out().tolist() == ["b", "colour"]
    assert "PG-GFE" in outcomes(selector)
    assert selector.scoring_ == "neg_brier_score"


def test_sample_follows_time_order_and_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr(arena, "_FEWEST_ROWS", 400)
    monkeypatch.setattr(arena, "_MOST_ROWS", 400)
    X, y = linear(4000, 4)
    X[:, 3] = np.arange(4000)
    watched = []

    def score(model, X, y):
        watched.append((Watcher.calls[-1][0][:, -1].max(), X[:, -1].min()))
        return model.score(X, y)

    selector = fitted(X, y, watcher(), keep=[3], cv=TimeSeriesSplit(2), scoring=score)
    assert selector.n_rows_used_ == 400
    assert watched
    assert all(last_trained < first_scored for last_trained, first_scored in watched)

    is_rare = X[:, 2] > np.sort(X[:, 2])[-31]
    data = arena.Dataset.build(X, is_rare)
    rows = arena.sample_rows(data, np.random.default_rng(0))
    assert (len(rows), is_rare[rows].sum()) == (400, 30)


def test_eval_set_scores_the_path():
    X, y = linear(400, 8)
    selector = fitted(X[:250], y[:250], Ridge(), options={"eval_set": (X[250:], y[250:])})
    assert chosen(selector) == [0, 1, 2]
    expected = Ridge().fit(X[:250, :3], y[:250]).score(X[250:, :3], y[250:])
    assert selector.search_score_ == pytest.approx(expected)


@pytest.mark.parametrize("size", ["auto", 3])
@pytest.mark.parametrize("n_fits", [0, 6, 14, 19])
def test_ctrl_c_keeps_the_best_so_far(size, n_fits):
    selector = AutoSelector(fuse(n_fits), n_features_to_select=size, cv=3, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*linear())
    assert selector.interrupted_
    assert set(selector.selected_[:3]) == {0, 1, 2}
    assert size == "auto" or len(selector.selected_) == size
    assert selector.explanation_.endswith("the run was interrupted.")


def test_spent_budget_fits_nothing_and_drops_nothing_unasked():
    selector = fitted(*linear(), fuse(0, AssertionError), time_budget=1e-9)
    assert (selector.timed_out_, selector.support_.all(), selector.race_) == (True, True, [])
    assert chosen(selector.set_params(n_features_to_select=3).fit(*linear())) == [0, 1, 2]


@pytest.mark.parametrize(("slow_fold", "n_folds"), [(0, 3), (2, 2)])
def test_a_slow_race_leaves_time_for_the_sizes(monkeypatch, slow_fold, n_folds):
    clock, real = [time.monotonic()], methods._by_mrmr

    def slow(part):
        clock[0] += 70 * (part.fold == slow_fold)
        return real(part)

    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(methods, "_by_mrmr", slow)
    selector = fitted(*linear(), Ridge(), time_budget=100)
    assert (selector.timed_out_, chosen(selector)) == (True, [0, 1, 2])
    assert {len(point.fold_scores) for point in selector.path_} == {n_folds}


def test_checkpoint_resumes_to_the_same_answer(tmp_path):
    X, y = linear(noise=3)
    whole = fitted(X, y, fuse(1000))
    n_whole = 1000 - Fuse.left
    with pytest.raises(KeyboardInterrupt):
        fitted(X, y, fuse(n_whole - 5), checkpoint=tmp_path / "run")
    resumed = fitted(X, y, fuse(1000), checkpoint=tmp_path / "run")
    assert 1000 - Fuse.left < 10
    assert resumed.explanation_ == whole.explanation_
    assert resumed.ranking_.tolist() == whole.ranking_.tolist()


def test_error_of_the_model_surfaces():
    with pytest.raises(ZeroDivisionError):
        fitted(*linear(), fuse(9, ZeroDivisionError))
