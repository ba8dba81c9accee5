"""A folder of Parquet files as Dask frames."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from featsift.extras import import_optional
from featsift.parameters import suggest

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
#: Larger files are cut at their row groups. A worker holds a few partitions for each thread.
_PARTITION_SIZE = "64MB"


def open_folder(path: str | os.PathLike[str], target: str | Sequence[str]) -> tuple[Any, Any]:
    """Open the Parquet files in a folder and its subfolders as one table, without reading rows.

    Parameters
    ----------
    path : str or path-like
    target : str or list of str
        The target column, or the label columns.

    Returns
    -------
    X : dask.dataframe.DataFrame
    y : dask.dataframe.Series, or DataFrame for several labels
    """
    read_parquet = import_optional("dask.dataframe", "Reading a folder in parts").read_parquet
    folder = Path(path)
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder.")
    if not any(file.suffix in PARQUET_SUFFIXES for file in folder.rglob("*")):
        raise ValueError(f"{folder} holds no .parquet file.")
    table = read_parquet(folder, split_row_groups="adaptive", blocksize=_PARTITION_SIZE)
    names = [target] if isinstance(target, str) else list(target)
    if not names:
        raise ValueError("target names no column.")
    for name in names:
        if name not in table.columns:
            hint = suggest(name, table.columns)
            raise ValueError(f"The target {name!r} is no column in {folder}.{hint}")
    return table.drop(columns=names), table[names if len(names) > 1 else names[0]]
