"""Ordinary inputs that selectors get wrong, on every selector."""

import os
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit

from featsift import MRMR, PGGFE, InformationSelector, UnivariateSelector
from tests.contract.members import MEMBERS, every, kept, members, sized
from tests.support import NAMES, basic, basic_labels, signal


def without_model(selector):
    """Text, gaps and other tasks are beyond the quick linear models in the members' list."""
    if getattr(selector, "estimator", None) is not None:
        selector.set_params(estimator=None)
    return selector


def traced_peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def basic_frame(**extra):
    X, y = basic()
    return pd.DataFrame(X, columns=NAMES).assign(**extra), y


@every
@pytest.mark.parametrize("value", [1, 0.1, 3.14, np.nan])
def test_constant_scores_zero(make, value):
    X, y = basic()
    X[:, 0] = value
    selector = make().fit(X, y)
    assert kept(selector) == {2, 4}
    assert selector.scores_[0] == 0
    assert selector.ranking_[0] == 7


@sized
def test_blank_pixels_are_not_chosen(make):
    X, y = load_digits(return_X_y=True)
    X, y = X[y < 3][:150, 24:42], y[y < 3][:150]
    selector = make(3).fit(X, y)
    assert np.isfinite(selector.scores_).all()
    assert X[:, selector.support_].std(axis=0).min() > 0


@sized
def test_flawed_columns_come_last(make):
    X, y = basic_frame(
        rare=["odd"] + ["usual"] * 199,
        code=[f"row {row}" for row in range(200)],
        CustomerID=np.arange(200),
        flat=0.1,
        twin=lambda X: 3 - 2 * X["x1"],
    )
    assert kept(make(7).fit(X, y)) == set(range(7))
    assert kept(make(8).fit(X, y)) == {*range(7), 11}
    assert make(12).fit(X, y).support_.all()


@sized
@pytest.mark.parametrize("factor", [1, -1, 1000])
def test_one_of_two_copies(make, factor):
    X, y = basic()
    X = np.column_stack([X, factor * X[:, 2]])
    assert kept(make().fit(X, y)) == {2, 4}
    assert kept(make(keep=[7]).fit(X, y)) == {4, 7}


@sized
def test_only_constants(make):
    assert kept(make(2).fit(np.ones((20, 3)), np.arange(20) % 2)) == {0, 1}


@every
@pytest.mark.parametrize(
    ("offset", "factor", "dtype"), [(1e4, 1, np.float32), (1e9, 1, float), (0, 1000, float)]
)
def test_offset_and_units(make, offset, factor, dtype):
    X, y = basic()
    X[:, 2] = X[:, 2] * factor + offset
    assert kept(make().fit(X.astype(dtype), y)) == {2, 4}


@every
def test_dtype_and_container_do_not_change_scores(make):
    X, y = basic()
    X = np.clip(np.round(X * 60 + 100), 0, 255)
    reference = make().fit(X, y)
    assert kept(reference) == {2, 4}
    for same in [X.astype(int), X.astype(np.uint8), np.asfortranarray(X), pl.DataFrame(X)]:
        assert make().fit(same, y).scores_ == pytest.approx(reference.scores_, rel=1e-4, abs=1e-6)
    assert kept(make().fit(sparse.csr_array(X.astype(np.uint8)), y)) == {2, 4}


@every
def test_class_codes(make):
    X, _ = basic()
    y = np.digitize(signal(X), [-0.7, 0.7])
    selections = [
        make().fit(X, np.array(names)[y]) for names in ([0, 1, 2], [70, -3, 5], ["b", "c", "a"])
    ]
    assert [kept(selector) for selector in selections] == [{2, 4}] * 3
    assert {selector.task_ for selector in selections} == {"classification"}


@members(task="regression")
def test_integer_prices_are_regression(make):
    X, _ = basic()
    selector = without_model(make()).fit(X, np.round(1000 * signal(X) + 1e4).astype(int))
    assert (selector.task_, kept(selector)) == ("regression", {2, 4})


@every
def test_infinity_and_missing_target_are_named(make):
    X, y = basic_frame()
    with pytest.raises(ValueError, match="'churn'"):
        make().fit(X, pd.Series(y, name="churn").mask(X.index == 5))
    X.loc[9, "x2"] = np.inf
    with pytest.raises(ValueError, match="'x2'"):
        make().fit(X, y)


@every
def test_class_with_one_row(make):
    X, y = basic()
    y[11] = 2
    selector = make().fit(X, y)
    assert np.isfinite(selector.scores_).all()
    assert kept(selector) == {2, 4}


@members(task="multilabel")
def test_labels_with_one_row_or_none(make):
    X, Y = basic_labels()
    Y = np.column_stack([Y, np.arange(200) == 3, np.zeros(200, int)])
    selector = without_model(make()).fit(X, sparse.csr_array(Y))
    assert np.isfinite(selector.scores_).all()
    assert kept(selector) == {2, 4}


@every
def test_rows_pair_by_position(make):
    X, y = basic_frame()
    assert kept(make().fit(X, pd.Series(y, index=np.arange(200)[::-1]))) == {2, 4}


