"""Rows of totals or averages below a table, which are no data."""

import math
import re
from contextlib import suppress

import polars as pl

from featsift.data.files.cells import Cells
from featsift.data.files.inference import typed
from featsift.data.files.options import Options
from featsift.data.files.spellings import MISSING

_LABEL = re.compile(
    r"\s*(?:(?:grand )?totals?|sum|average|mean|summe|gesamt|totale|"
    r"totaal|итого|合计|合計)\s*:?\s*",
    re.IGNORECASE,
)
_TOLERANCE = 5e-3  # A spreadsheet saves numbers as it shows them, rounded.


def typed_without_totals(cells: Cells, options: Options) -> pl.DataFrame:
    """Type the columns, and leave out last rows whose numbers are the sums or means of the rest."""
    written = cells.frame
    n_rows, labels = len(written), {}
    while n_rows > 2 and (label := _label(written.row(n_rows - 1, named=True))):
        n_rows -= 1
        labels[n_rows] = label
    if not labels:
        frame = typed(cells, options)
        last = [value for value in frame.row(-1) if value is not None] if n_rows > 3 else []
        is_total = 2 <= len(last) < frame.width and _sums(frame, -1, -1, False) == len(last)
        return typed(cells.holding(written[:-1]), options) if is_total else frame

    unlabelled = written
    for row, name in labels.items():
        unlabelled = unlabelled.with_columns(unlabelled[name].clone().scatter(row, None))
    frame = typed(cells.holding(unlabelled), options)
    numbers = frame.select(pl.selectors.numeric())
    for row, name in labels.items():
        n_numbers = sum(value is not None for value in numbers.row(row)) if numbers.width else 0
        if 2 * _sums(frame, n_rows, row, True) > n_numbers:
            continue
        others = frame.drop(name)
        if any(column[row] is None and not column[:n_rows].has_nulls() for column in others):
            raise ValueError(
                f"{cells.tell(row, written[name])} and looks like no row of data: leave it out "
                f"with skip_rows={cells.place(row)[1]}."
            )
        return typed(cells, options)  # Total is also a company.
    return typed(cells.holding(written[:n_rows]), options)


def count_data_rows(cells: Cells, options: Options) -> int:
    """The rows that `typed_without_totals` keeps. Few tables need to be typed for that."""
    last = cells.frame.row(-1, named=True)
    is_labelled = _label(last) is not None
    if is_labelled or any((cell or "").strip() in MISSING for cell in last.values()):
        with suppress(*([] if is_labelled else [ValueError])):
            return len(typed_without_totals(cells, options))
    return len(cells.frame)


def _label(row: dict[str, object]) -> str | None:
    """The column in which the row calls itself a total, if that is all its text."""
    texts = {name: cell for name, cell in row.items() if isinstance(cell, str)}
    words = {name: cell for name, cell in texts.items() if re.match(r"\s*[^\W\d_]{2}", cell)}
    words = {name: cell for name, cell in words.items() if cell not in MISSING}
    labels = [name for name, cell in words.items() if _LABEL.fullmatch(cell)]
    return labels[0] if len(labels) == len(words) == 1 else None


def _sums(frame: pl.DataFrame, end: int, row: int, or_means: bool) -> int:
    """In how many columns `row` holds the sum, or the mean, of the rows before `end`."""
    count = 0
    for column in frame.select(pl.selectors.numeric()):
        above, value = column[:end].cast(pl.Float64), column[row]
        if value is not None and (above != 0).sum() > 1:
            total = float(above.sum())
            expected = [total, total / above.count()] if or_means else [total]
            count += any(math.isclose(value, each, rel_tol=_TOLERANCE) for each in expected)
    return count
