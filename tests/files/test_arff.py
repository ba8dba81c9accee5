"""ARFF files, with liac-arff as the oracle."""

from datetime import datetime

import arff
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from featsift.data.files import read_file
from tests.files.support import read_columns

FLAGS = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
ROWS = "@data\n1,0,0,1\n0,1,1,1\n"


def labels_xml(*names):
    labels = "".join(f'<label name="{name}"></label>' for name in names)
    return f'<labels xmlns="http://mulan.sourceforge.net/labels">{labels}</labels>'


@pytest.mark.parametrize(
    ("relation", "xml", "target", "labels"),
    [
        ("plain", None, None, ["d"]),
        ("'set: -C 2'", None, None, ["a", "b"]),
        ("'set: -C -2 -split 5'", None, None, ["c", "d"]),
        ("'set-weka.filters.unsupervised.attribute.NumericToBinary -C 2'", None, None, ["d"]),
        ("'set: -C 2'", labels_xml("d", "b"), None, ["b", "d"]),
        ("'set: -C 2'", labels_xml("d", "b"), "c", ["c"]),
    ],
)
def test_labels(relation, xml, target, labels, saved):
    if xml:
        saved(xml, "set.xml")
    table = read_file(saved(f"@relation {relation}\n{FLAGS}{ROWS}", "set-train.arff"), target)
    values = {"a": [1, 0], "b": [0, 1], "c": [0, 1], "d": [1, 1]}
    assert pl.DataFrame(table.y).to_dict(as_series=False) == {name: values[name] for name in labels}
    assert table.names == table.X.columns == [name for name in values if name not in labels]


def test_quotes_comments_and_kinds(saved):
    text = r"""% A comment.
@RELATION odd % another
% and one more
@ATTRIBUTE 'it\'s 50%' REAL % a comment
@attribute	size{ 'very big' , small,'?'}
@attribute note string
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute grade {3,1,2}

@DATA
1.5, 'very big', "a, 100% \"b\"", '31/01/2024 10:30', 1 % comment
% between rows
?	'?'	O'Neil	?	3
"""
    table = read_columns(saved(text.replace("\n", "\r\n"), "odd.txt"))
    assert table.names == ["it's 50%", "size", "note", "seen", "grade"]
    assert table.X.rows() == [
        (1.5, "very big", 'a, 100% "b"', datetime(2024, 1, 31, 10, 30), "1"),
        (None, "?", "O'Neil", None, "3"),
    ]
    assert table.X["grade"].dtype == pl.Enum(["3", "1", "2"])


def test_sparse_rows_omit_zeros_and_first_levels(saved):
    header = (
        "@relation r\n@attribute a numeric\n@attribute b {0,1}\n@attribute y {ham,spam}\n@data\n"
    )
    path = saved(header + "{0 2.5,2 spam}\n{}\n{1 1, 0 ?}\n3,1,spam\n", "mail.arff")
    table = read_file(path)
    assert sparse.issparse(table.X)
    assert table.names == ["a", "b"]
    assert str(table.X.toarray().tolist()) == "[[2.5, 0.0], [0.0, 0.0], [nan, 1.0], [3.0, 1.0]]"
    assert table.y.to_list() == ["spam", "ham", "ham", "spam"]
    rows = read_columns(path).X.drop("a").rows()
    assert rows == [(0, "spam"), (0, "ham"), (1, "ham"), (1, "spam")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLAGS + ROWS + "1,0,1\n", "Line 9 has 3 values for 4"),
        (FLAGS + ROWS + "1,,0,1\n", "Line 9 is no row"),
        (FLAGS + ROWS + "1,2,0,1\n", "Line 9 has '2' for attribute 'b'"),
        (FLAGS + ROWS + "1,0,0,1,{5}\n", "Line 9 has the row weight"),
        (FLAGS + ROWS + "{4 1}\n", "Line 9 has index 4"),
        (FLAGS + ROWS + "{1 1,1 0}\n", "Line 9 has index 1 twice"),
        (FLAGS + ROWS + "{1 1,2", "Line 9 is no row"),
        ("@attribute x real\n@attribute y {a}\n@data\nten,a\n", "Line 5 has 'ten' .* 'x'"),
        ("@attribute x real\n@attribute y {a}\n@data\n1,b\n", "Line 5 has 'b' .* 'y'"),
        ("@attribute bag relational\n", "Line 2 declares"),
        (FLAGS, "no @data"),
        (FLAGS + "@data\n", "no rows"),
        (FLAGS + FLAGS + "@data\n{}\n", "2 columns are named 'a'"),
        ("@attribute x real\n" + FLAGS + "@data\n1,0,0,1,1\n", "look like labels.*set.xml"),
        ("@attribute Class {a}\n@attribute x real\n@data\na,1\n", "'Class' or the last"),
    ],
)
def test_bad_files(text, message, saved):
    with pytest.raises(ValueError, match=f"set.arff: .*{message}"):
        read_file(saved("@relation r\n" + text, "set.arff"))


@pytest.mark.parametrize(
    ("xml", "message"), [(labels_xml("a", "z"), "no attribute: 'z'"), ("<labels", "set.xml")]
)
def test_a_bad_label_file_is_not_passed_over(xml, message, saved):
    saved(xml, "set.xml")
    with pytest.raises(ValueError, match=message):
        read_file(saved(f"@relation r\n{FLAGS}{ROWS}", "set.arff"))


WORD = st.text("ab1 ,%'\"\\é", min_size=1, max_size=4)
NUMBER = st.none() | st.just(0.0) | st.floats(allow_nan=False)


@settings(max_examples=150, deadline=None, database=None, derandomize=True)
@given(data=st.data(), levels=st.lists(WORD, min_size=1, unique=True), is_sparse=st.booleans())
def test_returns_what_liac_arff_wrote(data, levels, is_sparse, tmp_path_factory):
    row = st.tuples(NUMBER, st.none() | st.sampled_from(levels), WORD, st.sampled_from([1, 0]))
    rows = data.draw(st.lists(row, min_size=1, max_size=4))
    kinds = [("a b", "REAL"), ("level", levels), ("word", "STRING"), ("flag", ["1", "0"])]
    defaults = [0, levels[0], None, 1]
    sparse_rows = [{i: v for i, v in enumerate(row) if v != defaults[i]} for row in rows]
    written = sparse_rows if is_sparse else list(map(list, rows))
    path = tmp_path_factory.getbasetemp() / "written.arff"
    path.write_bytes(arff.dumps({"relation": "r", "attributes": kinds, "data": written}).encode())
    assert read_columns(path).X.rows() == rows
