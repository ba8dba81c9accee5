"""The column audit, on planted faults and on public data."""

from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from featsift import audit
from featsift.data.dataset import Dataset
from featsift.measures.determination import measure_determination
from tests.support import data_file

N = 1000
RNG = np.random.default_rng(0)
HONEST = pd.DataFrame(RNG.normal(size=(N, 3)), columns=list("abc")).assign(
    town=RNG.integers(300, size=N).astype(str)
)
NOISE = RNG.normal(size=N)
PRICE = np.exp((2 * HONEST["a"] + HONEST["b"] + RNG.normal(size=N)).to_numpy() / 2)
CHURN = np.quantile(PRICE, 0.8) < PRICE
GRADE = np.digitize(PRICE, [0.5, 2])
LABELS = np.column_stack([HONEST["c"] + NOISE > 0, CHURN])


def flagged(table, finding="leak"):
    return [
        name for name, kind in zip(table["name"], table["finding"], strict=True) if kind == finding
    ]


LEAKS = {
    "linear": (PRICE, 3 - PRICE * (1 + 0.02 * NOISE)),
    "monotone": (PRICE, 1 / PRICE**3),
    "curved": (PRICE, np.where(PRICE > 1, PRICE, -PRICE)),
    "bands": (PRICE, np.array(["low", "middle", "high"])[GRADE]),
    "missing when dear": (PRICE, np.where(PRICE > 2, np.nan, NOISE)),
    "threshold": (CHURN, PRICE),
    "rare threshold": (np.quantile(PRICE, 0.98) < PRICE, PRICE),
    "noisy copy": (CHURN, CHURN ^ (np.arange(N) % 100 == 0)),
    "text": (CHURN, np.char.add(CHURN.astype(str), (np.arange(N) % 40).astype(str))),
    "scrambled codes": (GRADE, np.array([5, 9, 1])[GRADE] + NOISE / 10),
    "missing number": (CHURN, np.where(CHURN, NOISE, np.nan)),
    "missing text": (CHURN, np.where(CHURN, np.arange(N).astype(str), None)),
    "filled in for most of one class": (CHURN, np.where(CHURN & (NOISE > -0.5), NOISE, np.nan)),
    "missing for one of three classes": (GRADE, np.where(GRADE == 1, np.nan, NOISE)),
    "one label": (LABELS, PRICE),
}


@pytest.mark.parametrize(("y", "column"), LEAKS.values(), ids=LEAKS)
def test_leak_is_flagged_first_and_alone(y, column):
    table = audit(HONEST.assign(flat=1, suspect=column), y)
    assert flagged(table) == ["suspect"] == [table["name"][0]]


@pytest.mark.parametrize("name", ["monotone", "threshold", "missing number", "one label"])
def test_sparse_leak(name):
    y, column = LEAKS[name]
    X = np.column_stack([np.where(NOISE > 1, NOISE, 0), column, np.where(CHURN, NOISE, 0)])
    assert flagged(audit(sparse.csr_array(X), y)) == flagged(audit(X, y))
    assert "x1" in flagged(audit(X, y))


@pytest.mark.parametrize("n_rows", [8, 20, 200])
@pytest.mark.parametrize("share", [0.02, 0.5, None])
def test_wide_noise_in_a_file_sorted_by_the_target_has_no_leak(n_rows, share):
    rng = np.random.default_rng(1)
    X = np.hstack([rng.normal(size=(n_rows, 1000)), rng.integers(3, size=(n_rows, 1000))])
    X[rng.random(X.shape) < np.linspace(0, 0.3, 2000)] = np.nan
    y = np.arange(n_rows) + 0.5 if share is None else np.arange(n_rows) < share * n_rows
    assert flagged(audit(X, y)) == []


def test_determination_is_the_mean_over_the_orders_of_equal_values():
    x = np.array([-1.0, 0, 0, 0, 1, 2, 2, 3])
    y = np.array([0.3, 1, 0.1, 2, 1.5, 3, 1.7, 4])
    ranks = y.argsort().argsort()
    orders = [[0, *a, 4, *b, 7] for a in permutations([1, 2, 3]) for b in permutations([5, 6])]
    pairs = np.array([ranks[order[i : i + 2]] for order in orders for i in range(7)])
    expected = 1 - np.mean(np.diff(pairs) ** 2) / (2 * pairs.var())
    for X in (x[:, None], sparse.csc_array(x[:, None])):
        data = Dataset.build(X, y)
        result = measure_determination(data.values, data.is_category, data.target)
        assert result.share == pytest.approx([expected])


@pytest.mark.parametrize("library", [pd, pl])
def test_every_finding_with_its_reason_in_the_callers_library(library):
    X = HONEST.assign(
        rare=np.arange(N) < 4,
        sparse=np.where(np.arange(N) % 10, None, HONEST["town"]),
        twin=1 - 2 * HONEST["b"],
        flat="same",
        order_id=np.arange(N),
        empty=np.nan,
        total=PRICE,
    )
    table = audit(X if library is pd else pl.from_pandas(X), pd.Series(PRICE, name="price"))
    assert isinstance(table, library.DataFrame)
    assert list(zip(table["name"], table["finding"], table["reason"], strict=True)) == [
        ("total", "leak", "on its own it explains 100.0% of price"),
        ("order_id", "identifier", "a different number in every row"),
        ("flat", "constant", "constant"),
        ("twin", "copy", "copy of b"),
        ("sparse", "mostly missing", "missing in 900 of 1000 rows"),
        ("empty", "mostly missing", "missing in 1000 of 1000 rows"),
        ("rare", "near-constant", "one value in all but 4 of 1000 rows"),
    ]


def test_clean_table_has_no_findings():
    table = audit(HONEST, PRICE)
    assert (len(table), list(table.columns)) == (0, ["name", "finding", "reason"])


@pytest.mark.parametrize(
    ("name", "target", "leaks", "identifiers"),
    [
        ("bodyfat.csv", "BodyFat", ["Density"], []),
        ("house_prices.csv", "SalePrice", [], ["Id"]),
        ("spambase.csv", "class", [], []),
        ("adult.csv.gz", "income", [], []),
    ],
)
def test_public_data(name, target, leaks, identifiers):
    X = pd.read_csv(data_file(f"tabular/{name}"), na_values="?")
    table = audit(X.drop(columns=target), X[target])
    assert (flagged(table), flagged(table, "identifier")) == (leaks, identifiers)
