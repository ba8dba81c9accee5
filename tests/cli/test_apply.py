"""`apply` writes the kept columns with their values unchanged, whole or not at all."""

import csv
import gzip
import io
import json
import os
from datetime import date, datetime
from pathlib import Path

import arff
import numpy as np
import openpyxl
import polars as pl
import pytest

import featsift
from featsift.data.files import writers
from tests.files.support import read_columns
from tests.support import basic

ROWS = [
    ["code", "skip", "price", "note", "day", "^a$", "y"],
    ["007", "1", "1.50", 'say "hi",\nthen go', "31/01/2024", "1e3", "a"],
    ["010", "2", "NA", " padded ", "01/02/2024", "12345678901234567", "b"],
    ["123", "3", "0.1234567890123456789", "", "?", "-0", ""],
]
KEPT = ["code", "price", "note", "day", "^a$"]


def selection(*selected, columns=None, **more):
    document = {"selected": selected, "columns": columns or selected, **more}
    Path("s.json").write_text(json.dumps({"format": "featsift-selection", "version": 1} | document))


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.fixture
def source(run):
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows(ROWS)
    selection(*reversed(KEPT), columns=ROWS[0][:-1])


@pytest.mark.parametrize("out", ["o.csv", "o.tsv", "o.csv.gz", "-"])
def test_every_cell_is_written_as_it_was(run, source, out):
    status, text, _ = run("apply s.json t.csv -o", out)
    if out != "-":
        text = (gzip.decompress if out.endswith("gz") else bytes)(Path(out).read_bytes()).decode()
    expected = [[row[ROWS[0].index(name)] for name in KEPT] for row in ROWS]
    assert (status, cells(text, "\t" if "tsv" in out else ",")) == (0, expected)


@pytest.mark.parametrize("out", ["o.parquet", "o.xlsx", "o.arff"])
def test_typed_formats_hold_the_values_that_are_read(run, source, out):
    assert run("apply s.json t.csv --keep y -o", out)[0] == 0
    if out == "o.parquet":
        names, *rows = pl.read_parquet(out).columns, *pl.read_parquet(out).rows()
    elif out == "o.xlsx":
        names, *rows = openpyxl.load_workbook(out).active.values
    else:  # liac-arff knows no dates.
        found = arff.loads(Path(out).read_text().replace("'day' date", "'day' string"))
        names, rows = [name for name, _ in found["attributes"]], found["data"]
    code, price, _, day, _, y = zip(*rows, strict=True)
    assert list(names) == [*KEPT, "y"]
    assert (code, y) == (("007", "010", "123"), ("a", "b", None))
    assert price == (1.5, None, 0.1234567890123456789)
    assert [value and str(value)[:10] for value in day] == ["2024-01-31", "2024-02-01", None]


def test_parquet_keeps_its_types(run):
    frame = pl.DataFrame(
        {
            "*": pl.Series([1, None], dtype=pl.UInt8),
            "when": pl.Series([datetime(2024, 1, 1, 12), None]).dt.replace_time_zone("Asia/Tokyo"),
            "list": [[1], [2, 3]],
        }
    )
    frame.with_columns(other=1).write_parquet("t.parquet")
    selection(*frame.columns)
    run("apply s.json t.parquet -o o.parquet")
    assert pl.read_parquet("o.parquet").to_dicts() == frame.to_dicts()
    assert pl.read_parquet("o.parquet").schema == frame.schema
    assert "write .parquet" in run.error("apply s.json t.parquet -o o.csv")


@pytest.mark.filterwarnings("default:Column")
def test_text_stays_text_in_a_workbook(run):
    texts = ["=1+1", "@SUM(A1)", "+1", "http://example.com", "<r>x</r>", "{=A1}", "007"]
    pl.DataFrame({"=A2": texts, "big": [10**17 + 1] * 7}).write_parquet("t.parquet")
    selection("=A2", "big")
    run("apply s.json t.parquet -o o.xlsx")
    column, big = openpyxl.load_workbook("o.xlsx").active.columns
    assert [(c.value, c.data_type, c.hyperlink) for c in column] == [
        (text, "s", None) for text in ["=A2", *texts]
    ]
    assert big[1].value == str(10**17 + 1)
    _, out, err = run("apply s.json t.parquet -o -")
    assert ([row[0] for row in cells(out)[1:]], "as a formula" in err) == (texts, True)


