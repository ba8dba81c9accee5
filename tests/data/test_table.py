"""The shortcuts for pandas and polars give what the plain way gives."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from featsift.data.encoding import encode_table
from featsift.data.table import Table

ROWS, COLUMNS = np.array([3, 0]), np.array([250, 1, 2])


def test_a_slice_of_a_wide_pandas_frame_keeps_its_labels_and_leaves_the_input_alone():
    frame = pd.DataFrame(np.random.default_rng(0).random((4, 300))).add_prefix("x")
    before = frame.copy()
    pd.testing.assert_frame_equal(Table.wrap(frame).take(ROWS, COLUMNS), frame.iloc[ROWS, COLUMNS])
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(ValueError, match="x7"):
        Table.wrap(frame.rename(columns={"x8": "x7"}))


@pytest.mark.parametrize("name", ["plain", "*", "^x.*$"])
def test_no_name_of_a_polars_column_is_a_pattern(name):
    values = np.random.default_rng(0).random((4, 300))
    names = ["x0", name, *(f"x{column}" for column in range(2, 300))]
    part = Table.wrap(pl.DataFrame(dict(zip(names, values.T, strict=True)))).take(ROWS, COLUMNS)
    assert part.columns == ["x250", name, "x2"]
    assert np.array_equal(part.to_numpy(), values[np.ix_(ROWS, COLUMNS)])


@pytest.mark.parametrize("dtype", ["string[python]", "string[pyarrow]", object])
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_text_is_coded_in_order_of_appearance_whatever_holds_it(dtype, gap):
    frame = pd.DataFrame({"town": pd.Series(["b", gap, "a", "b", gap], dtype=dtype), "n": range(5)})
    for X in (frame, frame.to_numpy()):
        values, _, levels = encode_table(Table.wrap(X))
        assert values.T.tolist() == [[0, 1, 2, 0, 1], [0, 1, 2, 3, 4]]
        assert levels == {0: ("b", None, "a")}
