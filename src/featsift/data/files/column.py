"""One column of text cells as numbers, dates, booleans or tidy text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from featsift.data.files import numerals
from featsift.data.files.cells import Cells
from featsift.data.files.contents import quoted
from featsift.data.files.dates import DATE, read_dates
from featsift.data.files.options import Options
from featsift.data.files.spellings import MISSING, MISSING_AMONG_VALUES, starts_as_number

_SAMPLE = 1000
_MANY_NUMBERS = 10
_FEW_WORDS = 3
_PLAIN_WORD = re.compile("(?!true$|false$|inf)[a-z][a-z0-9_/-]*", re.IGNORECASE | re.ASCII)
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_WITH_COMMA = "^-?[0-9]+(?:,[0-9]+)?$"
_NO_THOUSANDS = re.compile(",(?![0-9]{3}$)")


@dataclass(frozen=True)
class Readings:
    """A column under each value of `option` that fits it, or `only`, if the option is moot."""

    only: pl.Series | None = None
    option: str = ""
    under: dict[str, pl.Series] = field(default_factory=dict)


def read_column(cells: Cells, options: Options, as_text: set[str], column: pl.Series) -> Readings:
    """What most distinct cells look like decides the kind; an odd one among values is refused."""
    missing = MISSING.union(options.missing)
    if cells.names[column.name] in as_text:
        return Readings(_tidy(column, frozenset(["", *options.missing])))
    if not options.missing and options.decimal != "." and (plain := _read_plain(column)):
        return plain
    sample = column.gather_every(column.count() // _SAMPLE + 1).unique()
    no_value = MISSING_AMONG_VALUES | missing
    if (sample := _tidy(sample, no_value).drop_nulls()).is_empty():
        sample = _tidy(column.unique(), no_value).drop_nulls()
    words = sample.to_list()

    if words and {word.lower() for word in words} <= {"true", "false"}:
        lower = _tidy(column, no_value).str.to_lowercase()
        if lower.is_in(["true", "false"]).all():
            return Readings(lower == "true")
    elif 2 * sample.str.contains(DATE).sum() > len(words):
        values = _tidy(column, no_value)
        dates = read_dates(values, options.date_order)
        best = max(dates.values(), key=pl.Series.count)
        if best.count() == values.count():
            return _fitting("date_order", dates)
        if 2 * best.count() > values.count() or options.date_order:
            raise ValueError(_stray(cells, column, values, best, "dates"))
    elif 2 * sum(map(starts_as_number, words)) > len(words):
        numbers = _read_numbers(cells, options, column, sample, no_value)
        if numbers is not None:
            return numbers
    # Beside EU and AS, or DE and FR, NA is North America or Namibia.
    if len(words) > 1 and sample.str.contains("^[A-Z]{2}$").all():
        missing = (MISSING - {"NA"}).union(options.missing)
    text = _tidy(column, missing, cells.is_clean)
    return Readings(text if text.count() else text.cast(pl.Float64))


def _read_plain(column: pl.Series) -> Readings | None:
    """Bare words, ISO dates and decimal commas in few calls, for very wide or long tables."""
    head = set(column[:_SAMPLE].to_list()) - {None}
    if not head or head & MISSING_AMONG_VALUES:
        return None
    if len(column) <= _SAMPLE and all(map(_PLAIN_WORD.fullmatch, head)):
        return Readings(column)
    if all(map(_ISO_DATE.fullmatch, head)) and (column.str.len_bytes() == 10).all():
        with suppress(pl.exceptions.PolarsError):
            return Readings(column.str.to_date("%F", cache=False))
    if any(map(_NO_THOUSANDS.search, head)) and column.str.contains(_WITH_COMMA).all():
        numbers = column.str.replace(",", ".", literal=True).cast(pl.Float64)
        return Readings(None, "decimal", {",": numbers})
    return None


def _read_numbers(
    cells: Cells, options: Options, column: pl.Series, sample: pl.Series, no_value: frozenset[str]
) -> Readings | None:
    """None if the column is text after all."""
    trials = numerals.read_numbers(sample).values()
    if 2 * pl.select(pl.coalesce(trials).count()).item() <= len(sample):
        return None
    values = _tidy(column, no_value)
    numbers = numerals.read_numbers(values, options.decimal or ".,")
    best = max(numbers.values(), key=pl.Series.count)
    if numerals.is_code(values, best):
        return None
    if best.count() == values.count():
        return _fitting("decimal", {m: numerals.narrowed(values, n) for m, n in numbers.items()})
    # Ticket numbers with some letters are text, and so is 0, 1, 2, 3+. Amounts with a typo are not.
    odd = values.filter(best.is_null()).drop_nulls()
    has_few_words = odd.n_unique() <= max(_FEW_WORDS, best.n_unique() // 100)
    is_amount = any(map(numerals.has_fractions, trials)) or numerals.has_fractions(best)
    if len(odd) == 1 or is_amount or (has_few_words and best.n_unique() > _MANY_NUMBERS):
        raise ValueError(_stray(cells, column, values, best, "numbers"))
    return None


def _tidy(column: pl.Series, missing: frozenset[str], is_clean: bool = False) -> pl.Series:
    """Without padding, with accents composed, and null for what stands for missing."""
    is_repetitive = column.head(_SAMPLE).n_unique() < min(len(column), _SAMPLE) // 4
    before = column
    if is_clean:  # Only a short cell, or one that starts with a space or #, can change.
        longest = max(len(mark) for mark in missing if mark >= "$")
        before = column.filter((column.str.len_bytes() <= longest) | (column < "$"))
    if is_distinct := is_repetitive or is_clean:
        before = before.unique()
    after = before
    if before.str.contains(r"^ | $|[^ -~]").any():
        after = after.str.replace_all("\xa0", " ", literal=True).str.normalize("NFC")
        after = after.str.strip_chars(" \t\r\n\0\u200b\ufeff\u3000")
    after = _without(after, missing)
    if not is_distinct:
        return after
    changed = after.ne_missing(before)
    if not changed.any():
        return column
    if not after.filter(changed).count():
        return _without(column, before.filter(changed).drop_nulls())
    return column.replace(before.filter(changed), after.filter(changed))


def _without(column: pl.Series, marks: Iterable[str]) -> pl.Series:
    first, *others = marks
    is_mark = column.is_in([first, *others]) if others else column == first  # == is far quicker.
    return column.set(is_mark.fill_null(False), None) if is_mark.any() else column


def _fitting(option: str, readings: dict[str, pl.Series]) -> Readings:
    most = max(map(pl.Series.count, readings.values()))
    under = {key: reading for key, reading in readings.items() if reading.count() == most}
    first, *others = under.values()
    if others and all(map(first.equals, others)):
        return Readings(first)
    return Readings(None, option, under)


def _stray(cells: Cells, column: pl.Series, values: pl.Series, read: pl.Series, kind: str) -> str:
    row = (read.is_null() & values.is_not_null()).arg_true()[0]
    return (
        f"{cells.tell(row, column)}, unlike its {kind}. Correct it, or read it as missing with "
        f"missing={quoted(values[row])}, or read the column as text with "
        f"text={cells.names[column.name]!r}."
    )
