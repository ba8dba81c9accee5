"""Parquet files and folders of them, whose columns keep their stored types."""

import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from featsift.data.files import limits
from featsift.data.files.contents import Contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, naming, reading_as
from featsift.data.folder import PARQUET_SUFFIXES

#: pandas and Dask store the row labels of a filtered frame, which often follow the target.
_ROW_LABELS = r"^__(index_level_\d+|null_dask_index)__$"
_N_STRETCHES, _SAMPLE_CELLS, _SAMPLE_ROWS = 50, 10**7, (2000, 100_000)
_WORKING_BYTES_PER_CELL = 48
_STDERR = 2
_stderr_lock = threading.Lock()


def read_parquet(source: Source, options: Options) -> Contents:
    """The size comes from the footers, before any row is read."""
    table, shape = scan(source)
    limits.check_cells(*shape)
    with reading_as("Parquet"), _without_panic_notes():
        frame = table.collect()
    return Contents(frame.columns, frame)


def read_sample(source: Source, n_rows: int) -> tuple[Contents, int]:
    """About so many rows, in stretches from all over the table, and the number of all rows."""
    table, (n_all, n_columns) = scan(source)
    limits.check_cells(min(n_rows, n_all), n_columns)
    n_stretches = min(_N_STRETCHES, n_rows) if n_rows < n_all else 1
    length = n_rows // n_stretches
    # The first and the last row are both in, since a sorted target has a rare class at one end.
    starts = np.linspace(0, max(0, n_all - length), n_stretches).astype(int).tolist()
    with reading_as("Parquet"), _without_panic_notes():
        frame = pl.concat([table.slice(start, length).collect().rechunk() for start in starts])
    return Contents(frame.columns, frame), n_all


def sample_size(path: Path, is_remote: bool) -> int | None:
    """How many of a folder's rows to hold, or None for all, which need memory several times over.

    `is_remote` asks for a sample even so, as a cluster reads the rest.
    """
    if not path.is_dir():
        return None
    with naming(path):
        n_rows, n_columns = scan(Source.at(path))[1]
    size = int(np.clip(_SAMPLE_CELLS // max(1, n_columns), *_SAMPLE_ROWS))
    is_large = n_rows * n_columns * _WORKING_BYTES_PER_CELL > limits.memory()
    return size if n_rows > size and (is_large or is_remote) else None


def copy_parquet(
    source: Source, names: Callable[[list[str]], list[str]], file: BinaryIO
) -> tuple[int, int]:
    """Stream the columns that `names` picks to a Parquet file; returns its shape."""
    table, (n_rows, _) = scan(source)
    position_of = {name: position for position, name in enumerate(table.collect_schema())}
    chosen = [position_of[name] for name in names(list(position_of))]
    with reading_as("Parquet"), _without_panic_notes():
        table.select(pl.nth(chosen)).sink_parquet(file)
    return n_rows, len(chosen)


def scan(source: Source) -> tuple[pl.LazyFrame, tuple[int, int]]:
    """The unread table and its shape. In a folder, a path like year=2024/ gives a column."""
    parts = find_parts(source.path) if source.is_folder else source.content
    with reading_as("Parquet"), _without_panic_notes():
        table = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
        if isinstance(parts, list):
            table = _with_partition_columns(table, source.path, parts)
        table = table.select(pl.exclude(_ROW_LABELS))
        return table, (table.select(pl.len()).collect().item(), len(table.collect_schema()))


def find_parts(folder: Path) -> list[Path]:
    """A folder's Parquet files, part 2 before part 10; those under _ or . are bookkeeping."""
    if (folder / "_delta_log").exists():
        raise ValueError("It is a Delta table, whose files include deleted rows: export it first.")
    parts = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in PARQUET_SUFFIXES
        and path.is_file()
        and not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
    ]
    if not parts:
        raise ValueError("It is a folder with no .parquet file: name one file.")
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _with_partition_columns(table: pl.LazyFrame, folder: Path, parts: list[Path]) -> pl.LazyFrame:
    """polars would also make columns of the folders above this one."""
    keys = {name.partition("=")[0] for name in parts[0].relative_to(folder).parent.parts}
    whole = pl.scan_parquet(parts, glob=False, hive_partitioning=True)
    foreign = set(whole.collect_schema()) - set(table.collect_schema()) - keys
    return whole.drop(foreign)


@contextmanager
def _without_panic_notes() -> Iterator[None]:
    """On some damaged files polars prints a Rust backtrace, past `sys.stderr`, before it raises."""
    with _stderr_lock, tempfile.TemporaryFile() as held, open(os.dup(_STDERR), "wb") as stderr:
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), _STDERR)
            held.seek(0)
            stderr.write(re.split(rb"\n?thread '[^\n]* panicked at ", held.read())[0])
