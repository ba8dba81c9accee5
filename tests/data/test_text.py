"""Text that spells numbers or dates, and folds that see only a part of a column."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from featsift import MRMR
from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind
from featsift.data.recoding import TableEncoder
from tests.support import NAMES, basic


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_amounts_that_a_blank_made_text_are_numbers_but_codes_are_not(frame):
    X, y = basic()
    columns = dict(zip(NAMES, X.T, strict=True)) | {
        "x2": [" ", *map(str, X[1:, 2])],
        "diagnosis": [f"250.{row % 40:02}" for row in range(200)],
        "ticket": [str(row) for row in range(200)],
    }
    data = Dataset.build(frame(columns), y)
    np.testing.assert_array_equal(data.values[:, 2], [np.nan, *X[1:, 2]])
    assert data.kinds[-2:].tolist() == [Kind.CATEGORY] * 2
    assert MRMR(n_features_to_select=2).fit(frame(columns), y).selected_.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("seen", "new", "expected"),
    [
        ([None, None], ["good", None], [np.nan, np.nan]),
        ([1, 2.5], [3, "n/a"], [3, np.nan]),
        (["1970-01-01", None], ["1970-01-02", "soon"], [86400, np.nan]),
        (["soon", "1970-01-02"], ["1970-01-02", "1970-01-03"], [1, np.nan]),
        ([f"{n}.5" for n in range(20)], ["7.5", "7.5"], [7.5, 7.5]),
        (["a", None], [None, None], [1, 1]),
    ],
)
def test_new_rows_are_read_as_the_rows_of_fit_were(seen, new, expected):
    encoder = TableEncoder().fit(pd.DataFrame({"c": seen}, dtype=object))
    found = encoder.transform(pd.DataFrame({"c": new}, dtype=object))
    np.testing.assert_array_equal(found[:, 0], expected)
