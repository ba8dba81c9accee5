"""Targets, options, limits, and files that hold no table."""

import gzip
import io

import polars as pl
import pytest

from featsift.data.files import limits, read_table
from featsift.data.files.copying import copy_columns
from featsift.data.files.roles import read_study
from tests.files.support import read_columns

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


@pytest.mark.parametrize(("target", "rows"), [("a", [1, 3, 4, 5]), (["a", "b"], [1, 4, 5])])
def test_rows_with_no_target_are_left_out_and_counted(target, rows, saved):
    path = saved("x,a,b\n1,0,1\n2,?,0\n3,1,\n4,1,0\n5,0,0\n")
    with pytest.warns(UserWarning, match=f"{5 - len(rows)} of 5 rows have no target"):
        X, y = read_table(path, target)
    assert (X["x"].to_list(), len(y)) == (rows, len(rows))


def test_a_gap_that_means_no_is_not_taken_for_missing(saved):
    with pytest.raises(ValueError, match="'a' has only 1 and gaps"):
        read_table(saved("x,a,b\n1,1,1\n2,,0\n3,1,0\n"), ["a", "b"])


@pytest.mark.parametrize(
    "times", ["3|10|2", "2024-02|2024-10|2023-12", "28/02/2024|01/03/2024|13/01/2024"]
)
def test_a_study_is_in_time_order(times, saved):
    rows = zip("abc", times.split("|"), "123", "456", strict=True)
    path = saved("\n".join(["x,^t$,w,y", *map(",".join, rows)]))
    study = read_study(path, "y", time="^t$", weights="w")
    assert (study.X.names, study.X.native["x"].to_list()) == (["x"], ["c", "a", "b"])
    assert (study.y.to_list(), study.weights.tolist()) == ([6, 4, 5], [3, 1, 2])


@pytest.mark.parametrize(
    ("role", "message"),
    [({"time": "month"}, "'month' has 'May'"), ({"groups": "shop"}, "'shop' lacks 1, first in")],
)
def test_a_role_that_a_column_cannot_play(role, message, saved):
    with pytest.raises(ValueError, match=message):
        read_study(saved("month,shop,y\nMay,1,0\nJuly,,1\n"), "y", **role)


def test_columns_to_apply_are_never_patterns(saved, tmp_path):
    with pytest.raises(ValueError, match=r"'tag_\*', which is no column"):
        copy_columns(saved(TABLE), ["tag_*"], io.BytesIO(), tmp_path / "out.csv")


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
        (gzip.compress(TABLE.encode(), mtime=0)[:-9], "packed file"),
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
