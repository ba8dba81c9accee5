"""Targets, options, limits, and files that hold no table."""

import gzip

import polars as pl
import pytest

from featsift.data.files import limits, read_columns, read_table

TABLE = "size [m],price,tag_a,tag_b\n1,2,0,1\n3,4,1,1\n"


@pytest.mark.parametrize(
    ("target", "labels"),
    [
        ("price", ["price"]),
        ("size [m]", ["size [m]"]),
        ("tag_*", ["tag_a", "tag_b"]),
        (["tag_b", "tag_?"], ["tag_b", "tag_a"]),
    ],
)
def test_targets(target, labels, saved):
    X, y = read_table(saved(TABLE), target)
    assert isinstance(y, pl.Series) == (len(labels) == 1)
    assert pl.DataFrame(y).columns == labels
    assert X.columns == [name for name in TABLE.split("\n")[0].split(",") if name not in labels]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (None, "target=; it has 'size \\[m\\]', 'price'"),
        ("Prize", "Did you mean 'price'"),
        ("z*", "The columns are 'size"),
        ("*", "no column besides the target"),
    ],
)
def test_bad_targets(target, message, saved):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        read_table(saved(TABLE), target)


def test_columns_to_apply_are_never_patterns(saved):
    with pytest.raises(ValueError, match=r"'tag_\*', which is no column"):
        read_columns(saved(TABLE), ["tag_*"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"separator": ";;"}, "separator must be one character"),
        ({"decimal": ";"}, "decimal must be"),
        ({"encoding": "klingon"}, "no known text encoding"),
        ({"header_row": -1}, "header_row must be"),
        ({"header_row": 9}, "header_row is 9"),
        ({"skip_rows": "x"}, "skip_rows must be"),
        ({"sheet": "a"}, "sheet= does not apply"),
        ({"text": "prize"}, "Did you mean 'price'"),
    ],
)
def test_bad_options(options, message, saved):
    with pytest.raises((ValueError, TypeError), match=message):
        read_table(saved(TABLE), "price", **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n \n", "no rows"),
        (b"a,b\n", "no rows"),
        (b"a,a\n1,2\n", "2 columns are named 'a'"),
        (b'[{"a": 1},\n{"a": 2}]', "JSON"),
        (b"<!DOCTYPE html>\n<p>Sign in</p>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 5\n", "Git LFS"),
        (b"PK\x03\x04" + bytes(40), "archive"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
        (gzip.compress(TABLE.encode())[:-9], "packed file"),
    ],
)
def test_files_that_hold_no_table(content, message, saved):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        read_table(saved(content), "a")


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv", "a")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"a,b\n" + b"1,2\n" * 100_000), "more than 0.25 MB unpacked"),
        (b"a,b\n" + b"1,2\n" * 40_000, "rows x 2 columns need 0.64 MB, and the limit is 0.5 MB"),
        (b"1 1:1 2000000000:1\n", "columns need"),
    ],
    ids=["packed", "long", "wide"],
)
def test_limits(content, message, saved, monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 10**6)
    with pytest.raises(ValueError, match=message):
        read_columns(saved(content))