@every
@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas], ids=["pandas", "polars"])
def test_raw_table(make, convert):
    rng = np.random.default_rng(2)
    colour = rng.choice(["red", "green", "blue", None], 400)
    day = rng.permutation(400)
    flag = rng.random(400) < 0.5
    X = pd.DataFrame(
        {
            "town": pd.Categorical(rng.choice(list("abcde"), 400)),
            "colour": colour,
            "member": pd.array(rng.choice([True, False, None], 400), dtype="boolean"),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, unit="D"),
            "size": np.where(rng.random(400) < 0.2, np.nan, rng.normal(size=400)),
            "flag": np.where(flag, 1, np.nan),
        }
    )
    y = (colour == "green") * 1.2 + day / 250 + flag > 1.6
    selector = without_model(make(3)).fit(convert(X), y)
    assert selector.get_feature_names_out().tolist() == ["colour", "joined", "flag"]
    assert selector.transform(convert(X)).equals(convert(X[["colour", "joined", "flag"]]))


@members("cv")
def test_one_shot_generator_of_splits(make):
    X, y = basic()
    assert kept(make().set_params(cv=KFold(3).split(X)).fit(X, y)) == {2, 4}


@members("cv", "n_features_to_select")
def test_column_that_names_the_subject_earns_nothing(make):
    rng = np.random.default_rng(3)
    subject = np.repeat(np.arange(120), 5)
    y = rng.integers(2, size=120)[subject]
    X = rng.normal(size=(600, 4))
    X[:, 0] = rng.permutation(120)[subject]
    X[:, 2] += y * 1.2
    assert kept(without_model(make(1)).fit(X, y, groups=subject)) == {2}


@sized
def test_rare_positives(make):
    rng = np.random.default_rng(4)
    X = rng.normal(size=(4000, 10))
    total = X[:, ::2].sum(axis=1)
    assert kept(make(5).fit(X, total > np.quantile(total, 0.97))) == {0, 2, 4, 6, 8}


@sized
def test_sparse_input_stays_sparse(make):
    rng = np.random.default_rng(5)
    X = sparse.random_array((60_000, 500), density=0.002, rng=rng, format="csr")
    y = X[:, :250].sum(axis=1) > 0
    selector = make(1, n_jobs=1)
    if "time_budget" in selector.get_params():
        selector.set_params(time_budget=1)
    clone(selector).fit(X[:500, 245:255], y[:500])  # Compiling also allocates.
    assert traced_peak(lambda: selector.fit(X, y)) < 60_000 * 500 * 4


def test_same_result_in_another_process_with_other_cores():
    X, y = basic_frame()
    script = (
        "import pickle, sys; selectors, X, y = pickle.load(sys.stdin.buffer);"
        "fitted = [selector.set_params(n_jobs=1).fit(X, y) for selector in selectors];"
        "results = [(s.ranking_.tolist(), s.scores_.tolist()) for s in fitted];"
        "pickle.dump(results, sys.stdout.buffer)"
    )
    child = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps((MEMBERS, X, y)),
        env=os.environ | {"PYTHONHASHSEED": "123"},
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        check=True,
    )
    fitted = [clone(selector).set_params(n_jobs=2).fit(X, y) for selector in MEMBERS]
    here = [(s.ranking_.tolist(), s.scores_.tolist()) for s in fitted]
    for selector, ours, theirs in zip(MEMBERS, here, pickle.loads(child.stdout), strict=True):
        assert ours == theirs, selector


class Failing(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        raise ArithmeticError("the model's own words")


@members("estimator")
def test_error_of_the_model_surfaces(make):
    with pytest.raises(ArithmeticError, match="own words"):
        make(estimator=Failing()).fit(*basic())


@members("cv", "estimator")
def test_no_model_learns_from_rows_after_those_it_predicts(make):
    peeks = []

    class Watched(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            self.latest_ = max(time_of.get(value, 0) for value in np.ravel(X))
            return super().fit(X, y, sample_weight)

        def decision_function(self, X):
            peeks.append(min(time_of.get(value, 200) for value in np.ravel(X)) <= self.latest_)
            return super().decision_function(X)

    X, y = basic()
    time_of = {value: row for row, values in enumerate(X) for value in values}
    selector = make(estimator=Watched(), cv=TimeSeriesSplit(2), n_jobs=1)
    assert kept(selector.fit(X, y)) == {2, 4}
    assert peeks or "importance" in selector.get_params()  # Coefficients need no prediction.
    assert not any(peeks)


@pytest.mark.parametrize(
    "selector", [UnivariateSelector(), MRMR(), InformationSelector(), PGGFE(n_steps=1)], ids=repr
)
def test_thousands_of_classes_need_no_dense_matrix(selector):
    y = np.repeat(np.arange(4600), 5)
    X = np.random.default_rng(6).normal(size=(len(y), 4))
    X[:, 2] += y
    selector = clone(selector).set_params(n_features_to_select=1, n_jobs=1)
    selector.fit(X[:100], y[:100])  # Compiling also allocates.
    assert traced_peak(lambda: selector.fit(X, y)) < len(y) * 4600 * 2
    assert kept(selector) == {2}
