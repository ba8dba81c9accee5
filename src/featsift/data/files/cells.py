"""Columns of text cells as numbers, dates, booleans or tidy text."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from featsift.data.files import numerals
from featsift.data.files.contents import Contents, find_columns, quoted
from featsift.data.files.dates import DATE, read_dates
from featsift.data.files.options import Options
from featsift.data.files.spellings import MISSING, MISSING_AMONG_VALUES, starts_as_number

_SAMPLE = 1000
_MANY_NUMBERS = 10
_FEW_WORDS = 3


@dataclass(frozen=True, eq=False)
class Cells:
    """A table's body as it is written. Columns of plain numbers may be parsed already.

    Columns go by position until the end, since polars takes a name like ^a$ for a pattern.
    `place` gives a row's place in the file, such as ("Line", 12). `has_points` says that the
    format itself speaks for a decimal point, as commas between fields do.
    """

    frame: pl.DataFrame
    names: dict[str, str]
    place: Callable[[int], tuple[str, int]]
    has_points: bool

    def named(self, frame: pl.DataFrame) -> Contents:
        names = list(self.names.values())
        return Contents(names, pl.DataFrame(dict(zip(names, frame, strict=True))))

    def holding(self, frame: pl.DataFrame) -> "Cells":
        return replace(self, frame=frame)

    def tell(self, row: int, column: pl.Series) -> str:
        """The start of a message about one cell."""
        unit, number = self.place(row)
        value = quoted(column[row].strip())
        return f"{unit} {number} has {value} in column {self.names[column.name]!r}"


@dataclass(frozen=True)
class _Readings:
    """A column under each value of `option` that fits it, or `only`, if the option is moot."""

    only: pl.Series | None = None
    option: str = ""
    under: dict[str, pl.Series] = field(default_factory=dict)


def typed(cells: Cells, options: Options) -> pl.DataFrame:
    """Give each column its type. One that reads in two ways follows the file's other columns."""
    frame = cells.frame
    as_text = set(find_columns(options.text, list(cells.names.values()), "text"))
    written = [frame[name] for name, dtype in frame.schema.items() if dtype == pl.String]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        readings = list(pool.map(partial(_read, cells, options, as_text), written))

    proven = {(r.option, *r.under) for r in readings if len(r.under) == 1}
    if pl.Float64 in frame.dtypes:
        proven.add(("decimal", "."))
    columns = []
    for column, reading in zip(written, readings, strict=True):
        if reading.only is not None:
            columns.append(reading.only)
            continue
        fitting = list(reading.under)
        if len(fitting) > 1:
            fitting = [choice for choice in fitting if (reading.option, choice) in proven]
        if len(fitting) != 1 and reading.option == "decimal" and cells.has_points:
            fitting = [] if column.str.contains(",").any() else ["."]
        if len(fitting) != 1:
            raise ValueError(_ambiguity(cells, column, reading))
        columns.append(reading.under[fitting[0]])
    return frame.with_columns(columns)


def _read(cells: Cells, options: Options, as_text: set[str], column: pl.Series) -> _Readings:
    missing = MISSING.union(options.missing)
    if cells.names[column.name] in as_text:
        return _Readings(_tidy(column, frozenset(["", *options.missing])))
    present = column.drop_nulls()
    sample = present.gather_every(len(present) // _SAMPLE + 1).unique()
    no_value = MISSING_AMONG_VALUES | missing
    if (sample := _tidy(sample, no_value).drop_nulls()).is_empty():
        sample = _tidy(present.unique(), no_value).drop_nulls()
    words = sample.to_list()

    if words and {word.lower() for word in words} <= {"true", "false"}:
        lower = _tidy(column, no_value).str.to_lowercase()
        if lower.is_in(["true", "false"]).all():
            return _Readings(lower == "true")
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
    text = _tidy(column, missing)
    return _Readings(text if text.count() else text.cast(pl.Float64))


def _read_numbers(
    cells: Cells, options: Options, column: pl.Series, sample: pl.Series, no_value: frozenset[str]
) -> _Readings | None:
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


def _tidy(column: pl.Series, missing: frozenset[str]) -> pl.Series:
    """Without padding, with accents composed, and null for what stands for missing."""
    is_repetitive = column.head(_SAMPLE).n_unique() < min(len(column), _SAMPLE) // 4
    before = column.unique() if is_repetitive else column
    after = before
    if before.str.contains(r"^ | $|[^ -~]").any():
        after = after.str.replace_all("\xa0", " ", literal=True).str.normalize("NFC")
        after = after.str.strip_chars(" \t\r\n\0\u200b\ufeff\u3000")
    after = after.set(after.is_in(list(missing)).fill_null(False), None)
    if not is_repetitive:
        return after
    changed = after.ne_missing(before)
    if not changed.any():
        return column
    if not after.filter(changed).count():
        return column.set(column.is_in(before.filter(changed).to_list()).fill_null(False), None)
    return column.replace(before.filter(changed), after.filter(changed))


def _fitting(option: str, readings: dict[str, pl.Series]) -> _Readings:
    most = max(map(pl.Series.count, readings.values()))
    under = {key: reading for key, reading in readings.items() if reading.count() == most}
    first, *others = under.values()
    if others and all(map(first.equals, others)):
        return _Readings(first)
    return _Readings(None, option, under)


def _ambiguity(cells: Cells, column: pl.Series, reading: _Readings) -> str:
    first, *others = reading.under.values()
    differs = pl.select(pl.any_horizontal(first != other for other in others)).to_series()
    row = differs.arg_max() or 0
    meanings = [f"{r[row]} with {reading.option}={key!r}" for key, r in reading.under.items()]
    return f"{cells.tell(row, column)}, which is {' and '.join(meanings)}: say which."


def _stray(cells: Cells, column: pl.Series, values: pl.Series, read: pl.Series, kind: str) -> str:
    row = (read.is_null() & values.is_not_null()).arg_true()[0]
    return (
        f"{cells.tell(row, column)}, unlike its {kind}. Correct it, or read it as missing with "
        f"missing={quoted(values[row])}, or read the column as text with "
        f"text={cells.names[column.name]!r}."
    )
