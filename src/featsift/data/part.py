"""Consecutive rows of a table, read with the statistics of the whole table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from featsift.arrays import ALL, FloatArray, Index, Matrix
from featsift.data.blocks import dense
from featsift.data.by_column import ByColumn, by_column
from featsift.data.moments import Moments, row_shares
from featsift.data.partitions import Partitions
from featsift.data.table import take
from featsift.data.tiles import fill_gaps


class Views:
    """The numeric views that a `Dataset` and a `Part` of it have in common."""

    values: Matrix
    moments: Moments
    weights: FloatArray | None

    @property
    def total_weight(self) -> float:
        """Of the whole table."""
        return self.moments.total_weight

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    @property
    def is_partitioned(self) -> bool:
        """Whether the rows are with Dask, where only sums and samples of them can be had."""
        return isinstance(self.values, Partitions)

    @cached_property
    def share(self) -> FloatArray:
        """Each row's share of the total weight."""
        return row_shares(self.values.shape[0], self.weights, self.total_weight)

    @cached_property
    def by_column(self) -> ByColumn:
        """`values` for kernels that read whole columns; a copy if they are row-major."""
        return by_column(self.values)

    def numbers(self, rows: Index = ALL, columns: Index = ALL) -> Matrix:
        """A block of `values` as it is: gaps are NaN, and sparse stays sparse."""
        if self.is_partitioned:
            return self.values.take(rows, columns)
        return take(self.values, rows, columns)

    def filled(self, rows: Index = ALL, columns: Index = ALL) -> Matrix:
        """A new float64 block with its gaps filled; sparse stays sparse."""
        block = self.numbers(rows, columns).astype(np.float64)
        fill_gaps(block, self.moments.fill[columns])
        return block

    def standardized(
        self, rows: Index = ALL, columns: Index = ALL, dtype: DTypeLike = np.float64
    ) -> FloatArray:
        """A new dense block of z-scores; a constant is all zeros."""
        block = self.filled(rows, columns)
        block = dense(block)
        block -= self.moments.mean[columns]
        block *= self.moments.scale[columns]
        return block.astype(dtype, copy=False)


@dataclass(frozen=True, eq=False)
class Part(Views):
    """What a worker knows of its partition."""

    values: Matrix
    moments: Moments
    weights: FloatArray | None
