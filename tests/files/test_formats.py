"""Excel, Parquet, svmlight, .mat and .npz files, plain and gzipped."""

import gzip
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from featsift.data.files import read_file, read_table
from tests.files.support import read_columns

X = np.array([[0.0, 1.234, 2.0], [3.5, 0.0, 1.23456789012e-7], [0.0, 5.678, 6.0]])
Y = np.array([[1, 0], [0, 0], [1, 1]])


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    return written(book.save)


FRAME = pl.DataFrame(X, schema=["x0", "x1", "x2"]).with_columns(y=Y[:, 0])
FILES = {
    "csv": FRAME.write_csv().encode(),
    "xlsx": workbook(data=[FRAME.columns, *FRAME.rows()]),
    "parquet": written(FRAME.write_parquet),
    "npz": written(lambda file: np.savez(file, X=X, y=Y[:, 0])),
    "mat": written(lambda file: savemat(file, {"X": X, "Y": Y[:, 0]})),
    "svm": written(lambda file: dump_svmlight_file(X, Y[:, 0], file, comment="a comment")),
}


@pytest.mark.parametrize("name", ["table.{}", "table.{}.gz", "download"])
@pytest.mark.parametrize("suffix", FILES)
def test_every_format_gives_the_same_table(suffix, name, saved):
    content = gzip.compress(FILES[suffix]) if name.endswith("gz") else FILES[suffix]
    table = read_file(saved(content, name.format(suffix)), "y")
    np.testing.assert_array_equal(table.X.toarray() if suffix == "svm" else table.X, X)
    assert (table.names, table.y.to_list()) == (["x0", "x1", "x2"], [1, 0, 1])


@pytest.mark.parametrize("suffix", FILES)
def test_a_damaged_file_reads_or_gets_one_line(suffix, saved, capfd):
    rng, messages = np.random.default_rng(0), []
    for trial in range({"mat": 10, "parquet": 200}.get(suffix, 40)):
        content = bytearray(gzip.compress(FILES[suffix]) if trial < 5 else FILES[suffix])
        if trial % 2:
            del content[rng.integers(len(content)) :]
        else:
            content[rng.integers(len(content))] = rng.integers(256)
        path = saved(bytes(content), f"damaged.{suffix}")
        try:
            read_table(path, "y")
        except ValueError as error:
            messages.append(str(error))
    assert messages
    assert all(text.startswith(f"{path}: ") and "\n" not in text for text in messages)
    assert capfd.readouterr().err == ""


def test_a_mat_file_that_crashes_scipy(saved):
    content = bytearray(FILES["mat"])
    content[176] = 0  # The type of the first matrix's values.
    with pytest.raises(ValueError, match=r"cannot be read as a \.mat file"):
        read_table(saved(bytes(content), "damaged.mat"))


def test_a_folder_of_parquet_files(tmp_path):
    folder = tmp_path / "run=7" / "table"
    for year in (9, 10):
        (folder / f"year={year}").mkdir(parents=True)
        FRAME.write_parquet(folder / f"year={year}" / "part.parquet")
    (folder / "_temporary").mkdir()
    FRAME.write_parquet(folder / "_temporary" / "part.parquet")
    table = read_file(folder, "y")
    assert table.names == ["x0", "x1", "x2", "year"]
    assert table.X["year"].to_list() == [9, 9, 9, 10, 10, 10]
    FRAME.drop("x1").write_parquet(folder / "year=9" / "short.parquet")
    with pytest.raises(ValueError, match="x1"):
        read_file(folder, "y")
    (tmp_path / "empty").mkdir()
    with pytest.raises(ValueError, match=r"no \.parquet file"):
        read_file(tmp_path / "empty", "y")


