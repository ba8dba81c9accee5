"""Which rows a model trains on, stops on and is scored on."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, PredefinedSplit, TimeSeriesSplit

from featsift import (
    Boruta,
    RecursiveAddition,
    RecursiveElimination,
    SequentialSelector,
    TunedSelector,
)
from featsift.data.dataset import Dataset
from featsift.data.eval_set import with_eval_set
from tests.selectors.boosted.support import Watcher, chosen, linear, mixed, watcher
from tests.support import basic_labels


def tuned(model, **settings):
    return TunedSelector(Boruta(model, max_iter=3), {"num_leaves": [3, 4]}, **settings)


every = pytest.mark.parametrize(
    "kind",
    [
        RecursiveElimination,
        RecursiveAddition,
        partial(Boruta, max_iter=6),
        tuned,
        partial(SequentialSelector, n_features_to_select=1),
    ],
    ids=["elimination", "addition", "boruta", "tuned", "sequential"],
)


def rows_of_each_fit(y):
    """The rows trained on and the rows watched, known by their targets."""
    row_of = {value: row for row, value in enumerate(y)}
    assert len(Watcher.calls) > 3
    return [
        [np.array([row_of[v] for v in call[part]]) for part in (1, 3)] for call in Watcher.calls
    ]


@pytest.mark.parametrize("n_folds", [2, 5])
def test_rows_that_score_a_fold_neither_stop_nor_rank_it(n_folds):
    X, y = linear(200, 4)
    folds = list(KFold(n_folds, shuffle=True, random_state=1).split(X))
    model = watcher(early_stopping_rounds=2)
    RecursiveElimination(model, cv=folds, step=1, n_features_to_select=3, n_jobs=1).fit(X, y)
    for (fitted, watched), (train, _) in zip(rows_of_each_fit(y), folds * 2, strict=False):
        assert sorted([*fitted, *watched]) == sorted(train)
        assert 0.1 < len(watched) / len(train) < 0.3


def test_marginal_importance_is_the_loss_from_averaging_a_column_out():
    X, y = linear(4000, 3, slopes=(2, 1), noise=0)
    selector = RecursiveAddition(Ridge(), cv=2).fit(X, y, groups=np.arange(4000) % 400)
    assert selector.importance_ == "marginal"
    assert selector.scores_ == pytest.approx([0.8, 0.2, 0], abs=0.03)


@pytest.mark.parametrize("seed", [3, 8])
def test_column_that_names_the_subject_shows_as_harmful(seed):
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(120), 5)
    y, X = rng.integers(2, size=120)[subject], rng.normal(size=(600, 2))
    X[:, 0], X[:, 1] = rng.permutation(120)[subject], X[:, 1] + 1.2 * y
    selector = RecursiveElimination(cv=2, n_jobs=1).fit(X, y, groups=subject)
    assert (chosen(selector), selector.scores_[0] < 0) == ([1], True)


@every
def test_early_stopping_keeps_time_order(kind):
    X, y = linear(300, 5)
    kind(watcher(early_stopping_rounds=2), cv=TimeSeriesSplit(3), n_jobs=1).fit(X, y)
    for fitted, watched in rows_of_each_fit(y):
        assert fitted.tolist() == list(range(len(fitted)))
        assert watched.min() >= len(fitted)


def test_shadows_hold_no_later_row():
    X, y = linear(200, 70)
    Boruta(watcher(), cv=TimeSeriesSplit(3), max_iter=3).fit(X, y)
    for given, target, _, _ in Watcher.calls:
        assert np.isin(given, X[: len(target)]).all()


@every
@pytest.mark.parametrize("how", ["groups", "splitter"])
def test_early_stopping_keeps_groups_apart(kind, how):
    X, y = linear(300, 5)
    groups = np.random.default_rng(0).integers(30, size=300)
    cv, options = (2, {"groups": groups}) if how == "groups" else (PredefinedSplit(groups % 6), {})
    kind(watcher(early_stopping_rounds=2), cv=cv, n_jobs=1).fit(X, y, **options)
    for fitted, watched in rows_of_each_fit(y):
        assert not set(groups[fitted]) & set(groups[watched])


@pytest.mark.parametrize("kind", [RecursiveElimination, RecursiveAddition])
def test_eval_set_is_matched_by_name_and_sliced_along(kind):
    (X, y), (X_val, y_val) = mixed(), mixed(150, seed=1)
    untidy = X_val.astype({"colour": str}).assign(extra=1).iloc[:, ::-1]
    untidy["town"] = X_val["town"].cat.reorder_categories(list("cab"))
    selector = kind(watcher(early_stopping_rounds=2)).fit(X, y, eval_set=[(untidy, y_val)])
    assert {2, 4} <= set(chosen(selector))
    assert len({call[0].shape[1] for call in Watcher.calls}) > 2
    for given, _, watched, target in Watcher.calls:
        assert given.equals(X[given.columns])
        assert watched.reset_index(drop=True).equals(X_val[given.columns])
        assert target.tolist() == y_val.tolist()


@pytest.mark.parametrize(
    "frame",
    [
        lambda levels, x: pd.DataFrame({"c": pd.Categorical(levels), "x": x}),
        lambda levels, x: pd.DataFrame({"c": levels, "x": x}),
        lambda levels, x: pl.DataFrame({"c": pl.Series(levels, dtype=pl.Categorical), "x": x}),
        lambda levels, x: pl.DataFrame({"c": pl.Series(levels, dtype=pl.Enum(levels[:2])), "x": x}),
    ],
)
def test_levels_keep_their_codes_and_a_new_one_gets_its_own(frame):
    data = Dataset.build(frame(["b", "a", "b"], [1, 2, 3]), [0.1, 0.2, 0.4])
    joined = with_eval_set(data, (frame(["z", "a", "a"], [0.5, 2.0, 4.0]), [0.3, 0.1, 0.2]))
    assert joined.values.T.tolist() == [[0, 1, 0, 2, 1, 1], [1, 2, 3, 0.5, 2, 4]]


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_eval_set_and_its_weights_decide(container):
    X, y = linear(400, 4, slopes=(2, 2), noise=0.1)
    y[300:] -= 4 * X[300:, 1]  # In the last rows the second column misleads.

    def select(weights):
        eval_set = container(X[200:]), y[200:], np.repeat(weights, 100)
        model = Ridge(solver="lsqr")
        return chosen(RecursiveAddition(model).fit(container(X[:200]), y[:200], eval_set=eval_set))

    assert select([1, 0.001]) == [0, 1]
    assert len(select([0.001, 1])) == 1


def test_labels_of_eval_set_are_matched_by_name():
    X, Y = basic_labels()
    Y = pd.DataFrame(Y, columns=list("abc"))
    data = Dataset.build(X[:100], Y[:100])
    assert (with_eval_set(data, (X[100:], Y[100:][list("cab")])).target.values == Y).all(axis=None)


def test_bad_eval_set_is_named():
    X, y = mixed(100)
    for eval_set, message in [
        (X, "eval_set must be"),
        ((X.drop(columns="size"), y), "eval_set: .*'size'"),
        ((X.assign(size="large"), y), "eval_set: .*'size'"),
        ((X.assign(noise=np.inf), y), "eval_set: .*'noise'"),
        ((X, y[:50]), "eval_set: .*100 rows"),
        ((X, y + 1), "eval_set: .*class 2"),
        ((X.to_numpy(), y), "eval_set: X is a pandas frame"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            RecursiveElimination().fit(X, y, eval_set=eval_set)
