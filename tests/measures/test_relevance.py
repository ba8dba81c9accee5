"""Measures of relevance against scikit-learn, SciPy and plain formulas."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.feature_selection import chi2, f_classif, f_regression
from sklearn.metrics import mutual_info_score

from featsift.data.dataset import Dataset
from featsift.measures.chance import equivalent_chi2, equivalent_share
from featsift.measures.relevance import RELEVANCES, measure_relevance

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 6))
COUNTS = RNG.poisson(np.exp(X / 3)).clip(0, 5)
NUMBER = X[:, 0] + np.exp(X[:, 1]) + RNG.normal(size=300)
CLASSES = np.digitize(NUMBER, [0.5, 2])
LABELS = np.column_stack([NUMBER > 1, X[:, 2] > 1, RNG.random(300) < 0.3]).astype(int)
TARGETS = pytest.mark.parametrize("y", [NUMBER, CLASSES, LABELS], ids=["number", "class", "labels"])
TESTS = [name for name in RELEVANCES if name != "relieff"]


def relevance(name, X, y, weights=None):
    return measure_relevance(Dataset.build(X, y, sample_weight=weights), name, 0)


def assert_same(result, scores, p_values):
    assert result.scores == pytest.approx(scores, rel=1e-7, abs=1e-10)
    assert result.p_values(1.0) == pytest.approx(p_values, rel=1e-5)


def test_f_is_scikit_learns():
    assert_same(relevance("f", X, CLASSES), *f_classif(X, CLASSES))
    assert_same(relevance("f", X, NUMBER), *f_regression(X, NUMBER))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_f_of_a_large_table_with_gaps_and_an_offset(order, dtype):
    rng = np.random.default_rng(1)
    X = rng.integers(-50, 50, size=(5003, 67)).astype(dtype)
    y = np.digitize(X[:, 66] + rng.normal(0, 50, 5003), [-20, 20])
    if dtype == np.float64:
        X[::7, 3] = X[0, 5] = np.nan
    expected = f_classif(np.where(np.isnan(X), np.nanmean(X, axis=0), X), y)[0]
    assert relevance("f", np.array(X + 10**9, order=order), y).scores == pytest.approx(
        expected, 1e-4
    )


@pytest.mark.parametrize(
    ("name", "test"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
@pytest.mark.parametrize("columns", [X, COUNTS])
def test_correlations_are_scipys(name, test, columns):
    r, p = np.array([tuple(test(column, NUMBER)) for column in columns.T]).T
    assert_same(relevance(name, columns, NUMBER), np.abs(r), p)


def test_spearman_for_classes_is_kruskal_wallis():
    h = [stats.kruskal(*(column[c == CLASSES] for c in range(3))).statistic for column in COUNTS.T]
    assert relevance("spearman", COUNTS, CLASSES).scores ** 2 * 299 == pytest.approx(h)


def test_chi2_of_counts_is_scikit_learns():
    assert_same(relevance("chi2", COUNTS, CLASSES), *chi2(COUNTS, CLASSES))


def test_chi2_of_what_is_no_count_is_that_of_its_table():
    frame = pd.DataFrame({"sign": np.sign(X[:, 0]), "text": np.where(X[:, 1] > 1, "a", "b")})
    tests = [stats.chi2_contingency(pd.crosstab(frame[name], CLASSES)) for name in frame]
    assert_same(relevance("chi2", frame, CLASSES), *np.array([test[:2] for test in tests]).T)


def test_information_of_few_values_is_the_plain_one():
    tables = [pd.crosstab(column, CLASSES) for column in COUNTS.T]
    p = [stats.chi2_contingency(table, lambda_="log-likelihood").pvalue for table in tables]
    scores = [mutual_info_score(column, CLASSES) for column in COUNTS.T]
    assert_same(relevance("mutual_info", COUNTS, CLASSES), scores, p)
    assert_same(relevance("mutual_info", COUNTS * 0.37 - 1, CLASSES), scores, p)


def test_information_of_continuous_columns_is_that_of_their_quantiles():
    gappy = X.copy()
    gappy[:100, 1] = np.nan
    y = pd.qcut(NUMBER, 4, labels=False)
    expected = [mutual_info_score(pd.qcut(column, 4).codes, y) for column in gappy.T]
    assert relevance("mutual_info", gappy, NUMBER).scores == pytest.approx(expected)


@pytest.mark.parametrize("name", [*TESTS, f_classif])
def test_labels_are_averaged_and_the_constant_ones_ignored(name):
    each = [relevance(name, COUNTS, label) for label in LABELS.T]
    assert_same(
        relevance(name, COUNTS, np.column_stack([LABELS, np.zeros(300), np.ones(300)])),
        np.mean([result.scores for result in each], axis=0),
        np.minimum(1, 3 * np.min([result.p_values(1.0) for result in each], axis=0)),
    )


@TARGETS
@pytest.mark.parametrize("name", RELEVANCES)
def test_sparse_equals_dense(name, y):
    dense = np.where(np.random.default_rng(1).random(X.shape) < [0, 0.2, 0.5, 0.7, 0.9, 0.97], 0, X)
    dense[::11, 2], dense[:, 3] = np.nan, np.abs(dense[:, 3])
    expected = relevance(name, dense, y).scores
    assert relevance(name, sparse.csr_array(dense), y).scores == pytest.approx(expected, 1e-4, 1e-7)


@TARGETS
@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize("is_sparse", [False, True])
def test_weights_are_frequencies(name, y, is_sparse):
    rng = np.random.default_rng(2)
    weights = rng.integers(4, size=300)
    rows = np.repeat(np.arange(300), weights)
    table = pd.DataFrame(np.column_stack([X[:, :2], COUNTS[:, :2]]))
    table.iloc[::13, 1] = np.nan
    table = table if is_sparse else table.assign(town=rng.integers(30, size=300).astype(str))
    wrap = sparse.csr_array if is_sparse else pd.DataFrame
    repeated = relevance(name, wrap(table.iloc[rows]), y[rows])
    assert_same(relevance(name, wrap(table), y, weights), repeated.scores, repeated.p_values(1.0))


def test_the_scale_of_fractional_weights_does_not_matter():
    weights = np.full(300, 1 / 300)
    assert_same(relevance("f", X, CLASSES, weights), *f_classif(X, CLASSES))


def test_category_has_the_p_value_of_its_anova_and_the_f_of_that_p_value():
    frame = pd.DataFrame({"a": COUNTS[:, 0].astype(str), "b": COUNTS[:, 3].astype(str)})
    p = [stats.f_oneway(*pd.Series(NUMBER).groupby(frame[c]).agg(list)).pvalue for c in frame]
    assert_same(relevance("f", frame, NUMBER), stats.f.isf(p, 1, 298), p)


@TARGETS
@pytest.mark.parametrize("name", TESTS)
def test_two_levels_score_like_zero_and_one(name, y):
    flag = X[:, [1]] > 0.3
    expected = relevance(name, flag - 0.5, y).scores
    assert relevance(name, np.where(flag, "yes", "no"), y).scores == pytest.approx(expected)


@TARGETS
@pytest.mark.parametrize("name", TESTS)
def test_many_levels_earn_nothing(name, y):
    rng = np.random.default_rng(3)
    noise = relevance(name, rng.normal(size=(300, 100)), y).scores
    levels = relevance(name, rng.integers(40, size=(300, 100)).astype(str), y).scores
    assert levels.mean() < 2.5 * noise.mean()
    assert levels.max() < relevance(name, X, y).scores.max() / 2


@pytest.mark.parametrize(("freedom", "new"), [(24, 1), (4, 1), (600, 20)])
def test_equivalent_share_goes_on_smoothly_where_the_tail_underflows(freedom, new):
    shares = np.linspace(0.1, 0.9, 400)
    result = equivalent_share(shares, freedom, 4000, new, 4000)
    slopes = np.diff(result[100:])
    assert np.abs(np.diff(slopes) / slopes[1:]).max() < 0.02
    assert (np.diff(result) > 0).all()
    assert (result < shares).all()


def test_equivalent_chi2_is_near_the_exact_one_in_the_tail():
    statistics = np.array([50.0, 100, 400])
    exact = stats.chi2.isf(stats.chi2.sf(statistics, 20), 2)
    assert equivalent_chi2(statistics, 20, 2) == pytest.approx(exact, abs=2.5)


def plain_relief(differences, y, k=10):
    """Robnik-Sikonja and Kononenko's algorithms, row by row, from all differences of columns."""
    n, distances = len(y), differences.sum(axis=2) + np.diag(np.full(len(y), np.inf))
    if y.ndim == 1 and y.dtype.kind == "i":
        priors, scores = np.bincount(y) / n, 0
        for row in range(n):
            for c, prior in enumerate(priors):
                near = [j for j in np.argsort(distances[row]) if y[j] == c and j != row][:k]
                factor = -1 if c == y[row] else prior / (1 - priors[y[row]])
                scores += factor * differences[row, near].mean(axis=0) / n
        return scores
    rows, near = np.repeat(np.arange(n), k), np.argsort(distances)[:, :k].ravel()
    apart = np.abs(y[rows] - y[near]).reshape(n * k, -1).mean(axis=1) / np.ptp(y)
    steps = differences[rows, near]
    return apart @ steps / apart.sum() - (1 - apart) @ steps / (1 - apart).sum()


