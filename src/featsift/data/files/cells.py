"""A table's body as it is written, and where in the file each row is."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from featsift.data.files.contents import Contents, quoted


@dataclass(frozen=True, eq=False)
class Cells:
    """A table's body as it is written. Columns of plain numbers may be parsed already.

    Columns go by position until the end, since polars takes a name like ^a$ for a pattern.
    `place` gives a row's place in the file, such as ("Line", 12). `has_points` says that the
    format itself speaks for a decimal point, as commas between fields do. `is_clean` says that
    all cells are ASCII, and that none ends in white space.
    """

    frame: pl.DataFrame
    names: dict[str, str]
    place: Callable[[int], tuple[str, int]]
    has_points: bool
    is_clean: bool = False

    def named(self, frame: pl.DataFrame) -> Contents:
        frame = frame.clone()
        frame.columns = names = list(self.names.values())
        return Contents(names, frame)

    def holding(self, frame: pl.DataFrame) -> "Cells":
        return replace(self, frame=frame)

    def tell(self, row: int, column: pl.Series) -> str:
        """The start of a message about one cell."""
        unit, number = self.place(row)
        value = quoted(column[row].strip())
        return f"{unit} {number} has {value} in column {self.names[column.name]!r}"
