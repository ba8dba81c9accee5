"""What is wrong with the columns of a table, before any selection."""

from typing import Any

import numpy as np

from featsift.arrays import IntArray
from featsift.assessment.leaks import find_leaks
from featsift.data.dataset import Dataset
from featsift.data.screening import find_flaws
from featsift.data.table import new_table
from featsift.measures.determination import measure_determination
from featsift.parallel import using_cores

FINDINGS = ("leak", "identifier", "constant", "copy", "mostly missing", "near-constant")

_NEAR_CONSTANT = 0.99
#: Sparse columns are mostly zero by design, so they are judged by their number of other rows.
_FEW_ROWS = 5


def audit(X: Any, y: Any, *, task: str = "auto") -> Any:
    """List likely target leaks, identifiers, constants, copies and nearly empty columns.

    Parameters
    ----------
    X : array, sparse matrix or data frame of shape (n_rows, n_columns)
    y : array, series or data frame of shape (n_rows,) or (n_rows, n_labels)
    task : {"auto", "classification", "regression", "multilabel"}, default="auto"

    Returns
    -------
    data frame
        One row per finding, with the column's `name`, the `finding` and its `reason`; leaks come
        first, the strongest on top. It is in X's frame library, else polars. A leak can have one
        further finding.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import audit
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> y = X[:, 0] + X[:, 1]
    >>> X[:, 2], X[:, 3] = 7, np.exp(y)
    >>> audit(X, y).rows()
    [('x3', 'leak', 'on its own it explains 100.0% of y'), ('x2', 'constant', 'constant')]
    """
    with using_cores(None):
        data = Dataset.build(X, y, task=task)
        findings = audit_columns(data)
    names = np.array([data.names[column] for column, _, _ in findings], dtype=str)
    kinds, reasons = (np.array([row[part] for row in findings], dtype=str) for part in (1, 2))
    return new_table({"name": names, "finding": kinds, "reason": reasons}, data.table.library)


def audit_columns(data: Dataset) -> list[tuple[int, str, str]]:
    """The rows of `audit`, with columns by position. Row weights play no part in a leak."""
    n_rows, n_missing = data.n_rows, _count_missing(data)
    determination = measure_determination(data.values, data.is_category, data.target)
    n_others = n_rows - determination.n_commonest
    is_nearly_constant = n_others <= (1 - _NEAR_CONSTANT) * n_rows + 1e-9
    if data.is_sparse:
        is_nearly_constant &= n_others < _FEW_ROWS

    # A later finding takes the place of an earlier one.
    flaws: dict[int, tuple[str, str]] = {}
    for column in np.flatnonzero(is_nearly_constant).tolist():
        flaws[column] = "near-constant", f"one value in all but {n_others[column]} of {n_rows} rows"
    for column, flaw in find_flaws(data).items():
        if flaw.kind != "constant" or n_others[column] == 0:
            flaws[column] = flaw.kind, flaw.reason.removeprefix("identifier: ")
        else:
            flaws[column] = "near-constant", flaw.reason
    for column in np.flatnonzero(n_missing > n_rows / 2).tolist():
        if n_missing[column] == n_rows or flaws.get(column, ("",))[0] != "copy":
            flaws[column] = "mostly missing", f"missing in {n_missing[column]} of {n_rows} rows"

    leaks = find_leaks(data, determination, n_missing)
    order = sorted(flaws, key=lambda column: (FINDINGS.index(flaws[column][0]), column))
    return [(column, "leak", reason) for column, reason in leaks.items()] + [
        (column, *flaws[column]) for column in order
    ]


def _count_missing(data: Dataset) -> IntArray:
    n_missing = data.moments.n_missing.copy()
    for column, levels in data.levels.items():
        if None in levels:
            n_missing[column] = np.count_nonzero(data.values[:, column] == levels.index(None))
    return n_missing
