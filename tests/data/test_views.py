"""The binned and ranked views, and the bulk paths of encoding."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats

from featsift.data.dataset import Dataset


def build(X, weights=None):
    return Dataset.build(X, np.arange(X.shape[0]) % 2, sample_weight=weights)


def codes_of(column):
    bins = build(column[:, None]).binned
    assert bins.codes.entries.max() < bins.n_levels[0]
    return pd.factorize(bins.codes.entries)[0].tolist()


@pytest.mark.parametrize("step", [1, 0.25, 1000, -3])
@pytest.mark.parametrize("offset", [0, -7, 10**12])
def test_few_values_each_get_a_bin(step, offset):
    levels = np.random.default_rng(0).geometric(0.3, 500).clip(max=16)
    assert codes_of(levels * step + offset) == pd.factorize(levels)[0].tolist()


@pytest.mark.parametrize(("n_rows", "n_bins"), [(60, 3), (1200, 6), (20_000, 10)])
def test_many_values_fill_equal_bins(n_rows, n_bins):
    column = np.random.default_rng(0).permutation(n_rows)
    assert codes_of(column) == pd.factorize(column * n_bins // n_rows)[0].tolist()


def test_rare_values_and_gaps_are_not_lost_beside_a_common_value():
    column = np.r_[np.zeros(5000), np.linspace(1, 2, 20), np.linspace(-2, -1, 20), np.nan]
    assert np.bincount(codes_of(column)).tolist() == [5000, 20, 20, 1]


def test_rarest_levels_beyond_a_byte_are_pooled():
    levels = np.r_[np.arange(300), np.arange(45, 300)]
    assert np.bincount(codes_of(levels.astype(str))).tolist() == [45] + [2] * 255


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_ranks_are_scipys_up_to_a_shift(wrap):
    X = np.random.default_rng(0).integers(-3, 4, size=(50, 4)).astype(float)
    X[3:6, 1], X[:, 2] = np.nan, X[:, 2] + 10
    ranks = sparse.csr_array(build(wrap(X)).ranked.values).toarray()
    expected = stats.rankdata(X, axis=0, nan_policy="omit")
    np.testing.assert_array_equal(ranks - ranks[0], expected - expected[0])


def test_integers_wider_than_numpys_are_numbers():
    frame = pl.DataFrame({"wide": pl.Series([1, 2**70, None], dtype=pl.Int128), "b": [1, 2, 3]})
    values = Dataset.build(frame, [0.5, 1, 2]).values
    np.testing.assert_array_equal(values[:, 0], [1, 2.0**70, np.nan])


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["a", "z"])])
def test_polars_and_pandas_encode_alike(dtype):
    frame = pl.DataFrame(
        {
            "wide": pl.Series([1, 2**40, 3, 4], dtype=pl.UInt64),
            "text": pl.Series(["z", None, "a", "z"], dtype=dtype),
            "signed": [-1, 2, 3, 4],
            "empty": pl.Series([None] * 4, dtype=pl.Categorical),
            "day": ["1970-01-02", "1970-01-01", None, "1970-01-02"],
            "gap": pl.Series([1, None, 3, 4], dtype=pl.Int8),
        }
    )
    nan, day = np.nan, 86_400
    expected = [
        [1, 2**40, 3, 4],
        [0, 1, 2, 0],
        [-1, 2, 3, 4],
        [0] * 4,
        [day, 0, nan, day],
        [1, nan, 3, 4],
    ]
    for X in (frame, frame.to_pandas(), frame.to_pandas().convert_dtypes()):
        data = build(X)
        np.testing.assert_array_equal(data.values.T, expected)
        assert data.levels[1] == ("z", None, "a")
    np.testing.assert_array_equal(build(frame["wide", "signed"]).values.T, expected[:3:2])
