"""The target and the task it implies; row weights and row groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.blocks import dense
from featsift.data.encoding import Column, Kind, encode_column
from featsift.parameters import check_choice

Task = Literal["classification", "regression", "multilabel"]
TASKS: tuple[Task, ...] = get_args(Task)


@dataclass(frozen=True, eq=False)
class Target:
    """What is to be predicted.

    `values` holds class codes in order of first appearance, floats, or a 0/1 label matrix.
    The labels of a Dask collection are a CSR array.
    `original` is what a user's estimator is given: the same, with classes under their own names.
    """

    task: Task
    values: Array
    original: Array
    names: list[str]

    @property
    def n_outputs(self) -> int:
        """The number of classes or labels; 1 for regression."""
        if self.task == "classification":
            return int(self.values.max()) + 1
        return len(self.names)

    @cached_property
    def indicators(self) -> sparse.csr_array:
        """One 0/1 column per class or label."""
        if self.task == "multilabel":
            return sparse.csr_array(self.values).astype(np.float32)
        n_rows = len(self.values)
        entries = np.ones(n_rows, np.float32), self.values, np.arange(n_rows + 1)
        return sparse.csr_array(entries, (n_rows, self.n_outputs))


def read_target(y: Any, n_rows: int, task: str = "auto") -> Target:
    """Check y and settle the task."""
    check_choice("task", task, ("auto", *TASKS))
    if y is None:
        raise ValueError("Selection requires y to be passed, but the target y is None.")
    sources = _columns_of(y, "y", n_rows)
    if len(sources) > 1:
        if task not in ("auto", "multilabel"):
            raise ValueError(f"y has {len(sources)} columns, but {task} takes one target column.")
        return _read_labels(sources)

    ((name, source),) = sources.items()
    title = f"The target {name!r}"
    if task == "multilabel":
        raise ValueError(f"{title} is one column, but a multilabel task needs two or more.")
    column = _complete_column(source, title)
    counts = np.unique(column.values, return_counts=True)[1]
    if len(counts) == 1:
        raise ValueError(f"{title} has one class or value only, so no column can predict it.")
    if task == "classification" or (task == "auto" and _holds_classes(column, counts)):
        is_text = column.kind == Kind.CATEGORY
        original = np.array(column.levels)[column.values] if is_text else column.values
        return Target("classification", _codes(column.values), original, [name])
    if column.kind == Kind.CATEGORY:
        raise ValueError(f"{title} holds text or categories, but regression needs numbers.")
    values = column.values.astype(np.float64)
    return Target("regression", values, values, [name])


def count_targets(y: Any) -> int:
    """The number of columns of y, whatever holds them."""
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return shape[1] if len(shape) == 2 else 1


def read_labels(y: Any, n_rows: int) -> Array:
    """A 0/1 matrix of any number of labels, from any container."""
    return _read_labels(_columns_of(y, "y", n_rows)).values


def read_sparse_labels(y: Any, n_rows: int) -> sparse.csr_array:
    """`read_labels` as a CSR array; a sparse matrix of ones is never made dense."""
    is_ready = sparse.issparse(y) and y.format == "csr" and y.has_canonical_format
    if is_ready and y.shape[0] == n_rows and (y.data == 1).all():
        return sparse.csr_array(y)
    return sparse.csr_array(read_labels(y, n_rows))


def read_weights(sample_weight: Any, n_rows: int) -> FloatArray | None:
    """Check row weights: finite, not negative, not all zero."""
    if sample_weight is None:
        return None
    column = _single_column(sample_weight, "sample_weight", n_rows)
    if column.kind != Kind.NUMBER or (column.values < 0).any():
        raise ValueError("sample_weight must hold numbers that are not negative.")
    if not column.values.any():
        raise ValueError("sample_weight is zero for all rows: at least one must be non-zero.")
    return column.values.astype(np.float64)


def read_groups(groups: Any, n_rows: int) -> Array | None:
    """Check row groups; they keep their own values, which a user's splitter may rely on."""
    if groups is None:
        return None
    column = _single_column(groups, "groups", n_rows)
    return np.array(column.levels)[column.values] if column.levels else column.values


