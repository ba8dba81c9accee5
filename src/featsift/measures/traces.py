"""How much of one column the levels of a category explain."""

from functools import partial

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.by_column import ByColumn, by_column
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.data.products import shifted
from featsift.parallel import kernel


def measure_traces(
    data: Dataset,
    centre: FloatArray,
    gap: FloatArray,
    left: IntArray,
    right: IntArray,
    n_levels: IntArray,
) -> FloatArray:
    """Per pair, with a category on the left: the trace and the degrees of freedom of both sides."""
    if not data.is_partitioned:
        return _traces(data.by_column, data.share, centre, gap, left, right, n_levels)
    tables = data.sum_parts(partial(_tables, left, right, n_levels))
    sizes = n_levels[np.column_stack([left, right])]
    return np.vstack([_of_table(*pair) for pair in zip(tables, sizes, strict=True)])


def _tables(left: IntArray, right: IntArray, n_levels: IntArray, part: Views) -> list[Matrix]:
    """Per level on the left: its weight by level on the right, or its weight and centred sum."""
    tables = []
    for a, b in zip(left.tolist(), right.tolist(), strict=True):
        levels = part.values[:, a].astype(np.intp)
        if n_levels[b]:
            cells = levels, part.values[:, b].astype(np.intp)
            tables.append(sparse.csr_array((part.share, cells), shape=n_levels[[a, b]]))
        else:
            centred = part.filled(columns=slice(b, b + 1))[:, 0] - part.moments.mean[b]
            amounts = part.share, part.share * centred
            tables.append(np.array([np.bincount(levels, own, n_levels[a]) for own in amounts]))
    return tables


def _of_table(table: Matrix, n_levels: IntArray) -> FloatArray:
    """Each cell is read as one row that has the weight of all the rows in it."""
    if n_levels[1]:
        cells = table.tocoo()
        share, rows = cells.data, (cells.row, cells.col)
    else:
        share, sums = table
        rows = np.arange(len(share)), sums / np.where(share > 0, share, np.inf)
    store, zeros = by_column(np.array(rows, dtype=np.float64).T), np.zeros(2)
    return _traces(store, share, zeros, zeros, np.array([0]), np.array([1]), n_levels)


@kernel
def _traces(
    store: ByColumn,
    share: FloatArray,
    centre: FloatArray,
    gap: FloatArray,
    left: IntArray,
    right: IntArray,
    n_levels: IntArray,
) -> FloatArray:
    """What the levels on the left explain of the right, and the degrees of freedom of both.

    That is the variance between levels for a number, and chi-square over n for a category. The
    table of two categories is walked a level at a time, so that many levels cost no memory.
    """
    results, next_row = np.zeros((len(left), 3)), np.empty(store.n_rows, np.intp)
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        x, y = store.entries[store.starts[a] :], store.entries[store.starts[b] :]
        weight, sums = np.zeros(n_levels[a]), np.zeros(n_levels[a])
        weight_b, tally, head = (
            np.zeros(n_levels[b]),
            np.zeros(n_levels[b]),
            np.full(n_levels[a], -1),
        )
        for row in range(store.n_rows):
            level = int(x[row])
            weight[level] += share[row]
            if n_levels[b] == 0:
                sums[level] += share[row] * shifted(y[row], centre[b], gap[b])
            elif share[row] > 0:
                weight_b[int(y[row])] += share[row]
                next_row[row], head[level] = head[level], row
        trace, n_used = (-1.0 if n_levels[b] else 0.0), 0
        for level in range(n_levels[a]):
            squares, row = sums[level] ** 2, head[level]
            while row >= 0:
                other = int(y[row])  # Its tally t grows by s, so t^2 grows by s (2 t + s).
                squares += share[row] * (2 * tally[other] + share[row]) / weight_b[other]
                tally[other] += share[row]
                row = next_row[row]
            for other in range(n_levels[b]):
                tally[other] = 0.0
            if weight[level] > 0:
                trace, n_used = trace + squares / weight[level], n_used + 1
        n_used_b = 0 if n_levels[b] else 2
        for other in range(n_levels[b]):
            n_used_b += weight_b[other] > 0
        results[pair, 0], results[pair, 1], results[pair, 2] = trace, n_used - 1, n_used_b - 1
    return results
