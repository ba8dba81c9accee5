"""Workbooks. Their cells take the same way as a CSV file's, being as untidy."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

import polars as pl
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from featsift.data.files import limits
from featsift.data.files.contents import Contents, preview
from featsift.data.files.layout import HEAD_ROWS, Row, filled, find_layout
from featsift.data.files.options import Options
from featsift.data.files.source import Source, reading_as
from featsift.data.files.totals import count_data_rows, typed_without_totals
from featsift.parameters import suggest

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)([0-9]+)"[^>/]*>')
_BYTES_PER_CELL = 64  # A value in calamine and another in Python.


def read_excel(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """The one visible sheet that holds something, or the one that the caller names.

    With `verbatim`, the columns hold each cell's own Python value.
    """
    _check_size(source)
    with reading_as("a workbook"), source.open() as file:
        workbook = CalamineWorkbook.from_filelike(file)
    with workbook:
        # The library cannot list the merged cells of an OpenDocument file.
        values = _sheet_values(workbook, options.sheet, not _is_open_document(source))

    def rows() -> Iterator[Row]:
        return filled(enumerate((list(map(_text, row)) for row in values), 1), options)

    head = list(islice(rows(), HEAD_ROWS + (options.header_row or 0)))
    layout = find_layout(head, options, "Row")
    cells = layout.cells(layout.collect(rows()), rows, points=True)
    if not verbatim:
        return cells.named(typed_without_totals(cells, options))
    body = islice(layout.body(rows()), count_data_rows(cells, options))
    data = [values[number - 1] for number, _ in body]
    own = {
        position: pl.Series([_own_value(row[int(position)]) for row in data], dtype=pl.Object)
        for position in cells.names
    }
    return cells.named(pl.DataFrame(own))


def _sheet_values(workbook: CalamineWorkbook, wanted: str | None, merged: bool) -> list[list[Any]]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    elif (wanted := str(wanted)) in names:
        names = [wanted]
    else:
        hint = suggest(wanted, names) or f" It has {preview(names)}."
        raise ValueError(f"It has no sheet named {wanted!r}.{hint}")
    with reading_as("a workbook"):
        loaded = (workbook.get_sheet_by_name(name, load_merged_cells=merged) for name in names)
        used = [sheet for sheet in loaded if sheet.height]
    if not used:
        raise ValueError("It has no rows of data.")
    # Notes stand in one column, and a table needs two: a feature and a target.
    used = [sheet for sheet in used if sheet.width > 1] or used
    if len(used) > 1:
        listing = preview([sheet.name for sheet in used])
        raise ValueError(f"It has {len(used)} sheets ({listing}): say which with sheet=.")
    with reading_as("a workbook"):
        values = used[0].to_python(skip_empty_area=False)
        # A cell that is merged downwards is shown in all its rows, and stored in the first.
        for (top, left), (bottom, right) in used[0].merged_cell_ranges if merged else []:
            for row in values[top + 1 : bottom + 1] if left == right < len(values[0]) else []:
                row[left] = values[top][left]
        return values


def _own_value(value: Any) -> Any:
    """A sheet holds every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**15:
        return int(value)
    return None if value == "" else value


def _text(value: Any) -> str:
    """A cell as text that reads back exactly, and in one way only."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    text = repr(value)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is ambiguous.


def _check_size(source: Source) -> None:
    """calamine fills the rectangle around a sheet's cells, and aborts if that does not fit."""
    if source.head(2) != b"PK":
        return
    with reading_as("a workbook"), source.open() as file, zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    limits.check_bytes(sum(member.file_size for member in members))
    for member in members:
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            with reading_as("a workbook"), source.open() as file, zipfile.ZipFile(file) as archive:
                xml = archive.read(member)
            n_rows, columns = 0, set()
            for cell in _FILLED_CELL.finditer(xml):
                columns.add(cell[1])
                n_rows = int(cell[2])
            limits.check_cells(
                n_rows, max(map(_column_number, columns), default=0), _BYTES_PER_CELL
            )


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(letters[::-1]))


def _is_open_document(source: Source) -> bool:
    return source.head(38).endswith(b"mimetype")