def check_length(name: str, length: int, n_rows: int) -> None:
    """Refuse an argument that does not have one entry for each row of X."""
    if length != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {length}: inconsistent lengths.")


def _holds_classes(column: Column, counts: IntArray) -> bool:
    """The rule behind task="auto", as docs/selectors.md states it."""
    if column.kind == Kind.CATEGORY or len(counts) == 2:
        return True
    values = column.values
    if column.kind == Kind.DATE or (values != np.round(values)).any() or counts.mean() < 2:
        return False
    if len(counts) <= 10:
        return True
    low, high = int(values.min()), int(values.max())
    is_numbering = low in (0, 1) and high - low + 1 == len(counts)
    # Counts and scores can also run 0, 1, 2, ... without a gap, but they thin out at the ends.
    return is_numbering and (len(counts) <= 20 or counts.max() <= 20 * counts.min())


def _codes(values: Array) -> IntArray:
    _, first_row, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_row))[codes]


def _read_labels(sources: dict[str, Any]) -> Target:
    labels = np.empty((len(sources), len(next(iter(sources.values())))), dtype=np.uint8)
    for row, (name, source) in zip(labels, sources.items(), strict=True):
        column = _complete_column(source, f"The label {name!r}")
        values = column.values
        if column.levels:
            digits = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
            values = np.array([digits.get(str(level).lower(), 2) for level in column.levels])[
                values
            ]
        row[:] = values == 1
        absent = values[row == 0]
        if absent.any() and not (absent == -1).all():
            raise ValueError(
                f"The label {name!r} must hold 0 and 1 only: several target columns mean a "
                "multilabel task."
            )
    labels = np.ascontiguousarray(labels.T)
    return Target("multilabel", labels, labels, list(sources))


def _single_column(data: Any, name: str, n_rows: int) -> Column:
    sources = list(_columns_of(data, name, n_rows).values())
    if len(sources) > 1:
        raise ValueError(f"{name} must have one value per row, not {len(sources)}.")
    return _complete_column(sources[0], name)


def _complete_column(source: Any, title: str) -> Column:
    column = encode_column(source, title)
    if None in column.levels:
        unusable = column.values == column.levels.index(None)
    elif column.values.dtype.kind == "f":
        unusable = ~np.isfinite(column.values)
    else:
        return column
    if unusable.any():
        raise ValueError(
            f"{title} is missing (NaN) or infinite in {unusable.sum()} of {len(unusable)} rows, "
            f"first at position {unusable.argmax()}."
        )
    return column


def _columns_of(data: Any, name: str, n_rows: int) -> dict[str, Any]:
    """The named columns of a series, frame, array or sparse matrix, paired with X by position."""
    is_array = isinstance(data, np.ndarray)  # narwhals is slow to find that it is no frame.
    wrapped = data if is_array else nw.from_native(data, pass_through=True, allow_series=True)
    columns: dict[str, Any]
    if isinstance(wrapped, nw.Series):
        columns = {str(wrapped.name or name): wrapped}
    elif isinstance(wrapped, nw.DataFrame):
        columns = {str(series.name): series for series in wrapped.iter_columns()}
    else:
        array = dense(data)
        if array.dtype.kind == "U" and isinstance(data, list | tuple):
            array = np.array(data, dtype=object)  # NumPy would turn a NaN beside text into "nan".
        if array.ndim not in (1, 2):
            raise ValueError(f"{name} must have one or two dimensions, not {array.ndim}.")
        if array.ndim == 1 or array.shape[1] == 1:
            columns = {name: array.ravel()}
        else:
            columns = {f"{name}{position}": column for position, column in enumerate(array.T)}
    check_length(name, len(next(iter(columns.values()), [])), n_rows)
    return columns
