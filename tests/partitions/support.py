"""Tables cut into partitions, and the comparison with a fit in memory."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

N_ROWS = 900
#: Uneven, with one partition of a single row and one of none.
LENGTHS = (300, 1, 0, 99, 250, 250)


def numbers(n_rows=N_ROWS, n_columns=12):
    """Correlated columns whose means drift with the row, so that no partition is typical."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    X[:, 1::2] += 0.7 * X[:, ::2]
    X += np.linspace(0, 2, n_rows)[:, None] * rng.normal(size=n_columns)
    return X, X[:, :5] @ [1.0, -0.8, 0.6, 0.5, 0.4] + rng.normal(size=n_rows)


def raw_frame():
    """Every kind of column, with levels and gaps that only some partitions have."""
    (X, y), rng, row = numbers(), np.random.default_rng(1), np.arange(N_ROWS)
    frame = pd.DataFrame(X[:, :6], columns=list("abcdef"))
    frame["gappy"] = np.where((row < 301) | (rng.random(N_ROWS) < 0.2), np.nan, X[:, 6] + y)
    frame["flag"] = np.where(y + X[:, 7] > 1, 1.0, np.nan)
    frame["count"] = rng.poisson(np.exp(np.clip(y, -2, 2)))
    frame["town"] = [f"town {k}" for k in (row // 100 + (y > 0) + rng.integers(3, size=N_ROWS))]
    frame["size"] = pd.Series(np.where(X[:, 0] + X[:, 8] > 0, "big", "small")).where(row > 300)
    frame["grade"] = pd.Categorical(np.digitize(X[:, 1] + X[:, 9], [-1, 0, 1]))
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(row % 400, unit="D")
    frame["copy"], frame["same"] = 3 - 2 * frame["a"], 7
    frame["half_copy"] = np.where(row < 650, frame["b"], X[:, 10])
    frame["batch"] = np.repeat(np.arange(len(LENGTHS)), LENGTHS)
    frame["user_id"], frame["code"] = rng.permutation(N_ROWS), [f"c{k}" for k in row]
    return frame, y


def targets(y):
    labels = y[:, None] + np.random.default_rng(2).normal(size=(len(y), 4)) > [-1, 0, 1, 3]
    classes = np.array(["low", "mid", "high"])[np.digitize(y, np.quantile(y, [0.3, 0.8]))]
    return {"regression": y, "classification": classes, "multilabel": labels.astype(int)}


def cut(table, lengths=LENGTHS):
    """The same array or frame with these partitions."""
    if isinstance(table, np.ndarray):
        return da.from_array(table, chunks=(lengths, *table.shape[1:]))
    bounds = np.cumsum([0, *lengths])
    return dd.from_map(lambda a, b: table.iloc[a:b], bounds[:-1], bounds[1:], meta=table.iloc[:0])


def assert_same_fit(actual, expected):
    assert_array_equal(actual.selected_, expected.selected_)
    assert_array_equal(actual.ranking_, expected.ranking_)
    assert_allclose(actual.scores_, expected.scores_, rtol=1e-7, atol=1e-10)
    assert list(actual.summary()["reason"]) == list(expected.summary()["reason"])


def assert_as_in_memory(selector, X, y, lengths=LENGTHS, **per_row):
    lazy = {name: cut(values, lengths) for name, values in per_row.items()}
    actual = clone(selector).fit(cut(X, lengths), cut(y, lengths), **lazy)
    expected = clone(selector).fit(X, y, **per_row)
    assert_same_fit(actual, expected)
    return actual, expected
