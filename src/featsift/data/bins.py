"""Every column as one-byte codes: few values as they are, the rest by quantile."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import Array, BoolArray, FloatArray, IntArray, Matrix
from featsift.data.by_column import ByColumn, aligned_zeros, by_column, frozen, map_strips
from featsift.data.ordering import sort_columns
from featsift.parallel import kernel

MAX_BINS = 10
_FEW_VALUES = 16
_ROWS_PER_VALUE = 3
_MAX_LEVELS = 256


@dataclass(frozen=True, eq=False)
class Bins:
    """Codes below `n_levels`, in no order; missing has its own. Unstored rows have code 0."""

    codes: ByColumn
    n_levels: IntArray

    @cached_property
    def planes(self) -> Array:
        """For each level of each column of dense data, its rows as bits."""
        return bit_planes(self.codes.entries.reshape(-1, self.codes.n_rows), self.n_levels)


class Coding(NamedTuple):
    """The bins of a whole table, by which each of its partitions can be coded alone.

    Attributes
    ----------
    ascending, weights, starts
        One column after another: values that stand in for the sorted column, with their weights.
    level_weights
        For each category column, the weight of each level.
    """

    ascending: FloatArray
    weights: FloatArray
    starts: IntArray
    level_weights: dict[int, FloatArray]
    n_effective: float

    def apply(self, values: Array) -> Bins:
        """Code a dense block of rows."""
        (n_rows, n_columns), limits = values.shape, bin_limits(self.n_effective)
        codes, n_levels = np.empty((n_columns, n_rows), np.uint8), np.zeros(n_columns, np.intp)
        for column, totals in self.level_weights.items():
            levels = values[:, column].astype(np.intp)
            codes[column], n_levels[column] = _code_category(levels, totals)

        def code_strip(strip: slice, raw: Array) -> None:
            block = by_column(raw, np.float64)
            ordered = self.ascending, self.weights, self.starts[strip.start :]
            out = codes[strip].ravel(), n_levels[strip]
            _code_by_quantile(block.entries, block.starts, *ordered, *limits, *out)

        map_strips(code_strip, values)
        return Bins(by_column(codes.T), n_levels)


def bit_planes(codes: Array, n_levels: IntArray) -> Array:
    """For each level of each line of byte codes, 64-bit words with a bit for each position."""
    planes = aligned_zeros(n_levels.sum(), -(-codes.shape[1] // 8), np.uint8)
    _set_bits(frozen(codes), n_levels, planes)
    return planes.view(np.uint64)


def bin_count(n_rows: float) -> int:
    """So many quantile bins that a table of two columns and a target has five rows a cell."""
    return int(np.clip(round((n_rows / 5) ** (1 / 3)), 3, MAX_BINS))


def bin_limits(n_effective: float) -> tuple[int, int]:
    """The number of quantile bins, and the number of values up to which each has its own bin."""
    n_bins = bin_count(n_effective)
    return n_bins, int(np.clip(n_effective // _ROWS_PER_VALUE, n_bins, _FEW_VALUES))


def bin_columns(
    values: Matrix, is_category: BoolArray, weights: FloatArray | None, n_effective: float
) -> Bins:
    """Code a dense or CSC matrix. A category keeps its 255 commonest levels and pools the rest."""
    n_bins, few = bin_limits(n_effective)
    is_sparse = sparse.issparse(values)
    n_rows, n_columns = values.shape
    starts = values.indptr.astype(np.intp) if is_sparse else np.arange(n_columns + 1) * n_rows
    codes, n_levels = np.empty(starts[-1], np.uint8), np.zeros(n_columns, np.intp)

    def bin_strip(strip: slice, raw: Matrix) -> None:
        block = by_column(raw, None if values.dtype == np.int64 else np.float64)
        out, levels = codes[starts[strip.start] : starts[strip.stop]], n_levels[strip]
        for column in np.flatnonzero(is_category[strip]):
            own = slice(*block.starts[column : column + 2])
            places = block.entries[own].astype(np.intp)
            out[own], levels[column] = _code_category(places, np.bincount(places, weights))
        if weights is None and not is_sparse:  # The commonest coded data needs no sorting.
            _code_close_integers(block.entries, block.starts, few, out, levels)
        if levels.all():
            return
        block = block._replace(entries=frozen(block.entries.astype(np.float64, copy=False)))
        ordered: tuple[Array, ...]
        if weights is None and not is_sparse:  # Sorting is five times faster than argsort.
            lines = raw.T if raw.dtype == np.float32 else block.entries.reshape(-1, n_rows)
            ascending = np.sort(np.ascontiguousarray(lines)).astype(np.float64, copy=False).ravel()
            ordered = ascending, np.ones(len(ascending)), block.starts.copy()
        else:
            ordered = sort_columns(block, weights)[:3]
        _code_by_quantile(block.entries, block.starts, *ordered, n_bins, few, out, levels)

    map_strips(bin_strip, values)
    rows = values.indices.astype(np.int32, copy=False) if is_sparse else np.empty(0, np.int32)
    return Bins(ByColumn(frozen(codes), frozen(starts), frozen(rows), n_rows, is_sparse), n_levels)


def _code_category(levels: IntArray, totals: Array) -> tuple[Array, int]:
    place = np.argsort(np.argsort(-totals, kind="stable"))
    return np.minimum(place, _MAX_LEVELS - 1)[levels], min(len(place), _MAX_LEVELS)


@kernel
def _set_bits(codes: Array, n_levels: IntArray, planes: Array) -> None:
    """Bit b of the bytes holds the b-th eighth of the rows, which makes the loop vectorise."""
    plane, width = 0, planes.shape[1]
    for line in range(len(codes)):
        for level in range(n_levels[line]):
            octets = planes[plane + level]
            for bit in range(8):
                part, flag = codes[line][bit * width : (bit + 1) * width], np.uint8(1 << bit)
                for place in range(len(part)):
                    octets[place] |= flag * (part[place] == np.uint8(level))
        plane += n_levels[line]


@kernel
def _code_close_integers(
    entries: FloatArray, starts: IntArray, few: int, codes: Array, n_levels: IntArray
) -> None:
    """Code the uncoded columns whose values are whole steps apart and span fewer than `few`."""
    for column in range(len(n_levels)):
        values = entries[starts[column] : starts[column + 1]]
        first, probe = np.float64(values[0]), float(values[len(values) // 2] - values[0])
        if n_levels[column] or probe != np.floor(probe):
            continue
        out = codes[starts[column] : starts[column + 1]]
        for row in range(len(values)):
            step = np.float64(values[row]) - first
            is_close = (abs(step) < _FEW_VALUES) & (step == np.floor(step))
            out[row] = np.int32(step + _FEW_VALUES if is_close else 255.0)
        low = high = out[0]
        for row in range(len(out)):
            low, high = min(low, out[row]), max(high, out[row])
        if high - low < few and high < 255:
            n_levels[column] = high - low + 1
            for row in range(len(out)):
                out[row] -= low


@kernel
def _code_by_quantile(
    entries: FloatArray,
    starts: IntArray,
    ascending: FloatArray,
    weights: FloatArray,
    sorted_starts: IntArray,
    n_bins: int,
    few: int,
    codes: Array,
    n_levels: IntArray,
) -> None:
    """Code the uncoded columns; zero's bin swaps codes with the lowest, for sparse input."""
    edges = np.empty(_FEW_VALUES)
    for column in range(len(n_levels)):
        if n_levels[column]:
            continue
        own = slice(sorted_starts[column], sorted_starts[column + 1])
        n_edges = _find_edges(ascending[own], weights[own], n_bins, few, edges)
        values = entries[starts[column] : starts[column + 1]]
        out = codes[starts[column] : starts[column + 1]]
        of_zero = 0
        for row in range(len(out)):
            out[row] = n_edges + 1 if np.isnan(values[row]) else 0
        for edge in edges[:n_edges]:
            of_zero += edge <= 0
            for row in range(len(out)):
                out[row] += np.uint8(values[row] >= edge)
        for row in range(len(out)):
            out[row] = 0 if out[row] == of_zero else of_zero if out[row] == 0 else out[row]
        n_levels[column] = n_edges + 1 + np.isnan(ascending[own.stop - 1])


@kernel
def _find_edges(
    ascending: FloatArray, weights: FloatArray, n_bins: int, few: int, edges: FloatArray
) -> int:
    """Write the least value of each bin but the first. Equal values go where their middle falls."""
    stop, n_distinct, total, last = 0, 0, 0.0, np.nan
    while stop < len(ascending) and not np.isnan(ascending[stop]):
        if weights[stop] > 0:
            n_distinct += ascending[stop] != last
            total, last = total + weights[stop], ascending[stop]
        stop += 1
    below, weight, n_edges, next_bin = 0.0, 0.0, -1, 0
    for entry in range(stop):
        weight += weights[entry]
        if weight > 0 and (entry + 1 == stop or ascending[entry + 1] != ascending[entry]):
            middle = (below + weight / 2) * n_bins
            if n_distinct <= few or (middle >= next_bin * total and next_bin < n_bins):
                n_edges, next_bin = n_edges + 1, max(next_bin + 1, int(middle / total) + 1)
                edges[max(n_edges - 1, 0)] = ascending[entry]
            below, weight = below + weight, 0.0
    return max(n_edges, 0)
