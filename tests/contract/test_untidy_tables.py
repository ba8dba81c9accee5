"""Ordinary tables whose order, scale or codes must not sway a selection or its score."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from featsift import MRMR, ImportanceSelector, TunedSelector, UnivariateSelector, assess, compare
from featsift.data.table import Table
from tests.support import NAMES, basic, signal


def sorted_by_target():
    X, y = basic()
    order = np.argsort(y, kind="stable")
    return pd.DataFrame(X[order], columns=NAMES), y[order]


def test_a_row_number_is_not_among_all_columns_unless_it_was_picked():
    X, y = sorted_by_target()
    noise, two = X.drop(columns=["x2", "x4"]), MRMR(n_features_to_select=2)
    numbered, plain = noise.assign(Id=range(200)), assess(two, noise, y, cv=2, curve=False)
    found = assess(two, numbered, y, cv=2, curve=False)
    assert (found.outcome, found.score_all) == ("no_signal", plain.score_all)
    table = compare([two], numbered, y, cv=2).set_index("selector")
    assert table["score"]["all columns"] == pytest.approx(plain.score_all)
    assert assess(SelectKBest(k=1), numbered, y, cv=2, curve=False).score_all > -0.2


def test_category_codes_do_not_carry_the_order_of_the_rows():
    X, y = sorted_by_target()
    X["town"] = [f"town {code}" for code in np.random.default_rng(1).integers(400, size=200)]
    selector = UnivariateSelector(relevance=f_classif, n_features_to_select=2).fit(X, y)
    assert selector.selected_.tolist() == [2, 4]
    assert assess(SelectKBest(k=2), X, y, cv=2, curve=False).frequencies[-1] == 0


@pytest.mark.parametrize("importance", ["auto", "permutation"])
def test_importance_stops_a_model_early_on_later_rows(importance):
    X, y = basic()
    leads = []

    class Watched(LGBMClassifier):
        def fit(self, X, y, eval_X=None, eval_y=None, eval_sample_weight=None):
            leads.append(eval_X[0][:, 0].min() - X[:, 0].max())
            return LGBMClassifier.fit(self.set_params(early_stopping_round=None), X, y)

    X[:, 0] = np.arange(200)
    model = Watched(n_estimators=10, min_child_samples=5, early_stopping_round=3, verbose=-1)
    selector = ImportanceSelector(
        model, importance=importance, cv=TimeSeriesSplit(2), n_features_to_select=2
    )
    assert selector.fit(X, y).selected_.tolist() == [2, 4]
    assert set(leads) == {1}


def test_tuning_keeps_the_names_of_a_sparse_file():
    X, y = basic()
    table = Table.wrap(sparse.csr_array(X), list("abcdefg"))
    inner = ImportanceSelector(n_features_to_select=3, keep=["a"])
    tuned = TunedSelector(inner, {"n_estimators": [10]}, cv=2).fit(table, y)
    assert tuned.selected_.tolist() == [0, 2, 4]


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e20, 0), (1e-20, 0)])
def test_the_default_model_takes_a_target_in_any_unit(scale, offset):
    X, _ = basic()
    two = ImportanceSelector(n_features_to_select=2)
    plain = assess(two, X, signal(X), cv=2, curve=False)
    found = assess(two, X, scale * signal(X) + offset, cv=2, curve=False)
    assert found.frequencies == [0, 0, 1, 0, 1, 0, 0]
    assert found.score == pytest.approx(plain.score, abs=1e-3)


def test_the_scale_of_fractional_weights_does_not_matter_to_the_default_model():
    X, y = basic()
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 200)
    usual, tiny = (ImportanceSelector().fit(X, y, w).scores_ for w in (weights, weights / 2**20))
    assert usual.argmax() == 2
    np.testing.assert_allclose(tiny, usual)


@pytest.mark.parametrize(
    ("model", "classes"), [(None, [0.5, 1.5]), ("xgboost", ["no", "yes"]), ("xgboost", [1, 2])]
)
def test_a_model_takes_classes_under_any_names(model, classes):
    X, y = basic()
    if model:
        model = pytest.importorskip(model).XGBClassifier(early_stopping_rounds=2, n_jobs=1)
    inner = ImportanceSelector(model, n_features_to_select=2)
    plain, named = (
        TunedSelector(inner, {"n_estimators": [10]}, cv=2).fit(X, target)
        for target in (y, np.array(classes)[y])
    )
    assert (named.selected_.tolist(), named.best_score_) == ([2, 4], plain.best_score_)
    assert named.predict(X).tolist() == [classes[code] for code in plain.predict(X)]


def test_a_splitter_that_ignores_the_groups_is_named():
    groups, one = np.arange(200) % 20, ImportanceSelector({"n_estimators": 2})
    for cv in (GroupKFold(2), TimeSeriesSplit(2)):
        one.set_params(cv=cv).fit(*basic(), groups=groups)
    with pytest.warns(UserWarning, match="cv=KFold puts rows of one group on both sides"):
        one.set_params(cv=KFold(2)).fit(*basic(), groups=groups)
