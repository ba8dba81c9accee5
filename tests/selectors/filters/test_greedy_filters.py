"""mRMR and the information criteria against eager references written from the formulas."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.feature_selection import f_classif, f_regression

from featsift import (
    MRMR,
    ImportanceSelector,
    InformationSelector,
    MRMRImportance,
    TwoStageFilter,
    UnivariateSelector,
)
from featsift.measures.pair_correlation import PairCorrelation
from tests.support import data_file


def eager(relevance, score, k, first=()):
    picks = list(first) or [int(np.argmax(np.round(relevance, 9)))]
    while len(picks) < k:
        scores = [-np.inf if j in picks else score(j, picks) for j in range(len(relevance))]
        picks.append(int(np.argmax(np.round(scores, 9))))
    return picks


def entropy(*columns):
    shares = np.unique(np.ravel_multi_index(columns, [20] * len(columns)), return_counts=True)[1]
    shares = shares / shares.sum()
    return -(shares * np.log(shares)).sum()


def information(columns, y):
    """With labels, the mean over them."""
    labels = y.reshape(len(y), -1).T
    return np.mean([entropy(*columns) + entropy(y) - entropy(*columns, y) for y in labels])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    n_columns=st.integers(3, 60),
    share=st.floats(0.1, 1),
    aggregation=st.sampled_from(["mean", "max"]),
    combine=st.sampled_from(["quotient", "difference"]),
    weight=st.sampled_from([0, 0.3, 1, 2.5]),
    keep=st.sampled_from([[], [2]]),
)
def test_lazy_mrmr_picks_what_an_eager_one_picks(
    seed, n_columns, share, aggregation, combine, weight, keep
):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(80, 4))
    X = factors @ (rng.normal(size=(4, n_columns)) * rng.random(n_columns)) + rng.normal(
        size=(80, n_columns)
    )
    y, k = factors.sum(axis=1), max(1, int(share * n_columns))
    f, r, pool = f_regression(X, y)[0], np.abs(np.corrcoef(X.T)), getattr(np, aggregation)

    def score(j, picks):
        if combine == "quotient":
            return f[j] / pool(np.maximum(r[j, picks], 0.001)) ** weight
        return f[j] / f.max() - weight * pool(r[j, picks])

    options = {"aggregation": aggregation, "combine": combine, "redundancy_weight": weight}
    selector = MRMR(n_features_to_select=k, keep=keep, n_jobs=1, **options).fit(X, y)
    assert selector.selected_.tolist() == eager(f, score, k, keep)


def test_default_picks_what_mrmr_selection_picks():
    """The picks are those of mrmr_selection 0.2.8: `mrmr_classif(X, y, 12)`."""
    X = pd.read_csv(data_file("tabular/sonar.csv"))
    y = X.pop("Class")
    expected = [10, 46, 35, 3, 11, 48, 8, 44, 51, 12, 9, 47]
    assert MRMR(n_features_to_select=12).fit(X, y).selected_.tolist() == expected


def test_most_pairs_are_never_measured(monkeypatch):
    X, y = make_classification(300, 3000, n_informative=20, random_state=0)
    counts, measure = [], PairCorrelation.__call__

    def counting(self, left, right):
        counts.append(len(left))
        return measure(self, left, right)

    monkeypatch.setattr(PairCorrelation, "__call__", counting)
    MRMR(n_features_to_select=40).fit(X, y)
    assert sum(counts) < 3000 * 40 / 2


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([60, 1500]),
    n_labels=st.sampled_from([0, 0, 3]),
    wrap=st.sampled_from([np.asarray, sparse.csr_array]),
)
@pytest.mark.parametrize("criterion", ["jmi", "jmim", "cmim", "mrmr"])
def test_information_criteria_follow_their_formulas(criterion, seed, n_rows, n_labels, wrap):
    rng = np.random.default_rng(seed)
    X = rng.integers(rng.integers(2, 6, size=12), size=(n_rows, 12))
    X[:, 5] = np.where(rng.random(n_rows) < 0.7, X[:, 0], X[:, 5])
    total = X[:, 0] + (X[:, 1] ^ X[:, 2]) + rng.integers(2, size=n_rows)
    y = (total[:, None] + X[:, 3:6] > 3).astype(int) if n_labels else total // 2
    alone = np.array([information([column], y) for column in X.T])

    def score(j, picks):
        if criterion == "mrmr":
            return alone[j] - np.mean([information([X[:, j]], X[:, s]) for s in picks])
        joint = np.array([information([X[:, j], X[:, s]], y) for s in picks])
        return {
            "jmi": joint.sum(),
            "jmim": joint.min(),
            "cmim": min(alone[j], *(joint - alone[picks])),
        }[criterion]

    selector = InformationSelector(criterion=criterion)
    if criterion == "mrmr":
        selector = MRMR(relevance="mutual_info", redundancy="mutual_info", combine="difference")
    selector.set_params(n_features_to_select=5, n_jobs=1).fit(wrap(X), y)
    assert selector.selected_.tolist() == eager(alone, score, 5)
    assert selector.scores_ == pytest.approx(alone, abs=1e-9)


@pytest.mark.parametrize("criterion", ["jmi", "jmim", "cmim"])
def test_text_with_many_levels_adds_no_information(criterion):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 3)))
    y = X.sum(axis=1) + rng.normal(size=600) > 0
    X = X.assign(
        town=rng.integers(60, size=600).astype(str), street=rng.integers(200, size=600).astype(str)
    )
    selector = InformationSelector(criterion=criterion, n_features_to_select=3).fit(X, y)
    assert set(selector.selected_) == {0, 1, 2}


def houses():
    rng = np.random.default_rng(0)
    width, length = rng.uniform(10, 30, (2, 1000))
    age, dishwasher = rng.uniform(0, 30, 1000), rng.random(1000) < 0.5
    X = pd.DataFrame({"width": width, "length": length, "area": width * length, "age": age})
    price = 500 * X["area"] - 3000 * age + 30_000 * dishwasher + rng.normal(0, 20_000, 1000)
    return X.assign(dishwasher=dishwasher, colour=rng.choice(["red", "grey"], 1000)), price


@pytest.mark.parametrize(
    "selector", [MRMR(), MRMR(aggregation="max"), TwoStageFilter(), MRMRImportance()]
)
def test_area_stands_in_for_width_and_length(selector):
    X, price = houses()
    assert set(UnivariateSelector(n_features_to_select=3).fit(X, price).selected_) == {0, 1, 2}
    selector.set_params(n_features_to_select=3).fit(X, price)
    assert X.columns[selector.selected_].tolist() == ["area", "age", "dishwasher"]
    summary = selector.summary().set_index("name")
    assert summary["stand_in"].dropna().to_dict() == {"width": "area", "length": "area"}
    assert summary.loc["width", "reason"] == "area stands in for it"


def test_summary_gives_each_picks_relevance_and_redundancy():
    X, y = make_classification(200, 12, n_informative=4, n_redundant=4, random_state=1)
    selector = MRMR(n_features_to_select=4).fit(X, y)
    summary, picks = selector.summary(), selector.selected_.tolist()
    r = np.maximum(np.abs(np.corrcoef(X.T)), 0.001)
    earlier = [picks[: picks.index(j)] if j in picks else picks for j in range(12)]
    expected = [r[j, others].mean() if others else 0 for j, others in enumerate(earlier)]
    assert summary["redundancy"].to_numpy() == pytest.approx(expected)
    assert summary["relevance"].to_numpy() == pytest.approx(f_classif(X, y)[0])


def test_every_column_of_a_kept_group_counts_as_picked():
    X, price = houses()
    selector = MRMR(n_features_to_select=2, keep="colour", feature_groups=[["colour", "area"]])
    assert selector.fit(X, price).get_feature_names_out().tolist() == ["area", "age", "colour"]


@pytest.mark.parametrize(
    "read", [pd.read_csv, lambda path: pl.read_csv(path, infer_schema_length=None)]
)
@pytest.mark.parametrize(
    "kind",
    [
        MRMR,
        MRMRImportance,
        TwoStageFilter,
        InformationSelector,
        UnivariateSelector,
        ImportanceSelector,
    ],
)
def test_house_prices_as_read(read, kind):
    table = read(data_file("tabular/house_prices.csv"))
    X, y = table[list(table.columns[:-1])], table["SalePrice"]
    result = kind(n_features_to_select=15, n_jobs=1).fit_transform(X, y)
    assert result.shape == (1460, 15)
    assert result.equals(X[list(result.columns)])
    assert {"OverallQual", "GrLivArea"} <= set(result.columns)
    assert not {"Id", "Utilities"} & set(result.columns)


@pytest.mark.parametrize(
    ("selector", "name"),
    [
        (MRMR(relevance="anova"), "relevance"),
        (MRMR(redundancy="kendall"), "redundancy"),
        (MRMR(aggregation="sum"), "aggregation"),
        (MRMR(combine="ratio"), "combine"),
        (MRMR(redundancy_weight=-1), "redundancy_weight"),
        (MRMRImportance(combine="ratio"), "combine"),
        (MRMRImportance(importance="weight"), "importance"),
        (ImportanceSelector(model_aggregation="sum"), "model_aggregation"),
        (ImportanceSelector([]), "estimator"),
        (TwoStageFilter(pool_factor=0.5), "pool_factor"),
        (InformationSelector(criterion="mim"), "criterion"),
        (UnivariateSelector(fdr=2), "fdr"),
        (UnivariateSelector(fdr=0.1, n_features_to_select=2), "fdr"),
        (UnivariateSelector(fdr=0.1, relevance="relieff"), "fdr needs p-values"),
    ],
)
def test_bad_parameter_is_named(selector, name):
    with pytest.raises(ValueError, match=f"^{name}"):
        selector.fit(*houses())
