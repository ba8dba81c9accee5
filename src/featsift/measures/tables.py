"""Contingency tables of binned columns against outcomes. They add up over blocks of rows."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.bins import Bins, Coding, bit_planes
from featsift.data.by_column import ByColumn, aligned_zeros
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.measures.outcomes import Outcomes
from featsift.models.neighbors import popcount
from featsift.parallel import kernel, spans, thread_map

#: Less weight than this in a cell is the rounding error of a difference.
EMPTY = 1e-13

_CHUNK_CELLS = 2**15
_CHUNK_ROWS = 2**23
#: The cells that one pass over partitions counts.
_PASS_CELLS = 2**22
#: Bit planes may take this much memory, or half as much as the values.
_SPARE_BYTES = 2**27


class Tables:
    """Counts, as shares of all weight, the rows in each cell of a column or a pair of columns."""

    def __init__(self, data: Dataset, outcomes: Outcomes) -> None:
        self.data, self.shares = data, outcomes.shares
        if outcomes.are_labels:  # Labels do not add up to the weight of a cell.
            self.shares = sparse.hstack([self.shares, Outcomes.single(data).shares], format="csr")
        if data.is_partitioned:
            self.coding = data.coding
            self.n_levels = self.coding.apply(np.zeros((1, data.n_columns))).n_levels
        else:
            self.counter = _Counter(data, data.binned, self.shares)
            self.n_levels = data.binned.n_levels

    def reduce(
        self,
        summarise: Callable[[FloatArray, IntArray], FloatArray],
        left: IntArray,
        right: IntArray | None = None,
    ) -> FloatArray:
        """Concatenate `summarise(tables, starts)` over chunks of the columns or pairs.

        `tables` has a row per cell and a column per outcome, and for labels a last one with the
        cell's whole weight. Each table begins at its entry of `starts`.
        """
        data, others = self.data, np.full(len(left), -1) if right is None else right
        sizes = self.n_levels[left] * (1 if right is None else self.n_levels[right])
        n_cells = int(sizes.mean() * self.shares.shape[1])

        def of_chunk(chunk: slice) -> FloatArray:
            pairs = left[chunk], others[chunk], sizes[chunk]
            if data.is_partitioned:
                tables = data.sum_parts(partial(_count_part, self.coding, pairs), self.shares)
            else:
                tables = self.counter.count(*pairs)
            return summarise(tables, np.cumsum(sizes[chunk]) - sizes[chunk])

        if data.is_partitioned:
            return np.concatenate(list(map(of_chunk, spans(len(left), _PASS_CELLS // n_cells))))
        height = len(data.binned.codes.entries) // data.n_columns + 1
        length = min(_CHUNK_CELLS // n_cells, _CHUNK_ROWS // height)
        return np.concatenate(thread_map(of_chunk, spans(len(left), length)))


def _count_part(
    coding: Coding, pairs: tuple[IntArray, ...], part: Views, shares: sparse.csr_array
) -> FloatArray:
    return _Counter(part, coding.apply(part.values), shares).count(*pairs)


class _Counter:
    """Fills tables from the rows of one part."""

    def __init__(self, part: Views, bins: Bins, shares: sparse.csr_array) -> None:
        self.bins, self.row_share = bins, 1 / part.total_weight
        self.first_plane = np.cumsum(bins.n_levels) - bins.n_levels
        self.shares, self.totals = shares, shares.sum(axis=0)
        self.entries = shares.indptr.astype(np.intp), shares.indices.astype(np.intp), shares.data
        self.has_one_each = bool((np.diff(shares.indptr) == 1).all())
        self.can_use_bits = (
            part.weights is None
            and not part.is_sparse
            and bins.n_levels.sum() * max(bins.codes.n_rows / 8, 64)
            <= max(part.values.nbytes / 2, _SPARE_BYTES)
        )

    def count(self, left: IntArray, right: IntArray, sizes: IntArray) -> FloatArray:
        """The tables, of `sizes` cells, one after another; `right` is -1 for a single column."""
        codes, width = self.bins.codes, len(self.totals)
        tables = np.zeros((sizes.sum(), width))
        pairs = left, right, self.bins.n_levels, np.cumsum(sizes) - sizes
        # A word holds 64 rows, but each cell takes a pass of its own over the words.
        bit_cost = sizes.mean() * width * (codes.n_rows / 64 + 32)
        if self.can_use_bits and bit_cost < 4 * codes.n_rows:
            planes = self.bins.planes, self.first_plane, self._outcome_planes
            mask = aligned_zeros(1, planes[0].shape[1], np.uint64)[0]
            _count_bits(*planes, *pairs, self.row_share, mask, tables)
        else:
            _count(codes, *self.entries, self.totals, self.has_one_each, *pairs, tables)
        return tables

    @cached_property
    def _outcome_planes(self) -> Array:
        """Two planes an outcome: the rows without it, and those with it."""
        having = self.shares.T.astype(bool).toarray().view(np.uint8)
        return bit_planes(having, np.full(len(having), 2))


@kernel
def _count_bits(
    planes: Array,
    first_plane: IntArray,
    outcomes: Array,
    left: IntArray,
    right: IntArray,
    n_levels: IntArray,
    starts: IntArray,
    row_share: float,
    mask: Array,
    tables: FloatArray,
) -> None:
    """The rows of one level on the right and one outcome are masked once for all left levels."""
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        for level_b in range(n_levels[b] if b >= 0 else 1):
            for outcome in range(len(outcomes) // 2):
                having = outcomes[2 * outcome + 1]
                of_b = planes[first_plane[b] + level_b] if b >= 0 else having
                for word in range(len(mask)):
                    mask[word] = of_b[word] & having[word]
                for level in range(n_levels[a]):
                    plane, count = first_plane[a] + level, np.uint64(0)
                    for word in range(len(mask)):
                        count += popcount(planes[plane, word] & mask[word])  # type: ignore[call-arg]
                    tables[starts[pair] + level_b * n_levels[a] + level, outcome] = (
                        count * row_share
                    )


@kernel
def _count(
    codes: ByColumn,
    row_starts: IntArray,
    outcomes: IntArray,
    shares: FloatArray,
    totals: FloatArray,
    has_one_each: bool,
    left: IntArray,
    right: IntArray,
    n_levels: IntArray,
    starts: IntArray,
    tables: FloatArray,
) -> None:
    """Cell 0 is what the others leave, so unstored rows are never visited. `right` may be -1."""
    cell_of = np.zeros(codes.n_rows, np.uint16)
    for pair in range(len(left)):
        table = tables[starts[pair] : starts[pair + 1] if pair + 1 < len(left) else len(tables)]
        columns = (left[pair], right[pair])
        n_sides = 1 + (right[pair] >= 0)
        for side in range(n_sides):
            first, stop = codes.starts[columns[side]], codes.starts[columns[side] + 1]
            entries, step = codes.entries[first:stop], n_levels[left[pair]] if side else 1
            if codes.is_sparse:
                for entry in range(len(entries)):
                    cell_of[codes.rows[first + entry]] += step * entries[entry]
            else:
                for row in range(len(entries)):
                    cell_of[row] = side * cell_of[row] + step * entries[row]

        if not codes.is_sparse and has_one_each:
            for row in range(codes.n_rows):  # One class a row: no branch to mispredict.
                table[cell_of[row], np.uintp(outcomes[row])] += shares[row]
            continue
        for side in range(n_sides if codes.is_sparse else 1):
            first = codes.starts[columns[side]]
            for entry in range(first, codes.starts[columns[side] + 1]):
                row = codes.rows[entry] if codes.is_sparse else entry - first
                cell = cell_of[row]
                if cell:
                    cell_of[row] = 0
                    for held in range(row_starts[row], row_starts[row + 1]):
                        table[cell, outcomes[held]] += shares[held]
        for cell in range(len(table)):
            for outcome in range(len(totals)):
                table[0, outcome] += -table[cell, outcome] if cell else totals[outcome]
