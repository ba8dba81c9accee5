"""The body of a regular delimited file, parsed by polars on all cores.

Wherever polars might read a file otherwise than `Dialect.rows` does, the result is None.
"""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from featsift.arrays import Array
from featsift.data.files.dialect import Dialect
from featsift.data.files.layout import Layout, Row
from featsift.data.files.source import Source
from featsift.data.files.spellings import MISSING_AMONG_VALUES, NUMBER
from featsift.data.files.survey import BLOCK, body_bytes, survey

_INTEGERS = re.compile(r"(?:-?[0-9]{1,18}\n)+")
_FLOATS = re.compile(r"(?:-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\n)+")
_UNDER_COMMA = re.compile(NUMBER[","])
_HAS_DECIMAL_COMMA = re.compile(r"^[^\w\n]*[0-9. ]*[0-9],[0-9]", re.MULTILINE)
_TEXTS_WORTH_A_SURVEY = 3


def read_body(
    source: Source, dialect: Dialect, layout: Layout, head: list[Row], parse_numbers: bool
) -> tuple[pl.DataFrame, bool] | None:
    """The cells in columns named by position, with those of plain numbers parsed if allowed.

    With them comes `Survey.is_clean`.
    """
    if dialect.is_padded or not dialect.separator.isascii():
        return None
    dtypes, markers = _plain_numbers(head, dialect) if parse_numbers else ({}, {})
    data, mark = body_bytes(source, layout.start), dialect.separator
    # 007 may come late in a column that starts like one of integers.
    floats = {name: dtype for name, dtype in dtypes.items() if dtype == pl.Float64}
    if survey(data[:BLOCK], mark, floats != dtypes, False).has_padded_code:
        dtypes = floats
    has_text = len(layout.header) - len(dtypes) >= _TEXTS_WORTH_A_SURVEY
    with ThreadPoolExecutor(1) as pool:
        surveying = pool.submit(survey, data, mark, floats != dtypes, has_text)
        frame = _parse(source, dialect, layout, dtypes, markers)
        has_padded_code, is_clean = surveying.result()
    if has_padded_code:
        frame = _parse(source, dialect, layout, floats, markers)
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
    # polars fills a row that was cut short with nulls.
    if frame.to_series(-1).has_nulls() and _has_short_row(data, dialect, frame, n_lines):
        return None
    fractional = [name for name, dtype in frame.schema.items() if dtype == pl.Float64]
    totals = frame[fractional].sum().row(0, named=True) if fractional else {}
    with_nan = [name for name, total in totals.items() if math.isnan(total)]
    return frame.with_columns(pl.col(with_nan).fill_nan(None)), is_clean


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
        if marks and str(position) in dtypes:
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
            null_values=marks or None,
            truncate_ragged_lines=False,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None


def _without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Numbers come first, since one full column of them settles it at no cost."""
    rows, is_text = None, [dtype == pl.String for dtype in frame.dtypes]
    for *_, name in sorted(zip(is_text, frame.null_count().row(0), frame.columns, strict=True)):
        column = frame[name]
        if rows is None:
            is_filled = column.is_not_null()
            if column.dtype == pl.String:  # Comparing is much quicker than stripping.
                is_filled &= (column >= "!") & (column < "~")
            rows = (~is_filled).arg_true()
        rows = rows.filter(column[rows].cast(pl.String).fill_null("").str.strip_chars() == "")
        if rows.is_empty():
            return frame
    return frame.filter(~pl.int_range(pl.len()).is_in(pl.lit(rows).implode()))


def _has_short_row(data: Array, dialect: Dialect, frame: pl.DataFrame, n_lines: int) -> bool:
    """Count the separators; the blank rows among `n_lines` have all of theirs, or none."""

    def count_in(part: Array) -> int:
        blocks = (part[start : start + BLOCK] for start in range(0, len(part), BLOCK))
        return sum(int(np.count_nonzero(block == ord(dialect.separator))) for block in blocks)

    with ThreadPoolExecutor(n_threads := pl.thread_pool_size()) as pool:
        count = sum(pool.map(count_in, np.array_split(data, n_threads)))
    expected = {(frame.width - 1) * n_rows for n_rows in (n_lines, len(frame))}
    if count in expected:
        return False
    inside = pl.col(pl.String).str.count_matches(dialect.separator, literal=True).sum()
    return count - sum(column.item() for column in frame.select(inside)) not in expected
