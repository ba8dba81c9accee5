"""Measures of pairs of columns against pandas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

from featsift.data.dataset import Dataset
from featsift.measures.redundancy import REDUNDANCIES, redundancy_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(2500, 7)) + RNG.normal(size=(2500, 1)) * np.linspace(-1, 1, 7)
LEVELS = np.digitize(X, [-1, 0.2, 1.5]) - 1


def matrix(name, X, weights=None):
    data = Dataset.build(X, np.arange(X.shape[0]) % 2, sample_weight=weights)
    left, right = np.indices((data.n_columns,) * 2).reshape(2, -1)
    return redundancy_of(data, name)(left, right).reshape(data.n_columns, -1)


@pytest.mark.parametrize("name", ["pearson", "spearman"])
@pytest.mark.parametrize("values", [X, LEVELS], ids=["continuous", "tied"])
@pytest.mark.parametrize("wrap", [np.asarray, np.asfortranarray, sparse.csr_array])
def test_correlation(name, values, wrap):
    expected = pd.DataFrame(values).corr(name).abs().to_numpy()
    assert matrix(name, wrap(values)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_gaps_count_as_the_mean_and_offsets_cost_nothing(wrap):
    values = np.where(np.linspace(-9, 2, 7) < X, X, 0)
    values[::5, 1] = values[::3, 6] = np.nan
    frame = pd.DataFrame(values)
    expected = frame.fillna(frame.mean()).corr().abs().to_numpy()
    values[:, :2] += 1e9
    assert matrix("pearson", wrap(values)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_rows", [60, 2500])  # Counted by bytes, and by bits.
def test_information(wrap, n_rows):
    levels = LEVELS[:n_rows]
    expected = [[mutual_info_score(a, b) for a in levels.T] for b in levels.T]
    assert matrix("mutual_info", wrap(levels)) == pytest.approx(np.array(expected), abs=1e-9)


def r_of(p, n):
    f = stats.t.isf(p / 2, n - 2) ** 2
    return np.sqrt(f / (f + n - 2))


def test_categories_count_as_the_correlation_that_is_as_unlikely():
    frame = pd.DataFrame(
        {"a": LEVELS[:, 1].astype(str), "x": X[:, 2], "b": LEVELS[:, 4].astype(str)}
    )
    result = matrix("pearson", frame)
    anova = stats.f_oneway(*frame.groupby("a")["x"].agg(list)).pvalue
    table = stats.chi2_contingency(pd.crosstab(frame["a"], frame["b"])).pvalue
    assert result[0, 1] == pytest.approx(r_of(anova, 2500))
    assert result[0, 2] == pytest.approx(r_of(table, 2500), rel=0.01)
    assert result == pytest.approx(result.T)
    assert np.diag(result) == pytest.approx(1)


@pytest.mark.parametrize("name", REDUNDANCIES)
def test_weights_are_frequencies(name):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(X[:300, :3]).assign(
        few=LEVELS[:300, 0].astype(str), many=rng.integers(30, size=300).astype(str)
    )
    weights = rng.integers(3, size=300)
    expected = matrix(name, frame.iloc[np.repeat(np.arange(300), weights)])
    assert matrix(name, frame, weights) == pytest.approx(expected, abs=1e-7)


def test_function_of_two_columns():
    expected = pd.DataFrame(X[:50]).corr("kendall").abs().to_numpy()
    assert matrix(stats.kendalltau, sparse.csr_array(X[:50])) == pytest.approx(expected)
