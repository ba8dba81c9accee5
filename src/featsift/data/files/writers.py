"""A frame as a delimited file, a workbook or ARFF, with every value as it is."""

import math
import re
import warnings
from datetime import date, datetime, time, timedelta
from typing import Any, BinaryIO

import polars as pl

from featsift.data.files.contents import quoted_columns

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_SHEET_DIGITS = 15
_FORMULA = r"^\s*(?:=.|[-+@].*[(|!])"
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def write_delimited(frame: pl.DataFrame, file: BinaryIO, separator: str, has_bom: bool) -> None:
    """UTF-8 text, quoted where it needs to be."""
    columns = _by_position([_printable(column) for column in quoted_columns(frame)])
    _warn_of_formulas(frame.columns, columns)
    options: dict[str, Any] = {"separator": separator, "include_header": False}
    pl.DataFrame([frame.columns], orient="row").write_csv(file, include_bom=has_bom, **options)
    # A gap in the only column would be an empty line, which readers skip.
    columns.write_csv(file, null_value='""' if frame.width == 1 else "", **options)


def write_workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
    """One sheet, in which text is never a formula, a link or a number."""
    from xlsxwriter import Workbook

    if frame.height >= _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise ValueError(
            f"A sheet holds {_SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns, not "
            f"{frame.height:,} x {frame.width:,}: write .csv or .parquet."
        )
    with Workbook(file, {"use_zip64": True}) as book:
        sheet, names = book.add_worksheet(), frame.columns
        formats = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        sheet.set_column(0, frame.width - 1, 19)  # A date that does not fit is shown as ####.
        for position, column in enumerate(quoted_columns(frame)):
            if column.dtype == pl.Float32:  # 0.1 would widen to 0.10000000149.
                column = column.cast(pl.String).cast(pl.Float64)
            for row, value in enumerate([names[position], *_flat(column)]):
                if value is None:
                    continue
                if isinstance(value, bool):
                    sheet.write_boolean(row, position, value)
                elif _is_sheet_number(value):
                    sheet.write_number(row, position, _AllDigits(value))
                elif type(value) in formats and _is_sheet_time(value):
                    sheet.write_datetime(row, position, value, formats[type(value)])
                elif len(text := str(value)) > _CELL_CHARACTERS:
                    raise ValueError(
                        f"Column {column.name} has a text of {len(text):,} characters, more "
                        "than a sheet's cell holds: write .csv or .parquet."
                    )
                elif text.startswith("<r>"):  # XlsxWriter would take it for markup of its own.
                    sheet.write_rich_string(row, position, text[0], book.add_format(), text[1:])
                else:
                    sheet.write_string(row, position, text)


def write_arff(frame: pl.DataFrame, file: BinaryIO) -> None:
    """Dense rows. Booleans and columns of 0/1 flags are nominal, as Weka and Mulan expect."""
    header, columns = ["@relation selection"], []
    for name, column in zip(map(_quoted, frame.columns), quoted_columns(frame), strict=True):
        dtype = column.dtype
        if dtype == pl.Boolean or (dtype == pl.UInt8 and (column <= 1).all()):
            kind, column = "{0,1}", column.cast(pl.UInt8)
        elif dtype.is_numeric():
            kind = "numeric"
        elif dtype in (pl.Date, pl.Datetime) and _is_whole_seconds(column):
            kind, column = "date", column.cast(pl.Datetime).dt.to_string("%FT%T")
        else:
            text = _printable(column).cast(pl.String)
            levels = dtype.categories if isinstance(dtype, pl.Enum) else text.unique().sort()
            tokens = {level: _quoted(level) for level in levels.drop_nulls()}
            kind, column = f"{{{','.join(tokens.values())}}}", text.replace(tokens)
        header.append(f"@attribute {name} {kind}")
        columns.append(column)
    file.write("\n".join([*header, "@data", ""]).encode())
    _by_position(columns).write_csv(file, include_header=False, null_value="?", quote_style="never")


def _warn_of_formulas(names: list[str], columns: pl.DataFrame) -> None:
    """CSV has no way to mark a cell as text, short of changing its value."""
    for name, column in zip(names, columns, strict=True):
        is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
        if re.match(_FORMULA, name) or (
            is_text and column.cast(pl.String).str.contains(_FORMULA).any()
        ):
            message = (
                f"Column {name!r} has text that a spreadsheet would run as a formula. It is "
                "written unchanged; in an .xlsx file it stays text."
            )
            warnings.warn(message, UserWarning, stacklevel=1)
            return


class _AllDigits(float):
    """XlsxWriter prints 16 digits, one too few to tell all floats apart."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self).upper().removesuffix(".0")


def _is_sheet_number(value: Any) -> bool:
    """A spreadsheet rounds a long identifier, and has no infinity."""
    if isinstance(value, float):
        return math.isfinite(value)
    is_number = isinstance(value, int) or hasattr(value, "as_tuple")
    return is_number and len(re.sub(r"\D", "", str(value)).lstrip("0")) <= _SHEET_DIGITS


def _is_sheet_time(value: Any) -> bool:
    """A spreadsheet knows no time zone, no microseconds, and no right date up to 1900."""
    is_fine = getattr(value, "microsecond", 0) % 1000
    return getattr(value, "year", 2000) > 1900 and not (getattr(value, "tzinfo", None) or is_fine)


def _is_whole_seconds(column: pl.Series) -> bool:
    if isinstance(column.dtype, pl.Datetime):
        return column.dtype.time_zone is None and bool((column.dt.nanosecond() == 0).all())
    return True


def _quoted(text: str) -> str:
    escaped = re.sub(r"[\\']", r"\\\g<0>", text).replace("\n", r"\n").replace("\r", r"\r")
    return f"'{escaped}'"


def _flat(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        raise ValueError(f"Column {column.name} holds {column.dtype} values: write .parquet.")
    return column


def _printable(column: pl.Series) -> pl.Series:
    """The column in a dtype that polars writes as text; a duration is its seconds, as when read."""
    if _flat(column).dtype == pl.Object:
        return pl.Series(
            [None if value is None else str(value) for value in column], dtype=pl.String
        )
    return column.dt.total_seconds(fractional=True) if column.dtype == pl.Duration else column


def _by_position(columns: list[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(position): column for position, column in enumerate(columns)})
