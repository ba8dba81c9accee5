"""What every reader returns: named columns, dense or sparse, and the file's own target."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

import polars as pl
from scipy import sparse

from featsift.arrays import Array
from featsift.data.by_name import polars_columns
from featsift.data.files import limits
from featsift.parameters import suggest


@dataclass(frozen=True, eq=False)
class Contents:
    """All columns of a file.

    Those that `frame` lacks are in `matrix`, at their position in `names`. `own_target` names
    the target by the format's rules; it runs only if needed, since it may find an ambiguity.
    `separator` is that of a delimited file. A name that matches `implied` is a column of zeros
    if the file does not mention it.
    """

    names: list[str]
    frame: pl.DataFrame = field(default_factory=pl.DataFrame)
    matrix: sparse.csc_array | None = None
    own_target: Callable[[], list[str]] = list
    separator: str | None = None
    implied: str | None = None

    def __post_init__(self) -> None:
        check_distinct(self.names)
        if not self.n_rows:
            raise ValueError("It has no rows of data.")

    @property
    def n_rows(self) -> int:
        return self.frame.height if self.matrix is None else self.matrix.shape[0]

    def with_implied(self, wanted: Sequence[str]) -> "Contents":
        """The same, with those of the wanted columns that the format leaves unsaid."""
        if self.implied is None or self.matrix is None:
            return self
        absent = sorted(filter(re.compile(self.implied).fullmatch, set(wanted) - set(self.names)))
        matrix = self.matrix.copy()
        matrix.resize(self.n_rows, len(self.names) + len(absent))
        return replace(self, names=self.names + absent, matrix=matrix)

    def take(self, names: list[str], *, dense: bool = False) -> Any:
        """A sparse array if all these columns are sparse and may stay so, else a frame."""
        if self.matrix is None:
            return polars_columns(self.frame, names)
        in_frame = set(self.frame.columns)
        position_of = {name: position for position, name in enumerate(self.names)}
        in_matrix = [name for name in names if name not in in_frame]
        matrix = self.matrix[:, [position_of[name] for name in in_matrix]]
        if len(in_matrix) == len(names) and not dense:
            return matrix.tocsr()
        limits.check_cells(*matrix.shape)
        whole = pl.DataFrame([*frame_of(matrix.toarray(), in_matrix), *self.frame])
        return polars_columns(whole, names)


def frame_of(matrix: Array, names: list[str]) -> pl.DataFrame:
    """A frame of a matrix's columns, in which NaN is missing."""
    check_distinct(names)
    columns = zip(names, matrix.T, strict=True)
    return pl.DataFrame({name: pl.Series(values, nan_to_null=True) for name, values in columns})


def check_distinct(names: list[str]) -> None:
    """Refuse names that could not tell two columns apart."""
    if len(set(names)) < len(names):
        ((name, count),) = Counter(names).most_common(1)
        raise ValueError(f"{count} columns are named {name!r}: give each a name of its own.")


def find_columns(
    wanted: Sequence[Any],
    names: list[str],
    parameter: str,
    *,
    patterns: bool = True,
    others: Collection[str] = (),
) -> list[str]:
    """The columns that names or glob patterns stand for; an exact name is never a pattern.

    A name also finds the one column that differs from it in case, unless that is among `others`.
    """
    known, spoken_for = set(names), {*map(str, wanted), *others}
    by_case = defaultdict(list)
    for name in known - spoken_for:
        by_case[name.casefold()].append(name)
    found = []
    for entry in map(str, wanted):
        entry = entry if entry in known else tidy_name(entry)
        matches = [entry] if entry in known else []
        if patterns and not matches:
            matches = [name for name in names if fnmatchcase(name, entry)]
        if not matches and len(by_case[entry.casefold()]) == 1:
            matches = by_case.pop(entry.casefold())
        if not matches:
            hint = suggest(entry, names) or f" The columns are {preview(names)}."
            raise ValueError(f"{parameter} names {entry!r}, which is no column.{hint}")
        found += matches
    return list(dict.fromkeys(found))


def tidy_name(name: str) -> str:
    """A header cell as people would type it: on one line, with composed accents."""
    return unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\xa0", " ", name)).strip()


def preview(names: Sequence[str]) -> str:
    """The first and last few names, for a message."""
    shown = [quoted(name) for name in (names if len(names) <= 8 else [*names[:4], *names[-3:]])]
    return ", ".join(shown if len(names) <= 8 else [*shown[:4], "...", *shown[4:]])


def quoted(value: str) -> str:
    """A value from a file, short and on one line, for a message."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def quoted_columns(frame: pl.DataFrame) -> list[pl.Series]:
    """The columns under names in quotes, which suit a message; a series named ^a$ is unusable."""
    return [column.alias(repr(column.name)) for column in frame]
