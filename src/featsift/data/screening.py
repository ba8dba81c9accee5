"""Columns that cannot earn a place: constants, identifiers and copies."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featsift.arrays import IntArray
from featsift.data.dataset import Dataset
from featsift.data.encoding import Kind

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


def find_flaws(data: Dataset, preferred: IntArray | None = None) -> dict[int, Flaw]:
    """Flaws by column. Of a set of copies, the original is a `preferred` one, else the first."""
    is_constant = data.moments.std == 0
    flaws = dict.fromkeys(np.flatnonzero(is_constant).tolist(), Flaw("constant", "constant"))
    for column, levels in data.levels.items():
        counts = np.bincount(data.values[:, column].astype(np.intp))
        n_named = len(levels) - (None in levels)
        n_present = data.n_rows - (counts[levels.index(None)] if None in levels else 0)
        if n_named == n_present > max(2, data.n_rows / 2):
            flaws[column] = Flaw("identifier", "identifier: a different text in every row")
        elif counts.max() == data.n_rows - 1 > 1:
            # One row cannot both teach a level and test it.
            flaws.setdefault(column, Flaw("constant", "constant but for one row"))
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
    values = data.numbers(columns=np.array([column]))
    values = (values.toarray() if data.is_sparse else values).astype(np.float64)
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == data.n_rows > 2


def _find_copies(data: Dataset, columns: IntArray, preferred: IntArray | None) -> dict[int, int]:
    """Map each copy to its original. Fingerprints find suspects; the rows confirm them."""
    favoured = set() if preferred is None else set(preferred.tolist())
    n_missing = data.moments.n_missing
    originals_of = {}
    for suspects in _alike_fingerprints(data, columns):
        waiting = sorted(suspects.tolist(), key=lambda column: (column not in favoured, column))
        while len(waiting) > 1:
            original, *others = waiting
            reference = data.standardized(columns=np.array([original]))[:, 0]
            for other in others:
                z = data.standardized(columns=np.array([other]))[:, 0]
                gap = min(data.share @ (z - sign * reference) ** 2 for sign in (1, -1))
                if gap < _COPY_TOLERANCE**2 and n_missing[other] == n_missing[original]:
                    originals_of[other] = original
            waiting = [other for other in others if other not in originals_of]
    return originals_of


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
