"""Columns of any dtype as numbers: categories become codes, dates seconds, gaps NaN."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from enum import IntEnum
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray, Matrix
from featsift.data.table import Table

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EXACT_IN_FLOAT32 = {nw.Float32, nw.Boolean, nw.Int8, nw.UInt8, nw.Int16, nw.UInt16}


class Kind(IntEnum):
    """What the numbers of a column stand for."""

    NUMBER = 0
    CATEGORY = 1
    DATE = 2


@dataclass(frozen=True)
class Column:
    """One encoded column.

    A category's codes count up from 0 in order of first appearance, so that renaming levels
    changes nothing; missing is one more level, None. Other kinds have no levels.
    """

    values: Array
    kind: Kind = Kind.NUMBER
    levels: tuple[Any, ...] = ()


def encode_table(table: Table) -> tuple[Matrix, IntArray, dict[int, tuple[Any, ...]]]:
    """The table as one matrix, each column's kind, and the levels of the category columns.

    Numeric arrays are shared with the caller, in their own dtype. Sparse input stays sparse.
    """
    kinds = np.full(table.shape[1], Kind.NUMBER, dtype=np.int8)
    if (matrix := _ready_matrix(table)) is not None:
        return matrix, kinds, {}

    narrow = table.frame is not None and all(
        type(dtype) in _EXACT_IN_FLOAT32 for dtype in table.frame.schema.values()
    )
    matrix = np.empty(table.shape, dtype=np.float32 if narrow else np.float64, order="F")
    levels = {}
    sources = table.native.T if table.frame is None else table.frame.iter_columns()
    for position, source in enumerate(sources):
        column = encode_column(source, f"Column {table.names[position]!r}")
        matrix[:, position] = column.values
        kinds[position] = column.kind
        if column.kind == Kind.CATEGORY:
            levels[position] = column.levels
    return matrix, kinds, levels


def encode_column(source: Any, title: str) -> Column:
    """Encode a narwhals series or a one-dimensional array; `title` names it in errors."""
    if isinstance(source, np.ndarray):
        return _encode_array(source, title)
    dtype = source.dtype
    if dtype.is_nested():
        raise TypeError(f"{title} holds {dtype} values; give numbers, text, booleans or dates.")
    if dtype.is_numeric() or dtype == nw.Boolean:
        values = source.to_numpy()
        if values.dtype == object:
            values = _encode_objects(_with_none(source)).values
        return Column(values)
    if dtype == nw.Datetime and dtype.time_zone:
        source = source.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object):
        is_declared = dtype in (nw.Categorical, nw.Enum)
        entries = _with_none(source)
        return _encode_categories(entries) if is_declared else _encode_objects(entries)
    return _encode_array(np.asarray(source.to_numpy()), title)


def _ready_matrix(table: Table) -> Matrix | None:
    """The table itself as a matrix, where that takes no work column by column."""
    native = table.native
    if table.library == "pandas":
        dtypes = set(native.dtypes)
        if all(getattr(dtype, "fill_value", None) == 0 for dtype in dtypes):
            native = native.sparse.to_coo()
        elif len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            native = native.to_numpy()
    if sparse.issparse(native):
        matrix = sparse.csc_array(native)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return matrix
    if isinstance(native, np.ndarray) and native.dtype.kind in "biuf":
        # numba has no half precision and no foreign byte order.
        dtype = np.float32 if native.dtype == np.float16 else native.dtype.newbyteorder("=")
        return native.astype(dtype, copy=False)
    return None


def _with_none(series: nw.Series[Any]) -> list[Any]:
    entries = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()):
        entries[row] = None
    return entries


def _encode_array(values: Array, title: str) -> Column:
    if values.dtype.kind in "biuf":
        return Column(values)
    if values.dtype.kind in "Mm":
        return Column(_seconds(values), Kind.DATE if values.dtype.kind == "M" else Kind.NUMBER)
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {title} holds complex numbers.")
    return _encode_objects(values.tolist())


def _encode_objects(entries: list[Any]) -> Column:
    """Python objects are numbers or dates if all of them are, else categories."""
    if set(map(type, entries)) <= {str, type(None)}:
        return _encode_text(entries)
    entries = [None if _is_missing(entry) else entry for entry in entries]
    present = [entry for entry in entries if entry is not None]
    if all(isinstance(entry, Real | Decimal | np.bool_) for entry in present):
        return Column(np.array(entries, dtype=np.float64))
    return _encode_text([None if entry is None else str(entry) for entry in entries])


def _encode_text(entries: list[str | None]) -> Column:
    column = _encode_categories(entries)
    if not all(level is None or _ISO_DATE.match(level) for level in column.levels):
        return column
    try:
        seconds = [np.nan if level is None else _timestamp(level) for level in column.levels]
    except ValueError:  # Shaped like dates, such as the part number 1234-56-78.
        return column
    return Column(np.array(seconds)[column.values], Kind.DATE)


def _timestamp(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _is_missing(entry: Any) -> bool:
    if isinstance(entry, float | np.floating):
        return bool(np.isnan(entry))
    return entry is None or type(entry).__name__ in ("NAType", "NaTType")


def _encode_categories(entries: list[Any]) -> Column:
    code_of = {level: code for code, level in enumerate(dict.fromkeys(entries))}
    codes = np.fromiter(map(code_of.__getitem__, entries), dtype=np.int32, count=len(entries))
    return Column(codes, Kind.CATEGORY, tuple(code_of))


def _seconds(times: Array) -> FloatArray:
    spans = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return spans / np.timedelta64(1, "s")
