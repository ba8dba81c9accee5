"""Where the table is among the rows of a text file or a sheet: its header and its body."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

import polars as pl

from featsift.data.by_name import polars_columns
from featsift.data.files import limits
from featsift.data.files.cells import Cells
from featsift.data.files.contents import check_distinct, preview, tidy_name
from featsift.data.files.options import Options
from featsift.data.files.spellings import MISSING_AMONG_VALUES, starts_as_number

#: The number of a row's first line, and its cells.
Row = tuple[int, list[str]]

#: Rows that are looked at to find the header.
HEAD_ROWS = 200
_BATCH_CELLS = 1 << 20


@dataclass(frozen=True)
class Layout:
    """The header's cells as written, and the first line of data; `unit` is "Line" or "Row"."""

    header: list[str]
    start: int
    unit: str

    def body(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows of data, less any header that joining two files has left among them."""
        return (row for row in rows if row[0] >= self.start and row[1] != self.header)

    def collect(self, rows: Iterable[Row]) -> pl.DataFrame:
        """The body's cells, in columns that are named by position."""
        width = len(self.header)
        needed = max((i + 1 for i, name in enumerate(self.header) if name.strip()), default=width)
        body, batches, n_rows = self.body(rows), [], 0
        while batch := list(islice(body, _BATCH_CELLS // width + 1)):
            flat = []
            for line, cells in batch:
                if len(cells) != width:
                    if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
                        raise ValueError(self._ragged(line, cells))
                    cells = (cells + [""] * width)[:width]
                flat += cells
            limits.check_cells(n_rows := n_rows + len(batch), width)
            series = pl.Series(flat, dtype=pl.String)
            batches.append(pl.DataFrame({str(i): series[i::width] for i in range(width)}))
        return pl.concat(batches)

    def names(self, frame: pl.DataFrame) -> dict[str, str]:
        """The name for each column of the body, except those with neither a name nor a value."""
        names = {}
        for position, (cell, column) in enumerate(zip(self.header, frame.columns, strict=True)):
            if name := tidy_name(cell):
                names[column] = name
            elif (frame[column].cast(pl.String).str.strip_chars() != "").any():
                # pandas and R leave their row labels without a name.
                is_index = position == 0 and any(self.header) and "index" not in self.header
                names[column] = "index" if is_index else f"column_{position + 1}"
        check_distinct(list(names.values()))
        return names

    def cells(self, frame: pl.DataFrame, rows: Callable[[], Iterable[Row]], points: bool) -> Cells:
        """The body, ready for typing; `rows` is called again only to find a bad cell's line."""

        def place(row: int) -> tuple[str, int]:
            return self.unit, next(islice(self.body(rows()), row, None))[0]

        names = self.names(frame)
        return Cells(polars_columns(frame, list(names)), names, place, points)

    def _ragged(self, line: int, cells: list[str]) -> str:
        return (
            f"{self.unit} {line} has {len(cells)} field{'s' * (len(cells) > 1)} "
            f"({preview(cells)}) where the header has {len(self.header)}. Correct it, leave it out "
            f"with skip_rows={line}, or set separator= or header_row=."
        )


def filled(rows: Iterable[Row], options: Options) -> Iterator[Row]:
    """The rows that hold something and are not skipped."""
    skipped = set(options.skip_rows)
    return (row for row in rows if row[0] not in skipped and any(map(str.strip, row[1])))


def find_layout(head: list[Row], options: Options, unit: str) -> Layout:
    """Find the header among the first filled rows, below any title."""
    if options.header_row == 0 and head:
        return Layout([""] * len(head[0][1]), head[0][0], unit)
    lines = [line for line, _ in head]
    if options.header_row and options.header_row not in lines:
        raise ValueError(f"header_row is {options.header_row}, but that {unit.lower()} is empty.")
    if len(head) < 2:
        raise ValueError("It has no rows of data.")

    shape = _Shape([cells for _, cells in head[max(len(head) // 2, len(head) - 30) :]], options)
    at = lines.index(options.header_row) if options.header_row else shape.header_among(head[:-1])
    if at + 1 == len(head):
        raise ValueError("It has no rows of data.")
    (line, header), (below, first) = head[at : at + 2]
    if not options.header_row and shape.is_data(header):
        raise ValueError(
            f"{unit} {line} looks like data, not names ({preview(header)}). Set header_row=0 if "
            f"there is no header, or header_row={line} if these are the names."
        )
    if not options.header_row and first != header and shape.is_wording(first):
        raise ValueError(
            f"{unit}s {line} and {below} both look like headers ({preview(first)}). Set "
            f"header_row={below} if the second has the names, skip_rows={below} if it has units, "
            f"or header_row={line} if it is data."
        )
    return Layout(header, below, unit)


class _Shape:
    """Which columns of the body are in use, and which of those hold numbers."""

    def __init__(self, body: list[list[str]], options: Options) -> None:
        self.missing = MISSING_AMONG_VALUES.union(options.missing)
        self.used, self.numeric = [], []
        for position, column in enumerate(zip_longest(*body, fillvalue="")):
            cells = list(map(str.strip, column))
            if 2 * cells.count("") < len(body):
                self.used.append(position)
            values = self._values(cells)
            # Most columns are all numbers, which their first half shows.
            numbers = filter(starts_as_number, values)
            if next(islice(numbers, len(values) // 2, None), None) is not None:
                self.numeric.append(position)

    def header_among(self, head: list[Row]) -> int:
        """The first row that names every column, else the first that names most of them."""
        gaps: list[list[int]] = []
        for _, row in head:
            gaps.append([i for i in self.used if i >= len(row) or not row[i].strip()])
            if self.used and not gaps[-1]:  # It is both wide and full, so no later row counts.
                break
        wide = [at for at, lacking in enumerate(gaps) if 2 * len(lacking) <= len(self.used) - 1]
        full = [at for at, lacking in enumerate(gaps) if lacking in ([], [0])]
        if full and not (wide and self.is_data(head[full[0]][1])):
            return full[0]
        return min(wide + full, default=0)

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row has numbers above all the columns of numbers; years in a row are names."""
        values = self._values([cells[i] for i in self.numeric if i < len(cells)])
        if len(values) > 2 and all(value.isascii() and value.isdigit() for value in values):
            steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
            if steps == {1} and (values[0] == "0" or len(values[0]) == 4):
                return False
        return bool(values) and all(_is_bare(value) for value in values)

    def is_wording(self, cells: list[str]) -> bool:
        """Whether a row has words, and nothing but words, above the columns of numbers."""
        values = self._values([cells[i] for i in self.numeric if i < len(cells)])
        if not values:  # A dash is the unit of a count.
            return {cell.strip() for cell in cells} - {""} == {"-"}
        return not any(map(starts_as_number, values))

    def _values(self, cells: Iterable[str]) -> list[str]:
        return [cell for cell in map(str.strip, cells) if cell not in self.missing]


def _is_bare(value: str) -> bool:
    """Whether a cell is a number or a date and no name such as 1stFlrSF."""
    return starts_as_number(value) and not re.search(r"[^\W\d_]{2}", value)
