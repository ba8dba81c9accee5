import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind
from featsift.data.points import unit_range_points
from featsift.data.screening import find_flaws
from featsift.data.target import read_target

Y = [0, 1, 0, 1]


@pytest.mark.parametrize(
    "container", [np.asarray, np.asfortranarray, sparse.csr_array, pl.DataFrame]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_standardized_view_matches_the_formula(container, weighted):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 150)) * (rng.random((1500, 150)) < np.linspace(0.05, 1, 150))
    X[:, -1] += 1e9
    X[:, ::3][rng.random((1500, 50)) < 0.1] = np.nan
    weights = rng.integers(3, size=1500) if weighted else np.ones(1500)
    data = Dataset.build(container(X), X[:, 1], sample_weight=weights if weighted else None)

    masked = np.ma.masked_invalid(X)
    centred = (masked - np.ma.average(masked, axis=0, weights=weights)).filled(0)
    expected = centred / np.sqrt(np.average(centred**2, axis=0, weights=weights))
    vectors = rng.normal(size=(1500, 2))
    np.testing.assert_allclose(data.standardized(), expected, atol=1e-5)
    np.testing.assert_allclose(data.project(vectors), expected.T @ vectors, atol=1e-3)


DAYS = [dt.datetime(1970, 1, 2), None, dt.datetime(1970, 1, 1), dt.datetime(1970, 1, 2)]
SECONDS = [86400, np.nan, 0, 86400]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    ("entries", "kind", "values"),
    [
        ([3, None, 5, 7], Kind.NUMBER, [3, np.nan, 5, 7]),
        ([True, None, False, True], Kind.NUMBER, [1, np.nan, 0, 1]),
        ([Decimal("1.5"), None, Decimal(2), Decimal(2)], Kind.NUMBER, [1.5, np.nan, 2, 2]),
        (["b", None, "a", "b"], Kind.CATEGORY, [0, 1, 2, 0]),
        (DAYS, Kind.DATE, SECONDS),
        ([day and day.date() for day in DAYS], Kind.DATE, SECONDS),
        ([day and day.replace(tzinfo=dt.UTC) for day in DAYS], Kind.DATE, SECONDS),
        ([day and day.isoformat() for day in DAYS], Kind.DATE, SECONDS),
        ([day and day - DAYS[2] for day in DAYS], Kind.NUMBER, SECONDS),
    ],
)
def test_columns_encode_alike_in_every_library(frame, entries, kind, values):
    data = Dataset.build(frame({"column": entries, "other": [1.0, 2.0, 3.0, 4.0]}), Y)
    assert data.kinds[0] == kind
    np.testing.assert_array_equal(data.values[:, 0], values)


def test_rows_of_mixed_objects_and_masked_arrays():
    data = Dataset.build([[1, "a"], [2.5, "b"], [None, "a"], [4, "c"]], Y)
    np.testing.assert_array_equal(data.values, [[1, 0], [2.5, 1], [np.nan, 0], [4, 2]])
    masked = Dataset.build(np.ma.masked_equal([[1], [-999], [2], [3]], -999), Y)
    assert masked.moments.mean[0] == 2


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b", "c", "a"], "classification"),
        ([0.5, 1.5] * 3, "classification"),
        ([70, -3, 5] * 4, "classification"),
        (list(range(26)) * 5, "classification"),
        (list(range(0, 101, 10)) * 9, "regression"),
        ([120, 340, 95, 210], "regression"),
        ([0.1, 0.2, 0.3] * 4, "regression"),
        (np.repeat(np.arange(30), np.arange(30, 0, -1) ** 2), "regression"),
        ([[0, 1], [1, 1], [0, 0]], "multilabel"),
        ([[-1, 1], [1, 1], [-1, -1]], "multilabel"),
        ([[0], [1], [1]], "classification"),
    ],
)
def test_task_rule(y, task):
    assert read_target(y, len(y)).task == task


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [1, 1, 1, 1]}, "one class"),
        ({"y": [0, 1]}, "4 rows but y has 2"),
        ({"y": ["a", np.nan, "b", "a"]}, "missing"),
        ({"y": list("abab"), "task": "regression"}, "needs numbers"),
        ({"y": pd.DataFrame({"a": Y, "b": [0, 1, 2, 3]})}, "'b' must hold 0 and 1"),
        ({"y": Y, "task": "ranking"}, "task must be"),
        ({"y": Y, "sample_weight": [1, -1, 1, 1]}, "sample_weight"),
        ({"y": Y, "groups": ["a", None, "b", "b"]}, "groups is missing"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Dataset.build(np.eye(4), **arguments)


def test_flaws():
    rng = np.random.default_rng(0)
    celsius = rng.normal(size=50)
    columns = {
        "celsius": celsius,
        "fahrenheit": (celsius * 1.8 + 32).astype(np.float32),
        "nearly": celsius + rng.normal(0, 1e-3, 50),
        "colour": list("rgbrg") * 10,
        "farbe": list("xyzxy") * 10,
        "flag": np.where(celsius > 0, 1, np.nan),
        "empty": np.full(50, np.nan),
        "order_no": rng.permutation(50),
        "paid": rng.permutation(50),
        "store_id": rng.integers(5, size=50),
        "email": [f"{row}@example.org" for row in rng.permutation(50)],
        "day": [str(np.datetime64("2020-01-01") + day) for day in rng.permutation(50)],
    }
    data = Dataset.build(pd.DataFrame(columns), celsius)
    assert {data.names[column]: flaw.kind for column, flaw in find_flaws(data).items()} == {
        "fahrenheit": "copy",
        "farbe": "copy",
        "empty": "constant",
        "order_no": "identifier",
        "email": "identifier",
    }


def test_points_put_numbers_and_categories_on_one_scale():
    X = pd.DataFrame({"town": list("abca"), "age": [20, 20, 20, 60], "sex": list("fmff")})
    points, owners = unit_range_points(Dataset.build(X, Y), np.arange(4), np.arange(3))
    squared = (points - points[0]) ** 2
    by_column = np.column_stack([squared[:, owners == column].sum(axis=1) for column in range(3)])
    np.testing.assert_allclose(by_column, [[0, 0, 0], [1, 0, 1], [1, 0, 0], [0, 1, 0]], atol=1e-6)
