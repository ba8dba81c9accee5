"""A file's columns by the part that they play in a selection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from featsift.arrays import Array, IntArray
from featsift.data.files.contents import Contents, find_columns, quoted
from featsift.data.files.formats import read_contents
from featsift.data.files.options import Options
from featsift.data.files.reading import find_target, naming, split_contents
from featsift.data.files.source import Source
from featsift.data.table import Table

#: Text that sorts as time does, such as 2024-01 or 2024Q1, if all of it is equally long.
_PERIOD = r"^[0-9]{4}[-/. ]?[A-Z]?[0-9]+$"


@dataclass(frozen=True, eq=False)
class Study:
    """The rows that have a target, in time order if there is a time.

    `groups` and `times` are codes from 0; equal times have equal codes.
    """

    table: Table
    y: Any
    target: list[str]
    groups: IntArray | None
    times: IntArray | None
    weights: Array | None
    dropped: list[str]
    n_left_out: int


def read_study(
    path: Path,
    target: Sequence[str] | None,
    drop: Sequence[str],
    roles: Mapping[str, str | None],
    options: Mapping[str, Any],
) -> Study:
    """`roles` names the columns for "groups", "time" and "weights", which are then no features."""
    checked = Options.of(dict(options))
    with naming(path):
        contents = read_contents(Source.at(path), checked)
        labels = find_target(contents, target)
        named = {
            role: find_columns([name], contents.names, role + "=", patterns=False)[0]
            for role, name in roles.items()
            if name is not None
        }
        for role, name in named.items():
            if name in labels:
                raise ValueError(f"{name!r} is the target, so {role}= cannot name it as well.")
        dropped = [n for n in find_columns(drop, contents.names, "drop=") if n not in labels]
        file = split_contents(contents, labels, [*dropped, *named.values()])

        assert file.y is not None
        rows = _rows_with_target(file.y if isinstance(file.y, pl.DataFrame) else file.y.to_frame())
        columns = {role: _complete(contents, name, rows, role) for role, name in named.items()}
        if "time" in columns:
            order = np.argsort(_codes(_as_time(columns["time"])), kind="stable")
            rows, columns = rows[order], {role: column[order] for role, column in columns.items()}
        if "weights" in columns and not columns["weights"].dtype.is_numeric():
            raise ValueError(f"weights= needs numbers, and {named['weights']!r} holds none.")

    table, y = Table.wrap(file.X, file.names), file.y
    if not np.array_equal(rows, np.arange(contents.n_rows)):
        table, y = Table.wrap(file.X[rows], file.names), y[rows]
    return Study(
        table,
        y,
        labels,
        _codes(columns["groups"]) if "groups" in columns else None,
        _codes(_as_time(columns["time"])) if "time" in columns else None,
        columns["weights"].cast(pl.Float64).to_numpy() if "weights" in columns else None,
        dropped,
        contents.n_rows - len(rows),
    )


def _is_missing(column: pl.Series) -> Array:
    if column.dtype == pl.String:  # Parquet has empty texts besides its nulls.
        return (column.fill_null("") == "").to_numpy()
    return (column.fill_nan(None) if column.dtype.is_float() else column).is_null().to_numpy()


def _rows_with_target(labels: pl.DataFrame) -> IntArray:
    rows = np.flatnonzero(~np.any([_is_missing(column) for column in labels], axis=0))
    if len(rows) < 2:
        raise ValueError(f"Selection needs two rows with a target, and it has {len(rows)}.")
    return rows


def _complete(contents: Contents, name: str, rows: IntArray, role: str) -> pl.Series:
    column: pl.Series = contents.take([name], dense=True).to_series()[rows]
    if (is_missing := _is_missing(column)).any():
        raise ValueError(
            f"{role}= needs a value in every row, but {name!r} lacks {is_missing.sum()}, first "
            f"in data row {rows[is_missing.argmax()] + 1}."
        )
    return column


def _as_time(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        return column
    text = column.cast(pl.String)
    is_even = text.str.len_chars() == len(text[0])
    is_sortable = text.str.contains(rf"{_PERIOD}|^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[-0-9T:. ]*Z?$")
    if not (fits := is_even & (is_sortable | text.str.contains("^[0-9]+$"))).all():
        raise ValueError(
            f"time= needs dates, numbers or periods like 2024-01, but {column.name!r} has "
            f"{quoted(text.filter(~fits)[0])}."
        )
    return text


def _codes(column: pl.Series) -> IntArray:
    return column.rank("dense").to_numpy().astype(np.intp) - 1
