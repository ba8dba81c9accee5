"""Columns that cannot earn a place: constants, identifiers and copies."""

import operator
import re
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.blocks import dense
from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind
from featsift.data.part import Views

#: Two z-scored columns are copies if they differ by less than this, which float32 rounding does.
_COPY_TOLERANCE = 1e-5

_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_ID_NAME = re.compile(
    r"\b(id|ids|uid|uuid|guid|pk)\b|\b(no|nr|number|key)$|^(|index|idx|row|row num|unnamed \d+)$"
    r"|^(case|cust|customer|item|object|order|patient|product|record|row|sample|subject|user)id$"
)


@dataclass(frozen=True)
class Flaw:
    """Why a column is set aside; `original` is the column that a copy repeats."""

    kind: Literal["constant", "identifier", "copy"]
    reason: str
    original: int | None = None


_TEXT_IDENTIFIER = Flaw("identifier", "identifier: a different text in every row")


def find_flaws(data: Dataset, preferred: IntArray | None = None) -> dict[int, Flaw]:
    """Flaws by column. Of a set of copies, the original is a `preferred` one, else the first."""
    is_constant = data.moments.std == 0
    flaws = dict.fromkeys(np.flatnonzero(is_constant).tolist(), Flaw("constant", "constant"))
    for column, levels in data.levels.items():
        counts = data.level_counts[column]
        n_named = len(levels) - (None in levels)
        n_present = data.n_rows - (counts[levels.index(None)] if None in levels else 0)
        if n_named == n_present > max(2, data.n_rows / 2):
            flaws[column] = _TEXT_IDENTIFIER
        elif counts.max() == data.n_rows - 1 > 1:
            # One row cannot both teach a level and test it.
            flaws.setdefault(column, Flaw("constant", "constant but for one row"))
    if data.is_partitioned:
        flaws |= dict.fromkeys(data.values.identifiers, _TEXT_IDENTIFIER)
    if data.table.labels is not None:
        # n different whole numbers have a standard deviation of about n / sqrt(12) or more.
        is_wide = (data.moments.std > data.n_rows / 4) | (data.weights is not None)
        for column in np.flatnonzero(is_wide).tolist():
            if _is_id_name(data.names[column]) and _holds_distinct_integers(data, column):
                flaws[column] = Flaw("identifier", "identifier: a different number in every row")
    for copy, original in _find_copies(data, np.flatnonzero(~is_constant), preferred).items():
        flaws.setdefault(copy, Flaw("copy", f"copy of {data.names[original]}", original))
    return flaws


def _is_id_name(name: str) -> bool:
    words = re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", name).lower())
    return _ID_NAME.search(" ".join(words)) is not None


def _holds_distinct_integers(data: Dataset, column: int) -> bool:
    if data.kinds[column] != Kind.NUMBER:
        return False
    values = np.concatenate(data.sum_parts(partial(_column, column=column), merge=operator.add))
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == data.n_rows > 2


def _column(part: Views, column: int) -> list[Array]:
    values = part.numbers(columns=np.array([column]))
    return [dense(values).astype(np.float64)]


def _find_copies(data: Dataset, columns: IntArray, preferred: IntArray | None) -> dict[int, int]:
    """Map each copy to its original. Fingerprints find suspects; the rows confirm them."""
    favoured = set() if preferred is None else set(preferred.tolist())
    n_missing = data.moments.n_missing
    originals_of = {}
    waiting = [
        sorted(suspects.tolist(), key=lambda column: (column not in favoured, column))
        for suspects in _alike_fingerprints(data, columns)
    ]
    while waiting:
        distances = data.sum_parts(partial(_distances_to_first, sets=waiting))
        for (original, *others), own in zip(waiting, distances, strict=True):
            for other, gap in zip(others, own.min(axis=1), strict=True):
                if gap < _COPY_TOLERANCE**2 and n_missing[other] == n_missing[original]:
                    originals_of[other] = original
        rests = ([other for other in own[1:] if other not in originals_of] for own in waiting)
        waiting = [rest for rest in rests if len(rest) > 1]
    return originals_of


def _distances_to_first(part: Views, sets: list[list[int]]) -> list[FloatArray]:
    """Per set, each later column's mean squared distance to the first, and to its negation."""

    def z(column: int) -> FloatArray:
        return part.standardized(columns=np.array([column]))[:, 0]

    def of_set(first: int, *others: int) -> FloatArray:
        signed = np.outer([1, -1], z(first))
        return np.array([(z(other) - signed) ** 2 @ part.share for other in others])

    return [of_set(*columns) for columns in sets]


def _alike_fingerprints(data: Dataset, columns: IntArray) -> list[IntArray]:
    """Sets of two or more columns that no projection tells apart."""
    cluster = np.zeros(len(columns), dtype=np.intp)
    for projection in np.abs(data.moments.fingerprint).T:
        order = np.lexsort((projection[columns], cluster))
        columns, cluster = columns[order], cluster[order]
        is_far = np.diff(projection[columns], prepend=-np.inf) > 5 * _COPY_TOLERANCE
        cluster = np.cumsum(is_far | (np.diff(cluster, prepend=-1) != 0))
        has_company = np.bincount(cluster)[cluster] > 1
        columns, cluster = columns[has_company], cluster[has_company]
    return np.split(columns, np.flatnonzero(np.diff(cluster)) + 1) if len(columns) else []
