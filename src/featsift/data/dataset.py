"""The one form in which every method sees a user's data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from featsift.arrays import ALL, Array, BoolArray, FloatArray, Index, IntArray, Matrix
from featsift.data.bins import Bins, Coding, bin_columns
from featsift.data.encoding import Kind, encode_table
from featsift.data.lazy import LazyTable, fetched, read_lazy_target
from featsift.data.moments import Moments, measure_moments
from featsift.data.ordering import rank_columns
from featsift.data.part import Part, Views
from featsift.data.partitions import Merge, add_up, sum_blocks
from featsift.data.products import sum_products
from featsift.data.quantiles import find_coding
from featsift.data.survey import survey
from featsift.data.table import Table
from featsift.data.target import Target, Task, read_groups, read_target, read_weights

#: Up to this many vectors, a dense product is faster than a sparse one.
_MAX_DENSE_VECTORS = 32


@dataclass(frozen=True, eq=False)
class Dataset(Views):
    """A checked table with its target. Nothing in it may be written to: it can be the caller's.

    Attributes
    ----------
    table
        The original container; `table.take(rows, columns)` is what a user's estimator receives.
    values
        The table as numbers: a dense array in any numeric dtype and memory order, or a CSC array.
        NaN marks a gap, except in a category column, where missing has a code of its own.
        For Dask input it is `Partitions`, which only `sum_parts` and samples of rows can read.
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
        """Check and encode the arguments of a `fit`. Dask input must come as a `LazyTable`."""
        table = Table.wrap(X)
        if isinstance(table, LazyTable):
            values, kinds, levels = survey(table.native, table.names)
            table = replace(table, n_rows=values.shape[0])
        else:
            values, kinds, levels = encode_table(table)
        if (n_rows := table.shape[0]) < 2:
            raise ValueError(f"X has {n_rows} sample, but selection needs at least 2.")
        if isinstance(table, LazyTable):
            target = read_lazy_target(y, n_rows, task)
        else:
            target = read_target(fetched(y), n_rows, task)
        weights = read_weights(fetched(sample_weight), n_rows)
        groups = read_groups(fetched(groups), n_rows)
        moments = measure_moments(values, weights, table.names)
        return cls(table, values, kinds, levels, moments, target, weights, groups)

    def of_rows(self, rows: IntArray) -> "Dataset":
        """A copy with these rows only. Categories and classes keep their codes."""
        target, table = self.target, self.table.part(rows)
        values = table.native if self.values is self.table.native else self.numbers(rows)
        weights, groups = (None if x is None else x[rows] for x in (self.weights, self.groups))
        target = replace(target, values=target.values[rows], original=target.original[rows])
        moments = measure_moments(values, weights, self.names)
        return Dataset(table, values, self.kinds, self.levels, moments, target, weights, groups)

    def with_values(self, values: Matrix) -> "Dataset":
        """The same rows and target with other columns, which are all numbers."""
        table, kinds = Table(values, None), np.full(values.shape[1], Kind.NUMBER)
        moments = measure_moments(values, self.weights, table.names)
        return replace(self, table=table, values=values, kinds=kinds, levels={}, moments=moments)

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
    def has_words(self) -> bool:
        """Whether any column holds text, categories or dates."""
        return bool((self.kinds != Kind.NUMBER).any())

    @property
    def has_gaps(self) -> bool:
        """Whether any number is missing."""
        return bool(self.moments.n_missing.any())

    @cached_property
    def is_category(self) -> BoolArray:
        return self.kinds == Kind.CATEGORY

    @cached_property
    def n_effective(self) -> float:
        """The sample size of a test: whole weights count rows; others give Kish's number."""
        if self.weights is None:
            return float(self.n_rows)
        is_whole = (self.weights == np.round(self.weights)).all()
        return float(self.weights.sum() if is_whole else 1 / (self.share @ self.share))

    @cached_property
    def level_counts(self) -> dict[int, FloatArray]:
        """For each category column, the number of rows with each level."""
        return self.sum_by_level(None)

    @cached_property
    def binned(self) -> Bins:
        """Every column as one-byte codes."""
        return bin_columns(self.values, self.is_category, self.weights, self.n_effective)

    @cached_property
    def coding(self) -> Coding:
        """The bins of `binned`, for partitions to be coded by."""
        by_level = self.level_counts if self.weights is None else self.sum_by_level(self.weights)
        return find_coding(self, by_level, self.n_effective)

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

    def with_shuffled_codes(self, block: Matrix, columns: Index) -> Matrix:
        """A block of these columns, for a method that takes category codes for amounts.

        Codes follow the order of the rows: in a table sorted by the target they predict it.
        """
        if not self.levels:
            return block
        block, columns = block.copy(), np.arange(self.n_columns)[columns]
        for place in np.flatnonzero(self.is_category[columns]):
            if (n_levels := len(self.levels[columns[place]])) > 2:
                codes = np.random.default_rng(0).permutation(n_levels)
                block[:, place] = codes[block[:, place].astype(np.intp)]
        return block

    def sum_parts(self, function: Callable[..., Any], *per_row: Any, merge: Merge = add_up) -> Any:
        """`function(part, *pieces)` merged over the partitions, as in `sum_blocks`.

        A part has the `Views` of its rows. In memory the only part is the data itself.
        """
        if not self.is_partitioned:
            return function(self, *per_row)
        of_block = partial(_as_part, function, self.moments)
        return sum_blocks(self.values, of_block, self.weights, *per_row, merge=merge)

    def sum_by_level(self, amounts: FloatArray | None) -> dict[int, FloatArray]:
        """For each category column, the rows' `amounts`, or ones, summed by level."""
        sizes = {column: len(levels) for column, levels in self.levels.items()}
        sums = sum_blocks(self.values, partial(_by_level, sizes=sizes), amounts) if sizes else []
        return dict(zip(sizes, sums, strict=True))

    def at_hand(self, rows: IntArray) -> tuple[Views, IntArray]:
        """Views in which these rows are cheap to read many times, and the rows' places there."""
        if not self.is_partitioned:
            return self, rows
        return Part(self.numbers(rows), self.moments, None), np.arange(len(rows))

    def project(self, vectors: Matrix, columns: Index = ALL) -> FloatArray:
        """`standardized(ALL, columns).T @ vectors` without forming the block.

        `vectors` has one row per row of the table, and is dense or CSR. Row weights are the
        caller's to fold into it.
        """
        moments, columns = self.moments, np.arange(self.n_columns)[columns]
        sums = self.sum_parts(partial(_products, columns=columns), vectors)
        totals = vectors.sum(axis=0, dtype=np.float64)
        sums -= np.outer((moments.mean - moments.shift)[columns], totals)
        sums *= moments.scale[columns, None]
        return sums


def _as_part(
    function: Callable[..., Any], moments: Moments, block: Array, weights: Any, *pieces: Any
) -> Any:
    return function(Part(block, moments, weights), *pieces)


def _by_level(block: Array, amounts: FloatArray | None, sizes: dict[int, int]) -> list[Array]:
    return [np.bincount(block[:, c].astype(np.intp), amounts, size) for c, size in sizes.items()]


def _products(part: Views, vectors: Matrix, columns: IntArray) -> FloatArray:
    if sparse.issparse(vectors) and vectors.shape[1] <= _MAX_DENSE_VECTORS:
        vectors = vectors.toarray()
    return sum_products(part.values, columns, part.moments.shift, part.moments.fill, vectors)
