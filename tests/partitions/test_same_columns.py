"""Dask input gives what the collected table gives."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsift as fs
from featsift.data.dataset import Dataset
from featsift.data.lazy import wrap_any
from featsift.models.splits import make_folds
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters import greedy
from featsift.selectors.pggfe import sample
from featsift.selectors.pggfe.graph import build_graph
from featsift.subsets.fast import fold_products
from tests.partitions.support import (
    N_ROWS,
    assert_as_in_memory,
    assert_same_fit,
    cut,
    numbers,
    raw_frame,
    targets,
)

WEIGHTS = np.random.default_rng(3).exponential(size=N_ROWS) * (np.arange(N_ROWS) % 400 > 99)
FILTERS = {
    "chi2": fs.UnivariateSelector(relevance="chi2"),
    "relieff": fs.UnivariateSelector(relevance="relieff"),
    "mrmr": fs.MRMR(),
    "mrmr-information": fs.MRMR(relevance="mutual_info", redundancy="mutual_info"),
    "two-stage": fs.TwoStageFilter(relevance="pearson", n_features_to_select=5),
    "jmi": fs.InformationSelector(keep=["f"]),
    "cmim": fs.InformationSelector(criterion="cmim", feature_groups=[["a", "town"]]),
}
CASES = [("regression", False), ("classification", True), ("multilabel", False)]


@pytest.mark.parametrize(("task", "weighted"), CASES)
@pytest.mark.parametrize("name", FILTERS)
def test_filters_on_a_raw_frame(name, task, weighted):
    X, y = raw_frame()
    per_row = {"sample_weight": WEIGHTS} if weighted else {}
    actual, expected = assert_as_in_memory(FILTERS[name], X, targets(y)[task], **per_row)
    pd.testing.assert_frame_equal(actual.summary(), expected.summary(), rtol=1e-6, atol=1e-9)
    reasons = dict(zip(X, actual.summary()["reason"], strict=True))
    assert (reasons["copy"], reasons["same"]) == ("copy of a", "constant")
    assert all(reasons[column].startswith("identifier") for column in ("user_id", "code"))


def test_picks_that_no_earlier_pass_foresaw(monkeypatch):
    monkeypatch.setattr(greedy, "_PAIRS_PER_PASS", 1)
    monkeypatch.setattr(greedy, "_PICKS_PER_PASS", 2)
    assert_as_in_memory(fs.MRMR(n_features_to_select=9), *numbers())


def test_an_array_cut_by_columns_too_and_one_of_unknown_length():
    X, y = numbers()
    expected = fs.MRMR().fit(X, y)
    assert_same_fit(fs.MRMR().fit(da.from_array(X, chunks=(200, 5)), y), expected)
    padded = da.from_array(np.vstack([X, np.full_like(X, 99)]), chunks=(400, -1))
    assert_same_fit(fs.MRMR().fit(padded[padded[:, 0] < 99], y), expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_bins_are_those_of_the_sorted_column(weighted, monkeypatch):
    monkeypatch.setattr("featsift.data.quantiles._MAX_PIECES", 8)  # Takes several passes.
    rng, n = np.random.default_rng(0), 6000
    normal = rng.normal(size=n)
    columns = [
        np.sort(normal),
        normal.round(1),
        np.exp(20 * normal),
        np.where(rng.random(n) < 0.999, 0, normal),
        np.where(rng.random(n) < 0.3, np.nan, 1e9 + normal),
        10.0 ** rng.integers(16, size=n),
        10.0 ** rng.integers(17, size=n),
        rng.zipf(2, size=n),
        np.full(n, np.nan),
    ]
    X, weights = np.column_stack(columns), rng.integers(3, size=n) if weighted else None
    whole = Dataset.build(X, normal, sample_weight=weights).binned
    parts = Dataset.build(wrap_any(cut(X, (1000, 3000, 2000))), normal, sample_weight=weights)
    assert_array_equal(parts.coding.apply(X).codes.entries, whole.codes.entries)


@pytest.mark.parametrize(
    "selector",
    [
        fs.SequentialSelector(LinearRegression()),
        fs.SequentialSelector(Ridge(50), strategy="floating_backward", cv=TimeSeriesSplit(3)),
        fs.GeneticSelector(
            make_pipeline(StandardScaler(), Ridge(50)),
            cv=ShuffleSplit(3, random_state=0),
            scoring="neg_mean_squared_error",
            max_evaluations=300,
        ),
    ],
    ids=["forward", "backward", "genetic"],
)
def test_least_squares_searches(selector):
    actual, expected = assert_as_in_memory(selector, *numbers(), sample_weight=WEIGHTS + 0.1)
    assert actual.n_refitted_ == 0
    assert actual.search_score_ == pytest.approx(expected.search_score_, rel=1e-10)


def test_a_grouped_search_on_a_table_too_wide_for_all_pairs(monkeypatch):
    monkeypatch.setattr(fold_products, "MAX_CELLS", 100)
    selector = fs.SequentialSelector(Ridge(), n_features_to_select=4)
    assert_as_in_memory(selector, *numbers(), groups=np.arange(N_ROWS) // 70)


@pytest.fixture
def _small_sample(monkeypatch):
    monkeypatch.setattr(sample, "_MIN_ROWS", 300)
    monkeypatch.setattr(sample, "_MAX_ROWS", 300)


@pytest.mark.usefixtures("_small_sample")
@pytest.mark.parametrize(("task", "size"), [("multilabel", "auto"), ("classification", 5)])
def test_pggfe(task, size):
    X, y = raw_frame()
    selector = fs.PGGFE(n_features_to_select=size, n_steps=2, n_generations=2, cv=2)
    assert_as_in_memory(selector, X, targets(y)[task])


@pytest.mark.usefixtures("_small_sample")
def test_pggfe_edges_come_from_all_rows_unless_rows_are_held_out():
    (X, y), rng = numbers(n_columns=8), np.random.default_rng(0)
    Y = targets(y)["multilabel"]
    data = Dataset.build(wrap_any(cut(X)), cut(Y))
    candidates = Candidates(np.arange(8), np.zeros(8, bool), None)
    drawn, folds = sample.take_sample(data, candidates, make_folds(5, data, 0), rng)
    squared = np.corrcoef(np.column_stack([X, Y, ~Y.any(axis=1)]).T) ** 2 - np.eye(13)

    graph = build_graph(drawn, np.arange(300), rng)
    assert_allclose(graph.feature_label.toarray(), squared[:8, 8:], atol=1e-6)
    assert_allclose(graph.feature_feature.toarray(), squared[:8, :8], atol=1e-6)
    later = build_graph(drawn.keep_units(np.arange(8) > 2), np.arange(300), rng)
    assert_allclose(later.feature_feature.toarray(), squared[3:8, 3:8], atol=1e-6)

    train = folds[0][0]
    own = np.corrcoef(drawn.points[train].T) ** 2 - np.eye(8)
    assert_allclose(build_graph(drawn, train, rng).feature_feature.toarray(), own, atol=1e-4)
