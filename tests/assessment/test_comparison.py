"""`compare` and its ranks, against scikit-learn, SciPy and counting."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from featsift import MRMR, compare
from featsift.assessment.ranks import holm, standings

SELECTORS = {f"best {k}": SelectKBest(f_regression, k=k) for k in (1, 2, 3)}
OPTIONS = {"estimator": Ridge(), "n_jobs": 1}


def table(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 25))
    return X, X[:, :3].sum(axis=1) + 0.7 * rng.normal(size=100)


def validated(name, X, y, **options):
    model = make_pipeline(SELECTORS.get(name), Ridge())
    return cross_val_score(model, X, y, **{"cv": KFold(5, shuffle=True, random_state=0)} | options)


def test_wilcoxon_by_counting_signs():
    scores = np.random.default_rng(0).normal(size=(8, 3)) + np.array([0, 1, 2])
    found = standings(scores, reference=0)
    assert found.mean_ranks == pytest.approx((-scores).argsort().argsort().mean(axis=0) + 1)
    for method in (1, 2):
        leads = scores[:, method] - scores[:, 0]
        ranks = np.abs(leads).argsort().argsort() + 1
        sums = np.array(list(product([-1, 1], repeat=8))) @ ranks
        assert found.p_values[method] == np.mean(np.abs(sums) >= abs(np.sign(leads) @ ranks))
        assert (found.wins[method], found.losses[method]) == ((leads > 0).sum(), (leads < 0).sum())
    assert (found.n_tests, found.p_values[0], found.p_holm[0]) == (2, 1, 1)
    assert (standings(scores).reference, standings(scores).n_tests) == (2, 3)


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6]), 4) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_rounding_is_a_tie_and_gaps_are_refused():
    found = standings([[0.1 + 0.2, 0.3]] * 6)
    assert (found.mean_ranks.tolist(), found.p_values.tolist()) == ([1.5, 1.5], [1, 1])
    with pytest.raises(ValueError, match="finite"):
        standings([[1, np.nan]])


def test_one_data_set():
    X, y = table(0)
    found = compare(SELECTORS, pd.DataFrame(X), y, reference="best 1", **OPTIONS)
    assert found["selector"].tolist() == ["best 3", "all columns", "best 2", "best 1"]
    assert found["n_features"].tolist() == [3, 25, 2, 1]
    scores = np.array([validated(name, X, y) for name in found["selector"]])
    assert found["score"].tolist() == pytest.approx(scores.mean(axis=1))
    assert found["mean_rank"].tolist() == stats.rankdata(-scores, axis=0).mean(axis=1).tolist()
    leads = scores[:3] - scores[3]
    errors = np.sqrt((1 / 5 + 1 / 4) * leads.var(axis=1, ddof=1))
    assert found["low"][:3].tolist() == pytest.approx(
        leads.mean(axis=1) - stats.t.ppf(0.975, 4) * errors
    )
    p_values = 2 * stats.t.sf(np.abs(leads.mean(axis=1)) / errors, 4)
    assert found["p_value"].tolist() == pytest.approx([*holm(p_values, 3), 1])
    assert (found["seconds"] > 0).tolist() == [True, False, True, True]
    assert 0.8 < found["stability"][0] <= 1
    assert np.isnan(found["stability"][1])


def test_several_data_sets_are_the_units_of_the_test():
    sets = {f"set{seed}": table(seed) for seed in range(6)}
    found = compare(SELECTORS, sets, cv=KFold(3), **OPTIONS)
    assert isinstance(found, pl.DataFrame)
    assert found["selector"][0] == "best 3"
    worst = found.row(-1, named=True)
    assert (worst["selector"], worst["mean_rank"], worst["losses"]) == ("best 1", 4, 6)
    assert (worst["p_wilcoxon"], worst["p_value"]) == (2 / 2**6, 6 * 2 / 2**6)
    assert worst["score_set4"] == pytest.approx(validated("best 1", *table(4), cv=KFold(3)).mean())


def test_per_fold_with_settings_of_one_set_and_a_checkpoint(tmp_path, monkeypatch):
    (X, y), groups = table(0), np.arange(100) % 9
    grouped = {"X": X, "y": y, "groups": groups, "cv": GroupKFold(3), "n_repeats": 1}
    sets = {"plain": table(1), "grouped": grouped}
    options = {"cv": 2, "n_repeats": 2, "per_fold": True, "checkpoint": tmp_path / "run", **OPTIONS}
    found = compare(SELECTORS, sets, **options)
    assert len(found) == 4 * (4 + 3)
    expected = validated("best 2", X, y, cv=GroupKFold(3), groups=groups)
    scores = found.filter(data_set="grouped", selector="best 2")["score"]
    assert scores.to_list() == pytest.approx(expected)
    monkeypatch.setattr(Ridge, "fit", None)
    assert compare(SELECTORS, sets, **options).equals(found)


def test_a_list_is_named_by_class_and_shares_its_model():
    selectors = [RFE(Ridge(), n_features_to_select=3, step=8), MRMR(), MRMR(n_features_to_select=1)]
    found = compare(selectors, *table(0), n_jobs=1)
    scores = dict(found.select("selector", "score").rows())
    assert set(scores) == {"RFE", "MRMR 1", "MRMR 2", "all columns"}
    assert scores["all columns"] == pytest.approx(validated(None, *table(0)).mean())


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((MRMR(), *table(0)), {}, "a dict or a list"),
        (([], *table(0)), {}, "at least one"),
        ((SELECTORS, *table(0)), {"reference": "best"}, "reference must be one of"),
        ((SELECTORS, {"a": table(0)}, [1]), {}, "its own y"),
        ((SELECTORS, {"a": table(0)[0]}), {}, "data set 'a' must be"),
        ((SELECTORS, {"a": {"X": 1, "y": 2, "group": 3}}), {}, "not 'group'"),
        ((SELECTORS, {"a": table(0), "b": (table(0)[0], [1, 2])}), {}, "data set 'b'"),
    ],
)
def test_bad_arguments_are_named(arguments, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(*arguments, **options)
