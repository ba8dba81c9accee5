"""Columns in sorted order, which ranks, bins and the leak test start from."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.by_column import ByColumn, by_column, map_strips
from featsift.parallel import kernel


class Ordered(NamedTuple):
    """Column j is `values[starts[j]:starts[j + 1]]`, ascending, with NaN last.

    `positions` points back into the entries. The rows that a sparse column does not store are one
    entry, with position -1 and the weight of them all.
    """

    values: FloatArray
    weights: FloatArray
    starts: IntArray
    positions: IntArray


def sort_columns(block: ByColumn, weights: FloatArray | None) -> Ordered:
    """Sort each column of a float64 block."""
    n_columns = len(block.starts) - 1
    if not block.is_sparse:
        rows = np.argsort(block.entries.reshape(n_columns, -1), axis=1)
        positions = (rows + block.starts[:-1, None]).ravel()
        counts = np.ones(len(positions)) if weights is None else weights[rows.ravel()]
        return Ordered(block.entries[positions], counts, block.starts.copy(), positions)

    counts = np.ones(len(block.entries)) if weights is None else weights[block.rows]
    total = block.n_rows if weights is None else weights.sum()
    owners = np.repeat(np.arange(n_columns), np.diff(block.starts))
    unstored = total - np.bincount(owners, counts, n_columns)
    unstored[unstored < 1e-12 * total] = 0
    heads, starts = block.starts[:-1], block.starts + np.arange(n_columns + 1)
    values = np.insert(block.entries, heads, 0.0)
    order = np.concatenate([a + values[a:b].argsort() for a, b in pairwise(starts.tolist())])
    positions = np.insert(np.arange(len(counts)), heads, -1)
    return Ordered(
        values[order], np.insert(counts, heads, unstored)[order], starts, positions[order]
    )


def rank_columns(values: Matrix, weights: FloatArray | None) -> Matrix:
    """Mid-ranks, gaps staying NaN. Sparse columns are shifted so that zero stays zero."""
    is_sparse = sparse.issparse(values)
    # Whole and half ranks are exact in float32 up to 2^23.
    dtype = np.float32 if weights is None and values.shape[0] < 2**23 else np.float64
    starts = values.indptr if is_sparse else np.arange(values.shape[1] + 1) * values.shape[0]
    ranks = np.empty(starts[-1], dtype)

    def rank_strip(strip: slice, block: Matrix) -> None:
        ordered = sort_columns(by_column(block, np.float64), weights)
        sorted_ranks = _mid_ranks(ordered.values, ordered.weights, ordered.starts)
        is_stored = ordered.positions >= 0
        if is_sparse:
            sorted_ranks -= np.repeat(sorted_ranks[~is_stored], np.diff(ordered.starts))
        ranks[starts[strip.start] :][ordered.positions[is_stored]] = sorted_ranks[is_stored]

    map_strips(rank_strip, values)
    if is_sparse:
        return sparse.csc_array((ranks, values.indices, values.indptr), shape=values.shape)
    return ranks.reshape(values.shape, order="F")


@kernel
def _mid_ranks(values: FloatArray, weights: FloatArray, starts: IntArray) -> FloatArray:
    ranks = np.empty(len(values))
    for column in range(len(starts) - 1):
        first, stop, below, weight = starts[column], starts[column + 1], 0.0, 0.0
        for last in range(starts[column], stop):
            weight += weights[last]
            if last + 1 == stop or values[last + 1] != values[last]:
                for entry in range(first, last + 1):
                    ranks[entry] = np.nan if np.isnan(values[last]) else below + weight / 2
                first, below, weight = last + 1, below + weight, 0.0
    return ranks