def test_a_workbook_keeps_the_type_of_each_cell(run):
    rows = [["a", "b"], ["007", 1], [7, 0.1], [datetime(2024, 1, 31), None], ["NA", True]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("t.xlsx")
    selection("a", "b")
    run("apply s.json t.xlsx --header-row 1 -o o.xlsx")
    assert list(map(list, openpyxl.load_workbook("o.xlsx").active.values)) == rows


@pytest.mark.parametrize(
    ("content", "written"),
    [
        ("a;b\n1.5;x,y\n", 'a,b\n1.5,"x,y"\n'),
        ("a;b\n1,5;x\n", "a;b\n1,5;x\n"),
        ("a, b\n1.5, x\n", "a,b\n1.5,x\n"),
        ("a,b\n1.5, x\n", "a,b\n1.5, x\n"),
        ("B,A\nx,1.5\n", "A,B\n1.5,x\n"),
    ],
)
def test_dialects(run, content, written):
    Path("t.csv").write_text(content)
    selection("a", "b")
    assert run("apply s.json t.csv -o -")[1] == written


def test_another_column_never_stands_in_for_its_lower_case(run):
    Path("t.csv").write_text("T,b\n1,2\n")
    selection("t", columns=["t", "T", "b"])
    assert "'t', which is no column" in run.error("apply s.json t.csv -o -")


def test_a_gap_in_the_only_column_keeps_its_row(run, source):
    selection("note")
    assert len(cells(run("apply s.json t.csv -o -")[1])[-1]) == 1


def test_svmlight_may_leave_a_column_unused(run):
    Path("t.svm").write_text("1 1:0.50 3:2 # one\n-1 2:7\n")
    selection("x1", "x3", "x9")
    assert run("apply s.json t.svm -o -")[1] == "x1,x3,x9\n0.5,2,0\n0.0,0,0\n"
    run("apply s.json t.svm -o o.svm")
    assert Path("o.svm").read_text() == "1 1:0.50 3:2 # one\n-1\n"


def test_a_selection_without_names_goes_by_position(run):
    X, y = basic()
    featsift.save_selection(featsift.MRMR(n_features_to_select=2).fit(X, y), "s.json")
    Path("t.svm").write_text("1 " + " ".join(f"{i + 1}:{i}" for i in range(7)))
    assert run("apply s.json t.svm -o -")[1] == "x3,x5\n2,4\n"
    Path("t.svm").write_text("1 1:1 5:1")
    assert "needs as many" in run.error("apply s.json t.svm -o -")


def test_reading_options_are_remembered_where_they_are_needed(run):
    selection("größe", "day", reading={"encoding": "cp1252", "date_order": "dmy"})
    for encoding in ("cp1252", "utf-8"):
        Path("t.csv").write_text("größe;day\n1,5;01/02/2024\n", encoding)
        assert run("apply s.json t.csv -o o.parquet")[0] == 0
        assert pl.read_parquet("o.parquet").to_dicts() == [{"größe": 1.5, "day": date(2024, 2, 1)}]
    run("apply s.json t.csv -o o.csv")
    assert read_columns(Path("o.csv"), date_order="dmy").X.rows() == [(1.5, date(2024, 2, 1))]


@pytest.mark.parametrize(
    ("reading", "content"),
    [
        ({"skip_rows": [2]}, "column_1,b\nkg,m\n1,2\n3,4\n"),
        ({"skip_rows": [2]}, "column_1,b\n1,2\n3,4\n"),
        ({"header_row": 0}, "1,2\n3,4\n"),
        ({"header_row": 2}, "column_1,b\n1,2\n3,4\n"),
    ],
)
def test_a_remembered_layout_never_costs_a_row(run, reading, content):
    selection("column_1", reading=reading)
    Path("t.csv").write_text(content)
    assert run("apply s.json t.csv -o -")[1] == "column_1\n1\n3\n"


@pytest.mark.parametrize("out", ["t.csv", "./t.csv", "link.csv", "twin.csv", "s.json"])
def test_an_input_is_never_overwritten(run, source, out):
    os.symlink("t.csv", "link.csv")
    os.link("t.csv", "twin.csv")
    before = Path(out).read_bytes()
    assert "never overwritten" in run.error("apply s.json t.csv -o", out)
    assert Path(out).read_bytes() == before


def test_a_failed_write_leaves_the_old_file(run, source, monkeypatch):
    def fill_the_disk(frame, file, *more):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    Path("o.csv").write_text("old")
    monkeypatch.setattr(writers, "write_delimited", fill_the_disk)
    assert "No space" in run.error("apply s.json t.csv -o o.csv")
    assert Path("o.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["o.csv", "s.json", "t.csv"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("s.json t.csv", "--out"),
        ("s.json t.csv -o o.doc", "must end in"),
        ("s.json t.csv -o no/o.csv", "Cannot write"),
        ("s.json t.csv -o o.svm", "Only a svmlight file"),
        ("s.json t.csv -o o.csv --keep z", "--keep names 'z'"),
        ("s.json u.csv -o o.csv", "Did you mean 'kode'"),
        ("t.csv s.json -o o.csv", "no selection.json"),
        ("absent.json t.csv -o o.csv", "No such file"),
    ],
)
def test_a_mistake_gets_one_line(run, source, line, cause):
    Path("u.csv").write_text("kode,price\na,1\n")
    assert cause in run.error(f"apply {line}")
    assert not Path("o.csv").exists()


def test_a_folder_of_parquet_files(run, table):
    Path("parts").mkdir()
    for number, part in enumerate(table.iter_slices(15)):
        part.write_parquet(f"parts/part.{number}.parquet")
    run("select parts --target churn --method mrmr -k 2 --no-assess --out out")
    assert "part of the input" in run.error("apply out parts -o parts/kept.parquet")
    run("apply out parts -o kept.parquet")
    np.testing.assert_array_equal(pl.read_parquet("kept.parquet"), table["x2", "x4"])
