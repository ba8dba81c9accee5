"""Text as numbers, under each decimal mark that it allows."""

import polars as pl

from featsift.data.files.spellings import CURRENCY, NUMBER, PADDED_CODE

# A unit without a space must be lower case: 12A is a seat and 12kg a weight.
_UNIT = r"[0-9]( ?%| [\p{L}°][\p{L}°/23]{0,7}\.?|[\p{Ll}°][\p{L}°/]{0,3}[23]?)$"
_EXACT_IN_FLOAT = 2**53


def read_numbers(cells: pl.Series, marks: str = ".,") -> dict[str, pl.Series]:
    """Floats under each of the decimal `marks`; null where a cell is no number under it."""
    parsed = cells.cast(pl.Float64, strict=False)
    if parsed.null_count() == cells.null_count():
        if not cells.str.contains(".", literal=True).any():
            return dict.fromkeys(marks, parsed)
        if "." in marks and not cells.head(100).str.contains(NUMBER[","]).all():
            return {".": parsed}

    bare, scale = _without_signs_and_units(cells)
    readings = {}
    for mark in marks:
        digits = bare.str.replace_all(f"[^0-9A-Za-z+{mark}-]", "").str.replace(",", ".")
        numbers = digits.cast(pl.Float64, strict=False)
        if scale:  # By the exponent, since 7 / 100 is rounded and 7e-2 is what was meant.
            numbers = (digits + scale).cast(pl.Float64, strict=False)
        readings[mark] = numbers.set(~bare.str.contains(NUMBER[mark]).fill_null(False), None)
    return readings


def has_fractions(numbers: pl.Series) -> bool:
    return bool((numbers != numbers.floor()).any())


def is_code(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether whole numbers would lose leading zeros or digits as numbers."""
    if has_fractions(numbers):
        return False
    if cells.str.contains(PADDED_CODE).any():
        return True
    long = cells.filter(numbers.abs() >= _EXACT_IN_FLOAT)
    long = long.filter(long.str.contains("^[0-9]+$"))
    return long.cast(pl.Int64, strict=False).has_nulls()


def narrowed(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """Integers, with every digit, where all cells are written as plain integers."""
    integers = cells.cast(pl.Int64, strict=False)
    return integers if integers.null_count() == numbers.null_count() else numbers


def _without_signs_and_units(cells: pl.Series) -> tuple[pl.Series, str]:
    """The cells less the one currency or unit that they share, and the exponent of a percent."""
    cells = cells.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-", literal=True)
    currencies = cells.str.extract(CURRENCY, 0).drop_nulls()
    if len(currencies):
        symbol = f"[{currencies.mode().sort()[0]}]"
        cells = cells.str.replace(f"{symbol} ?| {symbol}", "").str.strip_chars()
    # Accountants put a loss in brackets, and SAP puts its sign last.
    cells = cells.str.replace(r"^\(([^-+].*)\)$|^([^-+].*[0-9])-$", "-${1}${2}")
    units = cells.str.extract(_UNIT).str.strip_chars()
    if 2 * units.count() <= cells.count():
        return cells, ""
    unit = units.drop_nulls().mode().sort()[0]
    # 5k beside 300 is not 5, so a cell without the unit is no number here.
    bare = cells.str.strip_suffix(unit).str.strip_chars().set(units.ne_missing(unit), None)
    return bare, "e-2" if unit == "%" else ""
