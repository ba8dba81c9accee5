"""The public readers: a file's columns, split into features and target."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from featsift.arrays import BoolArray, IntArray
from featsift.data.files.contents import Contents, find_columns, preview, quoted_columns
from featsift.data.files.formats import read_contents
from featsift.data.files.options import Options, listed
from featsift.data.files.source import Source, naming

FilePath: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class FileTable:
    """A file's features, its target, and the features' names, which a sparse X cannot carry."""

    X: Any
    y: pl.Series | pl.DataFrame
    names: list[str]


def read_table(path: FilePath, target: Names = None, **options: Any) -> tuple[Any, Any]:
    """Read features and target from a CSV, TSV, Excel, Parquet, ARFF, svmlight, .mat or .npz file.

    A file that could be read in two ways is refused, with a message that names the option which
    settles it. Any of these files may be packed with gzip, bzip2 or xz. Rows that lack the target,
    or any one label, are left out with a warning that counts them.

    Parameters
    ----------
    path : str or path-like
        A file, or a folder of Parquet files.
    target : str or list of str, optional
        Column names or glob patterns. ARFF, svmlight, .mat and .npz files name their own.
    separator : str, optional
        The character between fields, or "tab".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding of a file that is not Unicode, such as "cp1252".
    date_order : {"dmy", "mdy", "ymd"}, optional
        How to read a date like 01/02/2024.
    header_row : int, optional
        The line or sheet row that holds the names, counted from 1; 0 if there is none.
    skip_rows : int or list of int, optional
        Lines or sheet rows to leave out, counted from 1.
    missing : str or list of str, optional
        Further spellings of a missing value.
    text : str or list of str, optional
        Names or patterns of columns that stay text, whatever they look like.
    sheet : str, optional
        The name of a workbook's sheet.

    Returns
    -------
    X : polars.DataFrame, or scipy.sparse.csr_array for a sparse file
    y : polars.Series, or polars.DataFrame for several labels

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If it is damaged, ambiguous or too large, or lacks the target.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flats.csv")
    ...     _ = path.write_text("area,rooms,price\\n61.5,2,210\\n80,?,305\\n")
    ...     X, y = read_table(path, target="price")
    >>> X.rows(), y.to_list()
    ([(61.5, 2), (80.0, None)], [210, 305])
    """
    table = read_file(path, target, **options)
    return table.X, table.y


def read_file(path: FilePath, target: Names = None, **options: Any) -> FileTable:
    """`read_table`, with the names of X's columns."""
    checked = Options.of(options)
    with naming(path):
        contents = read_contents(Source.at(Path(path).expanduser()), checked)
        labels = find_target(contents, target)
        rows = rows_with_target(contents, labels)
        table = split_contents(contents, labels, rows)
    if n_left_out := contents.n_rows - table.X.shape[0]:
        warnings.warn(
            f"{os.fspath(path)}: {n_left_out:,} of {contents.n_rows:,} rows have no target and "
            "are left out.",
            UserWarning,
            stacklevel=2,
        )
    return table


def find_target(contents: Contents, target: Names) -> list[str]:
    """The columns that `target` stands for, else those that the format names."""
    wanted = () if target is None else listed(target)
    labels = find_columns(wanted, contents.names, "target=") or contents.own_target()
    if not labels:
        raise ValueError(
            f"Say which column to predict with target=; it has {preview(contents.names)}."
        )
    return labels


def rows_with_target(contents: Contents, labels: list[str]) -> IntArray | None:
    """The rows in which every label has a value; None for all."""
    is_complete = np.ones(contents.n_rows, dtype=bool)
    for column in quoted_columns(contents.take(labels, dense=True)):
        if not (gaps := is_missing(column)).any():
            continue
        if gaps.all():
            raise ValueError(f"The target {column.name} is missing in every row.")
        if column.filter(~gaps).n_unique() == 1 < (~gaps).sum():
            raise ValueError(
                f"The target {column.name} has only {column.filter(~gaps)[0]!r} and gaps. If a "
                "gap means no, write 0 there."
            )
        is_complete &= ~gaps
    if not is_complete.any():
        raise ValueError("No row has a value for every label.")
    return None if is_complete.all() else np.flatnonzero(is_complete)


def is_missing(column: pl.Series) -> BoolArray:
    """Parquet has empty texts and NaN besides its nulls."""
    if column.dtype == pl.String:
        gaps = (column.str.len_bytes() == 0).fill_null(True)
    else:
        gaps = (column.fill_nan(None) if column.dtype.is_float() else column).is_null()
    return gaps.to_numpy() if gaps.any() else np.zeros(len(column), dtype=bool)


def split_contents(
    contents: Contents, labels: list[str], rows: IntArray | None, aside: Sequence[str] = ()
) -> FileTable:
    """These rows; the features are the columns that are neither labels nor set aside."""
    taken = {*labels, *aside}
    names = [name for name in contents.names if name not in taken]
    if not names:
        raise ValueError(f"It has no column besides the target{' left' * bool(aside)}.")
    X, y = contents.take(names), contents.take(labels, dense=True)
    if rows is not None:
        X, y = X[rows], y[rows]
    return FileTable(X, y if y.width > 1 else y.to_series(), names)
