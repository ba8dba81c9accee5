"""A short stand-in for each sorted column of `Partitions`, from which the same bins follow.

Values are counted in buckets, and each pass splits the buckets that hold a quantile until those
hold one value only. Any other bucket can then stand in as its least value with all its weight.
"""

from functools import partial

import numpy as np

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.bins import Coding, bin_limits
from featsift.data.by_column import by_column
from featsift.data.part import Views
from featsift.data.partitions import add_and_top, sum_blocks

#: The buckets of all columns in one pass.
_BUCKETS = 2**18
_MIN_PIECES, _MAX_PIECES = 8, 1024


def find_coding(data: Views, level_weights: dict[int, FloatArray], n_effective: float) -> Coding:
    """The bins that `bin_columns` would give the collected table."""
    everything, nothing = np.arange(data.values.shape[1]), (np.empty(0), np.empty(0))
    numbers = np.setdiff1d(everything, list(level_weights))
    condensed = _condense(data, numbers, *bin_limits(n_effective))
    values, weights = zip(*(condensed.get(c, nothing) for c in everything.tolist()), strict=True)
    starts = np.cumsum([0, *map(len, values)])
    return Coding(np.hstack(values), np.hstack(weights), starts, level_weights, n_effective)


def _condense(
    data: Views, columns: IntArray, n_bins: int, few: int
) -> dict[int, tuple[FloatArray, FloatArray]]:
    """Per column, ascending values and their weights; NaN is last if there are gaps."""
    values, moments, weights = data.values, data.moments, data.weights
    n_pieces = int(np.clip(_BUCKETS // (n_bins * max(len(columns), 1)), _MIN_PIECES, _MAX_PIECES))
    grid = np.linspace(-4, 4, n_bins * n_pieces)
    cuts = {c: np.unique(moments.mean[c] + moments.std[c] * grid) for c in columns.tolist()}
    condensed = {}
    while cuts:
        totals, tops = sum_blocks(values, partial(_count, cuts=cuts), weights, merge=add_and_top)
        ends = np.cumsum([len(own) + 1 for own in cuts.values()])[:-1]
        found = np.split(np.column_stack([totals, -tops[:, 0], tops[:, 1]]), ends)
        for column, buckets in zip(list(cuts), found, strict=True):
            weight, low, high = buckets[buckets[:, 0] > 0].T
            if (finer := _finer_cuts(weight, low, high, n_bins, few, n_pieces)) is not None:
                cuts[column] = finer
                continue
            if moments.n_missing[column] or not len(low):
                low, weight = np.append(low, np.nan), np.append(weight, 0.0)
            condensed[column] = low, weight
            del cuts[column]
    return condensed


def _finer_cuts(
    weight: FloatArray, low: FloatArray, high: FloatArray, n_bins: int, few: int, n_pieces: int
) -> FloatArray | None:
    """Cuts that split the buckets which decide an edge; None if none of those can be split."""
    decides = np.ones(len(weight), bool)
    if len(weight) > few:
        above = np.cumsum(weight)
        bin_after = np.minimum(above * n_bins // above[-1], n_bins - 1)
        decides = np.diff(bin_after, prepend=0) > 0
    if not (is_open := decides & (low < high)).any():
        return None
    # The first buckets stay apart to show that the values are not few.
    stays_apart = decides | np.roll(decides, 1) | (np.arange(len(weight)) <= few)
    return np.union1d(low[stays_apart], np.linspace(low[is_open], high[is_open], n_pieces))


def _count(
    block: Array, weights: FloatArray | None, cuts: dict[int, FloatArray]
) -> tuple[FloatArray, FloatArray]:
    """Per bucket of each column: its weight; its least value, negated, and its greatest."""
    totals, tops, store = [], [], by_column(block)
    for column, own in cuts.items():
        entries, amounts = store.entries[slice(*store.starts[column : column + 2])], weights
        if amounts is None:
            ascending, amounts = np.sort(entries), np.ones(len(entries))
        else:
            order = np.argsort(entries)
            order = order[amounts[order] > 0]
            ascending, amounts = entries[order], amounts[order]
        ascending = ascending.astype(np.float64)
        bounds = np.searchsorted(ascending, np.concatenate([[-np.inf], own, [np.inf]]))
        used = np.flatnonzero(np.diff(bounds))
        total, top = np.zeros(len(own) + 1), np.full((len(own) + 1, 2), -np.inf)
        total[used] = np.add.reduceat(amounts[: bounds[-1]], bounds[used])
        top[used, 0], top[used, 1] = -ascending[bounds[used]], ascending[bounds[used + 1] - 1]
        totals.append(total)
        tops.append(top)
    return np.concatenate(totals), np.concatenate(tops)
