"""Columns of any dtype as numbers: categories become codes, dates seconds, gaps NaN."""

from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2.dependencies import is_pandas_dataframe
from scipy import sparse

from featsift.arrays import ALL, Array, BoolArray, FloatArray, Index, IntArray, Matrix
from featsift.data.table import Table
from featsift.data.text import are_amounts, are_dates, as_number, as_seconds
from featsift.data.tiles import as_slice
from featsift.parallel import spans

_EXACT_IN_FLOAT32 = {"float32", "bool", "boolean", "int8", "uint8", "int16", "uint16"}
#: Not uint64: beside a signed column polars would widen both to a type that NumPy lacks.
_PLAIN = {"float64", "int32", "uint32", "int64"} | _EXACT_IN_FLOAT32 - {"bool", "boolean"}
_STRIP_CELLS = 2**19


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
    `is_text` tells a category that may spell dates or amounts from a declared one.
    """

    values: Array
    kind: Kind = Kind.NUMBER
    levels: tuple[Any, ...] = ()
    is_text: bool = False


def encode_table(
    table: Table, *, reads_text: bool = True
) -> tuple[Matrix, IntArray, dict[int, tuple[Any, ...]]]:
    """The table as one matrix, each column's kind, and the levels of the category columns.

    Numeric arrays are shared with the caller, in their own dtype. Sparse input stays sparse.
    Without `reads_text`, all text is categories, whatever it spells.
    """
    kinds = np.full(table.shape[1], Kind.NUMBER, dtype=np.int8)
    if (matrix := _ready_matrix(table)) is not None:
        return matrix, kinds, {}

    is_plain, is_narrow = _plain_columns(table)
    matrix = np.empty(table.shape, dtype=np.float32 if is_narrow else np.float64, order="F")
    plain = np.flatnonzero(is_plain)
    for strip in spans(len(plain), _STRIP_CELLS // table.shape[0]):
        matrix[:, as_slice(plain[strip])] = table.take(columns=plain[strip]).to_numpy()
    levels, encode = {}, encode_column if reads_text else _encode_as_written
    for position in np.flatnonzero(~is_plain).tolist():
        column = encode(_column_of(table, position), f"Column {table.names[position]!r}")
        matrix[:, position] = column.values
        kinds[position] = column.kind
        if column.kind == Kind.CATEGORY:
            levels[position] = column.levels
    return matrix, kinds, levels


def encode_column(source: Any, title: str) -> Column:
    """Encode a narwhals series or a one-dimensional array; `title` names it in errors."""
    column = _encode_as_written(source, title)
    if not column.is_text:
        return column
    texts = [level for level in column.levels if level is not None]
    if are_dates(texts):
        return Column(read_levels(column.values, column.levels, Kind.DATE), Kind.DATE)
    if not texts or are_amounts(texts, len(column.values)):
        return Column(read_levels(column.values, column.levels, Kind.NUMBER))
    return column


def read_levels(codes: Array, levels: tuple[Any, ...], kind: int) -> FloatArray:
    """Coded text as the dates or numbers that it spells; NaN where it spells none."""
    read = as_seconds if kind == Kind.DATE else as_number
    values = np.array([read(None if level is None else str(level)) for level in levels])
    return values[codes.astype(np.intp)]


def as_number_array(X: Any) -> Array | None:
    """The values of a pandas frame of NumPy's integers and floats; None for anything else."""
    is_plain = is_pandas_dataframe(X) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(X.dtypes)
    )
    return X.to_numpy() if is_plain else None


def _column_of(table: Table, position: int) -> Any:
    """An array or a narwhals series; pandas' text stays as it is, which saves a millisecond."""
    if table.frame is None:
        return table.native[:, position]
    if table.library == "pandas":
        series = table.native.iloc[:, position]
        if series.dtype.name in ("str", "string"):
            return series
    return table.frame[:, position]


