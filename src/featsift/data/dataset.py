"""The one form in which every method sees a user's data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from featsift.arrays import ALL, Array, BoolArray, FloatArray, Index, IntArray, Matrix
from featsift.data.bins import Bins, bin_columns
from featsift.data.by_column import ByColumn, by_column
from featsift.data.encoding import Kind, encode_table
from featsift.data.moments import Moments, measure_moments
from featsift.data.ordering import rank_columns
from featsift.data.products import sum_products
from featsift.data.table import Table, take
from featsift.data.target import Target, Task, read_groups, read_target, read_weights
from featsift.data.tiles import fill_gaps


@dataclass(frozen=True, eq=False)
class Dataset:
    """A checked table with its target. Nothing in it may be written to: it can be the caller's.

    Attributes
    ----------
    table
        The original container; `table.take(rows, columns)` is what a user's estimator receives.
    values
        The table as numbers: a dense array in any numeric dtype and memory order, or a CSC array.
        NaN marks a gap, except in a category column, where missing has a code of its own.
    kinds
        The `Kind` of each column.
    levels
        For each category column, its levels in the order of their codes.
    """

    table: Table
    values: Matrix
    kinds: IntArray
    levels: dict[int, tuple[Any, ...]]
    moments: Moments
    target: Target
    weights: FloatArray | None
    groups: Array | None

    @classmethod
    def build(
        cls, X: Any, y: Any, *, task: str = "auto", sample_weight: Any = None, groups: Any = None
    ) -> "Dataset":
        """Check and encode the arguments of a `fit`."""
        table = Table.wrap(X)
        n_rows = table.shape[0]
        if n_rows < 2:
            raise ValueError("X has 1 sample, but selection needs at least 2.")
        values, kinds, levels = encode_table(table)
        target = read_target(y, n_rows, task)
        weights = read_weights(sample_weight, n_rows)
        moments = measure_moments(values, weights, table.names)
        return cls(
            table, values, kinds, levels, moments, target, weights, read_groups(groups, n_rows)
        )

    @property
    def n_rows(self) -> int:
        return self.table.shape[0]

    @property
    def n_columns(self) -> int:
        return self.table.shape[1]

    @property
    def names(self) -> list[str]:
        return self.table.names

    @property
    def task(self) -> Task:
        return self.target.task

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    @cached_property
    def is_category(self) -> BoolArray:
        return self.kinds == Kind.CATEGORY

    @cached_property
    def share(self) -> FloatArray:
        """Each row's share of the total weight."""
        weights = np.ones(self.n_rows) if self.weights is None else self.weights
        return weights / weights.sum()

    @cached_property
    def n_effective(self) -> float:
        """The sample size of a test: whole weights count rows; others give Kish's number."""
        if self.weights is None:
            return float(self.n_rows)
        is_whole = (self.weights == np.round(self.weights)).all()
        return float(self.weights.sum() if is_whole else 1 / (self.share @ self.share))

    @cached_property
    def by_column(self) -> ByColumn:
        """`values` for kernels that read whole columns; a copy if they are row-major."""
        return by_column(self.values)

    @cached_property
    def binned(self) -> Bins:
        """Every column as one-byte codes."""
        return bin_columns(self.values, self.is_category, self.weights, self.n_effective)

    @cached_property
    def ranked(self) -> "Dataset":
        """The same data with numbers, and a numeric target, replaced by their ranks."""
        ranks, target = rank_columns(self.values, self.weights), self.target
        for column in self.levels:
            ranks[:, column] = self.values[:, column]
        if self.task == "regression":
            of_target = rank_columns(target.values[:, None], self.weights)[:, 0]
            target = replace(target, values=of_target.astype(np.float64))
        moments = measure_moments(ranks, self.weights, self.names)
        return replace(self, values=ranks, moments=moments, target=target)

    def numbers(self, rows: Index = ALL, columns: Index = ALL) -> Matrix:
        """A block of `values` as it is: gaps are NaN, and sparse stays sparse."""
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
        block = block.toarray() if self.is_sparse else block
        block -= self.moments.mean[columns]
        block *= self.moments.scale[columns]
        return block.astype(dtype, copy=False)

    def project(self, vectors: Matrix, columns: Index = ALL) -> FloatArray:
        """`standardized(ALL, columns).T @ vectors` without forming the block.

        `vectors` has one row per row of the table, and is dense or CSR. Row weights are the
        caller's to fold into it.
        """
        moments, columns = self.moments, np.arange(self.n_columns)[columns]
        sums = sum_products(self.values, columns, moments.shift, moments.fill, vectors)
        totals = vectors.sum(axis=0, dtype=np.float64)
        sums -= np.outer((moments.mean - moments.shift)[columns], totals)
        sums *= moments.scale[columns, None]
        return sums
