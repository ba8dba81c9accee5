"""The rows of an ARFF file, dense or sparse, parsed as whole columns and not value by value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np
import polars as pl
from scipy import sparse

from featsift.arrays import IntArray
from featsift.data.files import limits
from featsift.data.files.arff_header import (
    BARE,
    QUOTED,
    Attribute,
    find_labels,
    read_header,
    unquote,
)
from featsift.data.files.contents import Contents, quoted
from featsift.data.files.options import Options
from featsift.data.files.source import Source, decode

_VALUE = rf"(?:{QUOTED}|{BARE})"
_PAIR = rf"[0-9]{{1,9}}\s+{_VALUE}"
_DENSE_ROW = rf"^{_VALUE}(?:(?:\s*,\s*|\s+){_VALUE})*\s*,?$"
_SPARSE_ROW = rf"^\{{\s*(?:{_PAIR}(?:\s*,\s*{_PAIR})*\s*,?\s*)?\}}$"
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d"}
_JAVA_DATE |= {"HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%3f", "Z": "%z", "'": ""}


@dataclass(frozen=True)
class _Cells:
    """Values as written, with the row and column of each, and the line of each row."""

    tokens: pl.Series
    rows: IntArray
    columns: IntArray
    lines: IntArray

    def __getitem__(self, chosen: IntArray) -> "_Cells":
        return _Cells(self.tokens[chosen], self.rows[chosen], self.columns[chosen], self.lines)

    def refuse(self, cell: int, attribute: Attribute) -> NoReturn:
        expected = "one of its declared levels" if attribute.levels else f"a {attribute.kind}"
        raise ValueError(
            f"Line {self.lines[self.rows[cell]]} has {quoted(self.tokens[cell])} for attribute "
            f"{attribute.name!r}, which is not {expected}."
        )


def read_arff(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """Numbers and 0/1 attributes of a file with sparse rows stay sparse."""
    lines = decode(source.head(), options.encoding).replace("\r\n", "\n").replace("\r", "\n")
    all_lines = lines.split("\n")
    relation, attributes, start = read_header(all_lines)
    rows = pl.Series(all_lines[start:], dtype=pl.String).str.strip_chars()
    if rows.str.contains("%", literal=True).any():
        rows = rows.str.extract(rf"^((?:{_VALUE}|[^%])*)").str.strip_chars()
    numbers = (rows != "").arg_true().to_numpy()
    if not len(numbers):
        raise ValueError("It has no rows of data.")
    rows = rows[numbers]
    cells = _split(rows, numbers + start + 1, len(attributes))

    names = [attribute.name for attribute in attributes]
    is_sparse = rows.str.starts_with("{").any()
    if verbatim and not is_sparse:
        attributes = [Attribute(name, "text") for name in names]
    is_numeric = np.array([attribute.kind in ("number", "flag") for attribute in attributes])
    matrix = _numbers(cells, attributes, is_numeric)
    # An omitted value is the first level, so {1,0} does not leave out zeros.
    in_frame = [
        position
        for position, attribute in enumerate(attributes)
        if not (is_sparse and is_numeric[position]) or attribute.levels[:1] == ("1",)
    ]
    limits.check_cells(len(rows), len(in_frame))
    frame = pl.DataFrame(
        {names[column]: _column(cells, matrix, column, attributes[column]) for column in in_frame}
    )
    matrix.eliminate_zeros()
    labels: Callable[[], list[str]] = partial(find_labels, source.plain_path, relation, attributes)
    return Contents(names, frame, matrix if is_sparse else None, labels)


def _split(rows: pl.Series, lines: IntArray, width: int) -> _Cells:
    is_sparse = rows.str.starts_with("{").to_numpy()
    if (bad := (~rows.str.contains(f"{_DENSE_ROW}|{_SPARSE_ROW}")).arg_true()).len():
        row = rows[bad[0]]
        if weight := re.search(r",\s*(\{[^{}]*\})$", row):
            raise ValueError(
                f"Line {lines[bad[0]]} has the row weight {quoted(weight[1])}: "
                "make the weights an attribute."
            )
        raise ValueError(f"Line {lines[bad[0]]} is no row of ARFF values: {quoted(row)}.")
    is_plain = not is_sparse.any() and not rows.str.contains(r"""['"\s]|,$""").any()
    split = rows.str.split(",") if is_plain else rows.str.extract_all(_VALUE)
    counts = split.list.len().to_numpy().astype(np.int64)
    for row in np.flatnonzero(~is_sparse & (counts != width))[:1]:
        raise ValueError(f"Line {lines[row]} has {counts[row]} values for {width} attributes.")

    tokens = split.filter(counts > 0).explode()
    row_of = np.repeat(np.arange(len(rows)), counts)
    columns = np.arange(len(tokens)) - np.repeat(np.cumsum(counts) - counts, counts)
    if not is_sparse.any():
        return _Cells(tokens, row_of, columns, lines)
    is_index = is_sparse[row_of] & (columns % 2 == 0)
    indices = np.flatnonzero(is_index)
    columns[indices + 1] = tokens[indices].cast(pl.Int64).to_numpy()
    cells = _Cells(tokens, row_of, columns, lines)[np.flatnonzero(~is_index)]
    places = np.sort(cells.rows * width + cells.columns, kind="stable")
    for cell in np.flatnonzero(cells.columns >= width)[:1]:
        raise ValueError(
            f"Line {lines[cells.rows[cell]]} has index {cells.columns[cell]}, but the attributes "
            f"run from 0 to {width - 1}."
        )
    for place in places[1:][np.diff(places) == 0][:1]:
        raise ValueError(f"Line {lines[place // width]} has index {place % width} twice.")
    return cells


def _numbers(cells: _Cells, attributes: list[Attribute], is_numeric: IntArray) -> sparse.csc_array:
    """The values of numbers and flags; for other attributes, each cell's position plus one."""
    tokens = cells.tokens.str.strip_chars("'\"")
    parsed = tokens.cast(pl.Float64, strict=False)
    values = parsed.to_numpy()
    is_flag = np.array([attribute.kind == "flag" for attribute in attributes])[cells.columns]
    is_bad = parsed.is_null().to_numpy() | (is_flag & (values != 0) & (values != 1))
    is_bad &= is_numeric[cells.columns] & (tokens != "?").to_numpy()
    for cell in np.flatnonzero(is_bad)[:1]:
        cells.refuse(int(cell), attributes[cells.columns[cell]])
    values = np.where(is_numeric[cells.columns], values, np.arange(1, len(values) + 1))
    places = (cells.rows.astype(np.int32), cells.columns.astype(np.int32))
    return sparse.csc_array((values, places), shape=(len(cells.lines), len(attributes)))


def _column(
    cells: _Cells, matrix: sparse.csc_array, column: int, attribute: Attribute
) -> pl.Series:
    """One attribute in full, with its default in the rows that omit it."""
    span = slice(*matrix.indptr[column : column + 2])
    rows, stored = matrix.indices[span], matrix.data[span]
    if attribute.kind in ("number", "flag"):
        values = np.full(matrix.shape[0], float(attribute.levels[0] if attribute.levels else 0))
        values[rows] = stored
        series = pl.Series(values, nan_to_null=True)
        return series.cast(pl.UInt8) if attribute.levels else series

    cells = cells[stored.astype(np.int64) - 1]
    meaning = {token: None if token == "?" else unquote(token) for token in cells.tokens.unique()}
    text = cells.tokens.replace_strict(meaning, return_dtype=pl.String)
    parsed = text
    if attribute.kind == "nominal":
        parsed = text.cast(pl.Enum(attribute.levels), strict=False)
    elif attribute.kind == "date":
        java = attribute.date_format or "yyyy-MM-dd'T'HH:mm:ss"
        pattern = re.sub("|".join(_JAVA_DATE), lambda part: _JAVA_DATE[part[0]], java)
        parsed = text.str.to_datetime(pattern, time_unit="us", strict=False)
    for cell in (parsed.is_null() & text.is_not_null()).arg_true()[:1]:
        cells.refuse(cell, attribute)
    default = pl.Series([attribute.levels[0] if attribute.levels else None], dtype=parsed.dtype)
    positions = np.zeros(matrix.shape[0], dtype=np.int64)
    positions[rows] = np.arange(1, len(rows) + 1)
    return pl.concat([default, parsed])[positions]
