"""Text as dates, under each order of day, month and year that it allows."""

from datetime import datetime
from itertools import product

import polars as pl

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
#: How a date starts. 1.2.10 is left out, being more often a version.
DATE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/](?:\d{4}|\d\d)"
    r"|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}})(?:$|[ T]\d\d?:)"
)
_PLAIN = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%y", "%d.%m.%Y"]
_NAMED = ["%d %B %y", "%d %B %Y", "%d-%B-%y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"]
_ORDERED = {
    "dmy": ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y"],
    "mdy": ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"],
    "ymd": ["%y-%m-%d"],
}
_TIMES = ["", " %I:%M %p", " %I:%M:%S %p"]
_TIMES += [gap + time for gap in " T" for time in ("%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z")]
_TRIAL_CELLS = 50


def read_dates(cells: pl.Series, order: str | None) -> dict[str, pl.Series]:
    """Dates under `order`, or under every order; null where a cell is no date under it."""
    nothing = pl.Series(cells.name, dtype=pl.Datetime("us")).extend_constant(None, len(cells))
    # A given order also rules the forms that have a usual one.
    chosen = {"mdy": ["%m.%d.%y", "%m.%d.%Y"], "ymd": ["%y.%m.%d", "%y/%m/%d"]}.get(order or "", [])
    plain = _parse(cells, nothing, chosen + _PLAIN + _NAMED)
    orders = [order] if order else list(_ORDERED)
    if plain.null_count() == cells.null_count():
        return dict.fromkeys(orders, _narrowed(plain))
    return {name: _narrowed(_parse(cells, plain, _ORDERED[name])) for name in orders}


def _parse(cells: pl.Series, dates: pl.Series, days: list[str]) -> pl.Series:
    """Fill the gaps of `dates` form by form, since one column can mix several."""
    trial = cells.filter(dates.is_null()).drop_nulls().head(_TRIAL_CELLS)
    for day, time in product(days, _TIMES):
        if trial.is_empty():
            break
        if _in_form(trial, day + time).count():
            found = _in_form(cells, day + time)
            dates = dates.fill_null(found) if dates.count() else found
            trial = cells.filter(dates.is_null() & cells.is_not_null()).head(_TRIAL_CELLS)
    return dates


def _in_form(cells: pl.Series, form: str) -> pl.Series:
    dates = cells.str.to_datetime(form, time_unit="us", strict=False).dt.replace_time_zone(None)
    # %Y also takes the 01 of 01/02/24 for a year.
    is_early = dates < datetime(1000, 1, 1)
    return dates.set(is_early.fill_null(False), None) if is_early.any() else dates


def _narrowed(dates: pl.Series) -> pl.Series:
    days = dates.cast(pl.Date)
    return days if (days.cast(dates.dtype) == dates).all() else dates
