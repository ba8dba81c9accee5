"""Parquet files, whose columns keep their stored types."""

import polars as pl

from featsift.data.files import limits
from featsift.data.files.contents import Contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, reading_as


def read_parquet(source: Source, options: Options) -> Contents:
    """The size comes from the file's footer, before any row is read."""
    with reading_as("Parquet"):
        table = pl.scan_parquet(source.content, glob=False, hive_partitioning=False)
        shape = table.select(pl.len()).collect().item(), len(table.collect_schema())
    limits.check_cells(*shape)
    with reading_as("Parquet"):
        # pandas stores the row labels of a filtered frame, which often follow the target.
        frame = table.select(pl.exclude(r"^__index_level_\d+__$")).collect()
    return Contents(frame.columns, frame)
