"""CSV files."""

import polars as pl

from featsift.data.files.contents import Contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, reading_as


def read_delimited(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """A table with its names in the first line."""
    with reading_as("CSV"):
        frame = pl.read_csv(
            source.content,
            separator=options.separator or ",",
            infer_schema=not verbatim,
            infer_schema_length=None,
            null_values=None if verbatim else ["NA", "?"],
            glob=False,
        )
    return Contents(frame.columns, frame)