@TARGETS
def test_relieff_is_the_plain_algorithm(y):
    numbers, town = X[:90, :4], COUNTS[:90, 0]
    frame = pd.DataFrame(numbers)
    frame.insert(0, "town", town.astype(str))
    steps = np.abs(numbers[:, None] - numbers) / np.ptp(numbers, axis=0)
    expected = plain_relief(np.dstack([town[:, None] != town, steps]), y[:90])
    assert relevance("relieff", frame, y[:90]).scores == pytest.approx(expected, abs=1e-6)


def test_relieff_sees_an_interaction_in_the_rows_that_count():
    counts = np.arange(300) < 200
    y = np.where(counts, X[:, 1] * X[:, 4] > 0, X[:, 0] > 0)
    scores = relevance("relieff", X, y, np.where(counts, 1, 0.001)).scores
    assert set(np.argsort(-scores)[:2]) == {1, 4}


@pytest.mark.parametrize("name", RELEVANCES)
def test_thousands_of_classes_take_little_memory(name):
    rng = np.random.default_rng(4)
    y = np.arange(9200) % 4600
    X = rng.normal(size=(9200, 3))
    X[:, 1] = rng.normal(size=4600)[y] + X[:, 1] / 10
    rows = slice(None) if name != "relieff" else y < 1000
    relevance(name, X[:50], y[:50] % 2)
    tracemalloc.start()
    try:
        scores = relevance(name, X[rows], y[rows].astype(str)).scores
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert scores.argmax() == 1
    assert peak < 40e6


def test_function_with_a_wrong_answer_is_named():
    with pytest.raises(ValueError, match="relevance must return one score for each of the 6"):
        relevance(lambda X, y: [1, 2], X, CLASSES)
