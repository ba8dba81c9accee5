"""The types of a table's columns, which settle each other's doubts."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl

from featsift.data.files.cells import Cells
from featsift.data.files.column import Readings, read_column
from featsift.data.files.contents import find_columns
from featsift.data.files.options import Options


def typed(cells: Cells, options: Options) -> pl.DataFrame:
    """Give each column its type. One that reads in two ways follows the file's other columns."""
    frame = cells.frame
    as_text = set(find_columns(options.text, list(cells.names.values()), "text="))
    written = [frame[name] for name, dtype in frame.schema.items() if dtype == pl.String]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        readings = list(pool.map(partial(read_column, cells, options, as_text), written))

    proven = {(r.option, *r.under) for r in readings if len(r.under) == 1}
    if pl.Float64 in frame.dtypes:
        proven.add(("decimal", "."))
    columns = []
    for column, reading in zip(written, readings, strict=True):
        if reading.only is not None:
            columns.append(reading.only)
            continue
        fitting = list(reading.under)
        if len(fitting) > 1:
            fitting = [choice for choice in fitting if (reading.option, choice) in proven]
            if cells.has_points and reading.option == "decimal" and not _has_comma(column):
                # The format's word holds, unless all other columns speak against it.
                fitting = [] if fitting == [","] else ["."]
        if len(fitting) != 1:
            raise ValueError(_ambiguity(cells, column, reading))
        columns.append(reading.under[fitting[0]])
    return frame.with_columns(columns)


def _has_comma(column: pl.Series) -> bool:
    return bool(column.str.contains(",", literal=True).any())


def _ambiguity(cells: Cells, column: pl.Series, reading: Readings) -> str:
    first, *others = reading.under.values()
    differs = pl.select(pl.any_horizontal(first != other for other in others)).to_series()
    row = differs.arg_max() or 0
    meanings = [f"{r[row]} with {reading.option}={key!r}" for key, r in reading.under.items()]
    return f"{cells.tell(row, column)}, which is {' and '.join(meanings)}: say which."
