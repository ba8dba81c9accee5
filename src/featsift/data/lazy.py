"""Dask arrays and frames as the arguments of `fit` and `transform`.

X stays with the workers. The target, the weights and the groups, one entry a row, are fetched.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from featsift.arrays import ALL, Index
from featsift.data.partitions import compute
from featsift.data.survey import row_blocks
from featsift.data.table import DEFAULT_LIBRARY, Table, is_lazy
from featsift.data.target import Target, check_length, count_targets, read_labels, read_target


@dataclass(frozen=True, eq=False)
class LazyTable(Table):
    """A Dask collection, of which only columns can be taken. `n_rows` is -1 until counted."""

    n_rows: int = -1

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_rows, len(self.labels) if self.labels is not None else self.native.shape[1]

    @cached_property
    def labels(self) -> list[Hashable] | None:
        return list(self.native.columns) if hasattr(self.native, "columns") else None

    @property
    def library(self) -> str:
        return DEFAULT_LIBRARY if self.labels is None else "pandas"

    def take(self, rows: Index = ALL, columns: Index = ALL) -> Any:
        """These columns, as lazy as the table."""
        if rows is not ALL:
            raise TypeError("X is a Dask collection, and this step would collect its rows.")
        if self.labels is None:
            return self.native[:, columns]
        return self.native[[self.labels[c] for c in np.arange(len(self.labels))[columns]]]


def wrap_any(X: Any) -> Table:
    """`Table.wrap`, which also lets a Dask collection through."""
    if not is_lazy(X):
        return Table.wrap(X)
    if getattr(X, "ndim", None) != 2 or not (table := LazyTable(X, None)).shape[1]:
        raise ValueError("X must be a Dask array or frame with rows and columns.")
    return table


def fetched(vector: Any) -> Any:
    """The computed form of a Dask collection; anything else as it is."""
    return vector.compute() if is_lazy(vector) else vector


def read_lazy_target(y: Any, n_rows: int, task: str) -> Target:
    """`read_target`; a Dask label matrix is checked by partition and fetched as a sparse array."""
    if not is_lazy(y) or count_targets(y) == 1 or task not in ("auto", "multilabel"):
        return read_target(fetched(y), n_rows, task)
    from dask.delayed import delayed

    labels = sparse.vstack(compute([delayed(_ones)(block) for block in row_blocks(y)]), "csr")
    check_length("y", labels.shape[0], n_rows)
    names = getattr(y, "columns", [f"y{label}" for label in range(labels.shape[1])])
    return Target("multilabel", labels, labels, [str(name) for name in names])


def _ones(block: Any) -> sparse.csr_array:
    return sparse.csr_array(read_labels(block, block.shape[0]))