def test_a_sheet_as_people_keep_it(saved):
    rows = [
        ["Sales in 2024"],
        [],
        [None, "code", "region", "amount", "day", "seen", "paid"],
        [None, "007", "North", 1.234, date(2024, 1, 2), datetime(2024, 1, 2, 9, 30), True],
        [None, 12, None, "#N/A", date(2024, 3, 4), datetime(2024, 1, 3), False],
        [],
        [None, "A1", "South", "2.5", "2024-05-06", None, True],
        [None, "Total", None, 3.734],
    ]
    assert read_columns(saved(workbook("C4:C5", sales=rows), "sales.xlsx")).X.rows() == [
        ("007", "North", 1.234, date(2024, 1, 2), datetime(2024, 1, 2, 9, 30), True),
        ("12", "North", None, date(2024, 3, 4), datetime(2024, 1, 3), False),
        ("A1", "South", 2.5, date(2024, 5, 6), None, True),
    ]


def test_a_sheet_of_notes_is_passed_over(saved):
    book = workbook(notes=[["Exported"], ["today"]], data=[["a", "y"], [1, 2]])
    assert read_columns(saved(book, "book.xlsx")).X.rows() == [(1, 2)]


def test_several_sheets_need_a_choice(saved):
    path = saved(workbook(train=[["a"], [1]], test=[["a"], [2], [2.5], ["x"]]), "book.xlsx")
    with pytest.raises(ValueError, match=r"2 sheets \('train', 'test'\).*sheet="):
        read_columns(path)
    with pytest.raises(ValueError, match="Did you mean 'train'"):
        read_columns(path, sheet="trian")
    with pytest.raises(ValueError, match="Row 4 has 'x' in column 'a'"):
        read_columns(path, sheet="test")
    assert read_columns(path, sheet="train").X.rows() == [(1,)]


def test_a_stray_cell_in_the_far_corner_is_refused(saved):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    with pytest.raises(ValueError, match="1,048,576 rows x 16,384 columns"):
        read_columns(saved(written(book.save), "book.xlsx"))


def test_parquet_keeps_types_and_drops_the_pandas_index(saved):
    frame = pd.DataFrame({"code": ["1", "NA", "3"], "y": np.float32([1, 2, 3])}, index=[7, 2, 3])
    X, y = read_table(saved(written(frame.to_parquet), "table.parquet"), "y")
    assert (X.to_dict(as_series=False), y.dtype) == ({"code": ["1", "NA", "3"]}, pl.Float32)


def test_svmlight_with_several_labels(saved):
    table = read_file(saved("0,2 1:0.5 3:1\n 2:4 # no label\n2 1:7\n", "tags.txt"))
    assert table.X.toarray().tolist() == [[0.5, 0, 1], [0, 4, 0], [7, 0, 0]]
    assert table.names == ["x1", "x2", "x3"]
    assert table.y.to_dict(as_series=False) == {"y0": [1, 0, 0], "y2": [1, 0, 1]}


@pytest.mark.parametrize(
    ("line", "message"),
    [("1 2:x", "Line 2 is no label"), ("1 3:1 2:1", "line 2 do not rise"), ("1 2", "Line 2")],
)
def test_bad_svmlight(line, message, saved):
    with pytest.raises(ValueError, match=message):
        read_table(saved(f"1 1:1\n{line}\n", "bad.svm"))


def test_mat_with_sparse_features_names_and_one_label_to_a_row(saved):
    names = np.array(["first", "b", "c"], dtype=object)
    variables = {"data": sparse.csc_array(X), "target": Y.T, "feature_names": names}
    table = read_file(saved(written(lambda file: savemat(file, variables)), "set.mat"))
    np.testing.assert_array_equal(table.X.toarray(), X)
    np.testing.assert_array_equal(table.y, Y)
    assert table.names == ["first", "b", "c"]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"A": X}, "no matrix named X; it holds 'A'"),
        ({"X": X}, "target="),
        ({"X": X[0], "y": Y}, "rows and columns"),
        ({"X": X, "y": np.ones(2)}, r"3 rows, but the shape of y is \(2,\)"),
        ({"X": X * 1j, "y": Y}, "complex"),
        ({"X": X.astype(object), "y": Y}, "Object arrays"),
        ({"X": X, "y": Y, "feature_names": ["a"]}, "1 names for 3 columns"),
    ],
)
def test_bad_npz(arrays, message, saved):
    with pytest.raises(ValueError, match=message):
        read_table(saved(written(lambda file: np.savez(file, **arrays)), "bad.npz"))
