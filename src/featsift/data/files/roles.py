"""A file's columns by the part that they play in a selection."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from featsift.arrays import FloatArray, IntArray
from featsift.data.files.contents import Contents, find_columns, quoted, quoted_columns
from featsift.data.files.formats import check_options, read_contents
from featsift.data.files.options import Options, listed
from featsift.data.files.parquet import read_sample
from featsift.data.files.partitioned import Whole, open_whole
from featsift.data.files.reading import (
    FilePath,
    Names,
    find_target,
    is_missing,
    rows_with_target,
    split_contents,
)
from featsift.data.files.source import Source, naming
from featsift.data.table import Table
from featsift.parameters import check_number

#: Text that sorts as time does, such as 2024-01 or 2024Q1, if all of it is equally long.
_SORTABLE = r"^[0-9]{4}[-/. ]?[A-Z]?[0-9]+$|^[0-9]{4}-[0-9]{2}-[0-9]{2}[-0-9T:. ]*Z?$|^[0-9]+$"
_ROLES = {"groups": "the groups", "time": "the time", "weights": "the row weights"}


@dataclass(frozen=True, eq=False)
class Study:
    """The rows that have a target, in time order if there is a time.

    `X` keeps its names even if it is sparse, and goes to `fit` and `assess` as it is. `groups` and
    `times` are codes from 0. `columns` are all but the target, and `left_out` says why some of
    them are not in `X`. `n_rows_in_all` is None unless the rows are a sample.
    """

    path: Path
    X: Table
    y: Any
    target: list[str]
    columns: list[str]
    left_out: dict[str, str]
    roles: dict[str, str]
    n_rows_left_out: int
    n_rows_in_all: int | None
    groups: IntArray | None = None
    times: IntArray | None = None
    weights: FloatArray | None = None

    def without(self, reasons: Mapping[str, str]) -> "Study":
        """The same study less these columns."""
        if not reasons:
            return self
        stays = np.flatnonzero([name not in reasons for name in self.X.names])
        return replace(self, X=self.X.part(columns=stays), left_out=self.left_out | dict(reasons))

    def whole(self) -> Whole:
        """All rows of a sampled folder: `X`, `y`, `groups` and `weights` as Dask collections."""
        return open_whole(self.path, self.target, self.X.names, self.roles)


def read_study(
    path: FilePath,
    target: Names = None,
    *,
    drop: Names = None,
    groups: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    sample: int | None = None,
    **options: Any,
) -> Study:
    """Read a file as `featsift select` does, with its groups, time order and row weights.

    Parameters
    ----------
    path, target, **options
        As in `read_table`.
    drop : str or list of str, optional
        Names or patterns of columns to leave out.
    groups, time, weights : str, optional
        The column in each of these roles, which is then no feature. Rows are sorted by `time`.
    sample : int, optional
        The most rows to read of a Parquet folder.

    Returns
    -------
    Study
        Its `X`, `y`, `groups` or `times`, and `weights` go to `fit` and `assess`. `X.native` is the
        frame or sparse array, and `X.names` its columns. `n_rows_left_out` counts the rows with no
        target. Of a sampled folder, `whole()` opens all rows with Dask.
    """
    checked = Options.of(options)
    with naming(path):
        source, n_rows = Source.at(Path(path).expanduser()), 0
        if sample is not None and source.is_folder:
            check_number("sample", sample, 2, whole=True)
            check_options(source, checked)
            contents, n_rows = read_sample(source, sample)
        else:
            contents = read_contents(source, checked)
        roles = {"groups": groups, "time": time, "weights": weights}
        labels, named, left_out = _cast_columns(contents, target, drop, roles)
        taken = rows_with_target(contents, labels)
        rows = np.arange(contents.n_rows) if taken is None else taken
        if len(rows) < 2:
            raise ValueError("Selection needs two rows with a target, and it has one.")
        columns = {role: _complete(contents, name, rows, role) for role, name in named.items()}
        values = {role: _READERS[role](column) for role, column in columns.items()}
        if "time" in values:
            order = np.argsort(values["time"], kind="stable")
            taken, values = rows[order], {role: value[order] for role, value in values.items()}
        file = split_contents(contents, labels, taken, list(left_out))
    return Study(
        source.path,
        Table.wrap(file.X, file.names),
        file.y,
        labels,
        [name for name in contents.names if name not in labels],
        left_out,
        named,
        contents.n_rows - len(rows),
        n_rows if n_rows > contents.n_rows else None,
        *map(values.get, _ROLES),
    )


def _cast_columns(
    contents: Contents, target: Names, drop: Names, roles: Mapping[str, str | None]
) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """The labels, the column of each role, and why each of the other non-features is none."""
    labels = find_target(contents, target)
    wanted_gone = listed(drop or ())
    # A label goes by its exact name only: Sale* is meant for the columns beside SalePrice.
    labels = [label for label in labels if label not in wanted_gone]
    if not labels:
        raise ValueError("drop= names the target.")
    dropped = [n for n in find_columns(wanted_gone, contents.names, "drop=") if n not in labels]
    left_out, named = dict.fromkeys(dropped, "dropped on request"), {}
    with suppress(ValueError):  # A file that is unsure of its own target has no labels to spare.
        if set(labels) < set(own := contents.own_target()):
            left_out |= {name: "another label of the file" for name in own if name not in labels}
    for role, wanted in roles.items():
        if wanted is not None:
            (name,) = find_columns([wanted], contents.names, f"{role}=", patterns=False)
            if name in labels:
                raise ValueError(f"{name!r} is the target, so {role}= cannot name it as well.")
            named[role], left_out[name] = name, f"gives {_ROLES[role]}"
    return labels, named, left_out


def _complete(contents: Contents, name: str, rows: IntArray, role: str) -> pl.Series:
    column = quoted_columns(contents.take([name], dense=True))[0][rows]
    if (gaps := is_missing(column)).any():
        raise ValueError(
            f"{role}= needs a value in every row, but {name!r} lacks {gaps.sum()}, first "
            f"in data row {rows[gaps.argmax()] + 1}."
        )
    return column


def _codes(column: pl.Series) -> IntArray:
    return column.rank("dense").to_numpy().astype(np.intp) - 1


def _times(column: pl.Series) -> IntArray:
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        return _codes(column)
    text = column.cast(pl.String)
    fits = text.str.contains(_SORTABLE) & (text.str.len_chars() == len(text[0]))
    if not fits.all():
        raise ValueError(
            f"time= needs dates, numbers or periods like 2024-01, but {column.name} has "
            f"{quoted(text.filter(~fits)[0])}."
        )
    return _codes(text)


def _weights(column: pl.Series) -> FloatArray:
    weights = column.cast(pl.Float64).to_numpy() if column.dtype.is_numeric() else np.zeros(1)
    if not (weights.any() and np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError(
            f"weights= needs finite numbers from 0 up, not all 0, and {column.name} has others."
        )
    return weights


_READERS: dict[str, Any] = {"groups": _codes, "time": _times, "weights": _weights}