def _encode_as_written(source: Any, title: str) -> Column:
    if isinstance(source, np.ndarray):
        return _encode_array(source, title)
    if not isinstance(source, nw.Series):  # Text in pandas.
        codes, distinct = source.array.factorize(use_na_sentinel=False)
        texts = distinct.to_numpy(object, na_value=None).tolist()
        return Column(codes, Kind.CATEGORY, tuple(texts), is_text=True)
    source, dtype = source.alias(""), source.dtype  # polars takes a name like ^a$ for a pattern.
    if dtype.is_nested():
        raise TypeError(f"{title} holds {dtype} values; give numbers, text, booleans or dates.")
    if dtype in (nw.Int128, nw.UInt128):  # NumPy has no such integers.
        source = source.cast(nw.Float64)
    if dtype.is_numeric() or dtype == nw.Boolean:
        values = source.to_numpy()
        if values.dtype == object:
            values = _encode_objects(_with_none(source)).values
        return Column(values)
    if dtype == nw.Datetime and dtype.time_zone:
        source = source.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object):
        is_declared = dtype in (nw.Categorical, nw.Enum)
        distinct, codes = _factorize(source)
        entries = _with_none(distinct)
        column = _encode_categories(entries) if is_declared else _encode_objects(entries)
        return replace(column, values=column.values[codes])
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
    elif table.library == "polars" and table.frame is not None:
        kinds = {kind.__name__ for kind in set(map(type, native.dtypes))}
        if kinds in ({"Float64"}, {"Float32"}):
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


def _plain_columns(table: Table) -> tuple[BoolArray, bool]:
    """The columns that their library turns into numbers in bulk, and whether float32 holds all."""
    if table.library not in ("pandas", "polars") or table.frame is None:
        return np.zeros(table.shape[1], dtype=bool), False
    dtypes = list(table.native.dtypes)
    name_of = {dtype: str(dtype).lower() for dtype in set(dtypes)}
    # pandas' nullable numbers have the same names, but come out as objects.
    plain = {
        dtype
        for dtype, name in name_of.items()
        if name in _PLAIN and (table.library == "polars" or isinstance(dtype, np.dtype))
    }
    is_narrow = set(name_of.values()) <= _EXACT_IN_FLOAT32
    return np.array([dtype in plain for dtype in dtypes]), is_narrow


def _factorize(series: nw.Series[Any]) -> tuple[nw.Series[Any], Index]:
    """Distinct values in order of first appearance, and where each row's is among them."""
    native = series.to_native()
    if series.dtype == nw.Object:
        return series, ALL
    if series.implementation.is_pandas():
        codes, distinct = native.factorize(use_na_sentinel=False)
        return nw.from_native(distinct.to_series(), series_only=True), codes
    if series.implementation.is_polars():
        distinct = native.unique(maintain_order=True)
        codes = native.replace_strict(distinct, np.arange(len(distinct))).to_numpy()
        return nw.from_native(distinct, series_only=True), codes
    return series, ALL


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
    """Python objects are numbers if all of them are, else text."""
    kinds = set(map(type, entries)) - {type(None)}
    if kinds <= {str}:
        return _encode_text(entries)
    if gaps := {kind for kind in kinds if kind.__name__ in ("NAType", "NaTType")}:
        entries = [None if type(entry) in gaps else entry for entry in entries]
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in kinds - gaps):
        return Column(np.array(entries, dtype=np.float64))
    return _encode_text([entry if type(entry) is str else _as_text(entry) for entry in entries])


def _encode_text(entries: list[str | None]) -> Column:
    return replace(_encode_categories(entries), is_text=True)


def _as_text(entry: Any) -> str | None:
    is_gap = entry is None or (isinstance(entry, float | np.floating) and entry != entry)
    return None if is_gap else str(entry)


def _encode_categories(entries: list[Any]) -> Column:
    code_of = {level: code for code, level in enumerate(dict.fromkeys(entries))}
    codes = np.fromiter(map(code_of.__getitem__, entries), dtype=np.int32, count=len(entries))
    return Column(codes, Kind.CATEGORY, tuple(code_of))


def _seconds(times: Array) -> FloatArray:
    spans = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return spans / np.timedelta64(1, "s")
