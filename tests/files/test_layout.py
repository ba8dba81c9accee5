"""One table, saved in the many ways that people and programs save it."""

import bz2
import csv
import gzip
import io
import lzma
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featsift.data.files import bulk, read_file
from tests.files.support import read_columns

CLEAN = """code,city,amount,count,day
007,Zürich,1234.5,12,2024-01-15
012,Köln,-7.25,3,2023-11-02
100,New York,,1500,2022-03-28
101,Köln,0.5,7,2021-12-31
"""
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = {
    "code": ["007", "012", "100", "101"],
    "city": ["Zürich", "Köln", "New York", "Köln"],
    "amount": [1234.5, -7.25, None, 0.5],
    "count": [12, 3, 1500, 7],
    "day": [date(2024, 1, 15), date(2023, 11, 2), date(2022, 3, 28), date(2021, 12, 31)],
}
SEMICOLONS = CLEAN.replace(",", ";")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",,", ",NA,").replace("New York", '"New York"').replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", ").replace("Köln", '"Köln"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308", 1),
    "no-break space": CLEAN.replace("w Y", "w\xa0Y"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported;2024-05-01\nRows;4\nBy;Ann\n\n" + SEMICOLONS,
    "comments": "# made by a script\n# version 2\n" + CLEAN,
    "group names": "Who,,How much,,When\n" + CLEAN,
    "empty rows": CLEAN.replace("\n012", "\n\n,,,,\n  \n012") + ",,,,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separators after the data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "joined files": CLEAN.replace("\n100", f"\n{HEADER}\n100"),
    "totals": CLEAN + "Total,,1227.75,1522,\n",
    "totals and means": CLEAN + ",Sum,1227.75,1522,\n,Average,409.25,380.5,\n",
    "totals without a label": CLEAN + ",,1227.75,1522,\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


def columns(path, **options):
    return read_columns(path, **options).X.to_dict(as_series=False)


@pytest.mark.parametrize("in_bulk", [True, False])
@pytest.mark.parametrize("way", SAVED_AS)
def test_reads_like_the_clean_file(way, in_bulk, saved, monkeypatch):
    if not in_bulk:
        monkeypatch.setattr(bulk, "read_body", lambda *_, **__: None)
    assert columns(saved(SAVED_AS[way], "sales [1].CSV")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (CLEAN.encode("cp1252"), "Line 2 has the byte 0xfc.*encoding=", {"encoding": "cp1252"}),
        (f"{HEADER}\n,,EUR,pieces,\n{BODY}", "Lines 1 and 2 .*skip_rows=2", {"skip_rows": 2}),
        (f"{HEADER}\n,,-,-,\n{BODY}", "Lines 1 and 2 .*skip_rows=2", {"skip_rows": 2}),
        ("a,b,c,d,e\n" + CLEAN, "Lines 1 and 2 .*header_row=2", {"header_row": 2}),
        (CLEAN + "Source: a survey\n", "Line 6 has 1 field .*skip_rows=6", {"skip_rows": 6}),
        (CLEAN + "102,Oslo,1,5,4,2020-01-01\n", "Line 6 has 6 fields", {"skip_rows": [6]}),
        (CLEAN + "102,Oslo,1", "Line 6 has 3 fields", {"skip_rows": [6]}),
        (CLEAN + "Total,,9,9,\n", "Line 6 has 'Total' .*skip_rows=6", {"skip_rows": 6}),
        (CLEAN.replace(",", "~"), "no column", {"separator": "~"}),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(content, message, options, saved):
    path = saved(content)
    with pytest.raises(ValueError, match=message):
        read_file(path, "city")
    assert columns(path, **options) == EXPECTED


def test_a_first_row_of_numbers_is_no_header(saved):
    path = saved("5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n")
    with pytest.raises(ValueError, match=r"Line 1 looks like data.*header_row=0"):
        read_columns(path)
    assert columns(path, header_row=0)["column_1"] == [5.1, 4.9, 6.3]
    assert columns(path, header_row=1)["5.1"] == [4.9, 6.3]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,2019,2020,2021\nPeru,5,3,8\nChad,1,9,2\n", ["land", "2019", "2020", "2021"]),
        ("0,1,2\n5,3,8\n1,9,2\n", ["0", "1", "2"]),
        ("1stFlr,2ndFlr\n5,3\n1,9\n", ["1stFlr", "2ndFlr"]),
        (",a,b\n0,5,3\n1,1,9\n", ["index", "a", "b"]),
        ('"a" "b"\n"1" 5 3\n"2" 1 9\n', ["index", "a", "b"]),
        ("a,,b\n4,5,3\n7,1,9\n", ["a", "column_2", "b"]),
        (
            '"net\nweight", <script> ,=1+1,^a.*$\n4,5,x,2\n',
            ["net weight", "<script>", "=1+1", "^a.*$"],
        ),
        ("*,^a$,b\n1.5,x,NaN\nNaN,y,2.5\n", ["*", "^a$", "b"]),
        ("weight, kg;height, m\n61,5;1,7\n80,2;1,8\n", ["weight, kg", "height, m"]),
        ("city\nNew York\nSan Jose\n", ["city"]),
    ],
)
def test_names(text, names, saved):
    assert read_columns(saved(text)).names == names


def test_utf16_that_starts_without_a_latin_letter(saved):
    assert columns(saved("价格\t数量\n1\t2\n".encode("utf-16"))) == {"价格": [1], "数量": [2]}


def test_a_company_named_total_stays(saved):
    text = "firm,sales,staff\nBP,5,70\nEni,9,30\nShell,4,90\nTotal,7,100\n"
    assert columns(saved(text))["firm"] == ["BP", "Eni", "Shell", "Total"]


def test_quotes_inside_fields(saved):
    inches = 'item,n\n5" pipe,1\nnail,2\n6" pipe,3\n'
    assert columns(saved(inches))["item"] == ['5" pipe', "nail", '6" pipe']
    reviews = 'text\tn\n"Great" film\t1\ndull\t0\n'
    assert columns(saved(reviews))["text"] == ['"Great" film', "dull"]
    with pytest.raises(ValueError, match="Line 3 opens a quote"):
        read_columns(saved('item,n\nnail,1\n"pipe,2\nbolt,3\n'))


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("007,1.5,a", ("007", 1.5, "a")),
        ("2.5,NA, b ", (2.5, None, "b")),
        ("1,NaN,?", (1, None, None)),
        ("1,1.5,", (1, 1.5, None)),
        ("1,1.5", "Line 150003 has 2 fields"),
        ("1,oops,a", "Line 150003 has 'oops' in column 'x'"),
    ],
)
def test_a_surprise_far_down_a_long_file(last, expected, saved):
    path = saved("n,x,word\n\n" + "12,0.25,a\n" * 150_000 + last + "\n")
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_columns(path)
    else:
        X = read_columns(path).X
        assert (len(X), X.row(-1)) == (150_001, expected)


@pytest.mark.parametrize("separator", ",;|\t")
def test_a_late_code_after_any_separator(separator, saved):
    text = "a,code\n" + "10,2005\n" * 150_000 + "10,0705\n"
    assert read_columns(saved(text.replace(",", separator))).X.row(-1) == (10, "0705")


def test_verbatim_cells(saved):
    path = saved('Title\nid;x;note\n007;1,50;NA\n1e3;; a "b"\n')
    expected = {"note": ["NA", ' a "b"'], "id": ["007", "1e3"], "x": ["1,50", None]}
    assert columns(path, verbatim=True) == expected


CELL = st.text('ab1 ,;\t"\né', max_size=5)


@settings(max_examples=150, deadline=None, database=None, derandomize=True)
@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_verbatim_returns_what_the_csv_module_wrote(rows, separator, line_end, tmp_path_factory):
    rows = [(f"r{number}", *row) for number, row in enumerate(rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([("key", "first", "second"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert read_columns(path, verbatim=True, header_row=1).X.fill_null("").rows() == rows
