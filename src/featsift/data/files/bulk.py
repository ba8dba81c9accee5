"""The body of a regular delimited file, parsed by polars on all cores.

Wherever polars might read a file otherwise than `Dialect.rows` does, the result is None.
"""

import re
from typing import Any

import numpy as np
import polars as pl

from featsift.data.files.dialect import Dialect
from featsift.data.files.layout import Layout, Row
from featsift.data.files.source import Source
from featsift.data.files.spellings import MISSING_AMONG_VALUES, NUMBER

_INTEGERS = re.compile(r"(?:-?[0-9]{1,18}\n)+")
_FLOATS = re.compile(r"(?:-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\n)+")
_UNDER_COMMA = re.compile(NUMBER[","])
_HAS_DECIMAL_COMMA = re.compile(r"^[^\w\n]*[0-9. ]*[0-9],[0-9]", re.MULTILINE)
_BLOCK = 1 << 18  # Small enough to stay in the processor's cache.


def read_body(
    source: Source, dialect: Dialect, layout: Layout, head: list[Row], parse_numbers: bool
) -> pl.DataFrame | None:
    """The cells in columns named by position, with those of plain numbers parsed if allowed."""
    if dialect.is_padded or not dialect.separator.isascii():
        return None
    n_separators, has_padded_code = _scan(source, dialect.separator, layout.start)
    dtypes, markers = _plain_numbers(head, dialect) if parse_numbers else ({}, {})
    if has_padded_code:  # 007 may come late in a column that starts like one of integers.
        dtypes = {name: dtype for name, dtype in dtypes.items() if dtype != pl.Int64}
    frame = _parse(source, dialect, layout, dtypes, markers)
    if frame is None and dtypes:
        frame = _parse(source, dialect, layout, {}, {})
    if frame is None:
        return None

    n_lines = len(frame)
    frame = _without_blank_rows(frame)
    if len(frame) < n_lines and markers:  # A row of nothing but NA is not blank.
        return read_body(source, dialect, layout, head, parse_numbers=False)
    first = frame.to_series()
    if frame.is_empty() or (first.dtype == pl.String and (first == layout.header[0]).any()):
        return None
    if frame.to_series(-1).has_nulls():  # polars fills a row that was cut short with nulls.
        full = {(frame.width - 1) * n_rows for n_rows in (n_lines, len(frame))}
        if n_separators not in full:
            inside = pl.col(pl.String).str.count_matches(dialect.separator, literal=True).sum()
            if n_separators - sum(column.item() for column in frame.select(inside)) not in full:
                return None
    sums = frame.select(pl.col(pl.Float64)).sum()
    return frame.with_columns(pl.col(c.name for c in sums if c.is_nan().item()).fill_nan(None))


def _plain_numbers(head: list[Row], dialect: Dialect) -> tuple[dict[str, Any], dict[str, str]]:
    """The dtypes of columns that start with nothing but plain numbers, and their missing marks."""
    dtypes: dict[str, Any] = {}
    markers = {}
    has_commas, has_points = False, dialect.separator == ","
    for position, column in enumerate(zip(*(cells for _, cells in head), strict=False)):
        distinct = set(column)
        values, marks = distinct - MISSING_AMONG_VALUES, distinct & MISSING_AMONG_VALUES - {""}
        text = "\n".join(values) + "\n"
        has_commas = has_commas or ("," in text and bool(_HAS_DECIMAL_COMMA.search(text)))
        if len(marks) > 1:
            continue
        if _INTEGERS.fullmatch(text):
            dtypes[str(position)] = pl.Int64
        elif "." in text and _FLOATS.fullmatch(text):
            dtypes[str(position)] = pl.Float64
            has_points = has_points or not all(map(_UNDER_COMMA.match, values))
        if marks:
            markers[str(position)] = marks.pop()
    if has_commas or not has_points:  # 1.234 may be a thousand and more.
        dtypes = {name: dtype for name, dtype in dtypes.items() if dtype != pl.Float64}
    return dtypes, markers


def _parse(
    source: Source, dialect: Dialect, layout: Layout, dtypes: dict[str, Any], marks: dict[str, str]
) -> pl.DataFrame | None:
    try:
        return pl.read_csv(
            source.content,
            has_header=False,
            skip_lines=layout.start - 1,
            separator=dialect.separator,
            quote_char='"' if dialect.is_quoted else None,
            schema={str(i): dtypes.get(str(i), pl.String) for i in range(len(layout.header))},
            null_values={name: mark for name, mark in marks.items() if name in dtypes} or None,
            truncate_ragged_lines=False,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None


def _without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Numbers come first, since one full column of them settles it at no cost."""
    rows = None
    for column in sorted(
        frame, key=lambda column: (column.dtype == pl.String, column.null_count())
    ):
        cells = column if rows is None else column[rows]
        is_blank = cells.is_null()
        if cells.dtype == pl.String:
            is_blank |= cells.str.strip_chars() == ""
        rows = is_blank.arg_true() if rows is None else rows.filter(is_blank)
        if rows.is_empty():
            return frame
    return frame.filter(~pl.int_range(pl.len()).is_in(pl.lit(rows).implode()))


def _scan(source: Source, separator: str, start: int) -> tuple[int, bool]:
    """The number of separators in the body, and whether a field starts with 0 and a digit."""
    n_separators, has_padded_code = 0, False
    with source.open() as file:
        for _ in range(start - 1):
            file.readline()
        while block := file.read(_BLOCK):
            data = np.frombuffer(b"\n" + block + file.readline(), np.uint8)
            starts = data == ord(separator)
            n_separators += int(np.count_nonzero(starts))
            if not has_padded_code:
                starts |= (data == ord("\n")) | (data == ord('"'))
                is_padded = starts[:-2] & (data[1:-1] == ord("0")) & (data[2:] - ord("0") < 10)
                has_padded_code = bool(is_padded.any())
    return n_separators, has_padded_code
