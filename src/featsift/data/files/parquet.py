"""Parquet files and folders of them, whose columns keep their stored types."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from featsift.data.files import limits
from featsift.data.files.contents import Contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, reading_as

#: pandas and Dask store the row labels of a filtered frame, which often follow the target.
_ROW_LABELS = r"^__(index_level_\d+|null_dask_index)__$"
_STDERR = 2
_stderr_lock = threading.Lock()


def read_parquet(source: Source, options: Options) -> Contents:
    """The size comes from the footers, before any row is read."""
    table, shape = scan(source)
    limits.check_cells(*shape)
    with reading_as("Parquet"), _without_panic_notes():
        frame = table.collect()
    return Contents(frame.columns, frame)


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
        if path.suffix.lower() in (".parquet", ".pq", ".parq")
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
