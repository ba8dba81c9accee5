"""The correlation of listed pairs of columns, read in place: no matrix of all pairs is formed."""

from functools import partial

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.by_column import ByColumn
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.data.products import add_products, shifted
from featsift.measures.chance import equivalent_share
from featsift.measures.traces import measure_traces
from featsift.parallel import kernel, spans, thread_map

#: Products in one task of a thread.
_TASK_SIZE = 2**21
#: So few rows at a time that the picked columns stay in the cache.
_BLOCK_ROWS = 1024


class PairCorrelation:
    """|r| of two numbers; with a category, the |r| that is as unlikely as their association."""

    def __init__(self, data: Dataset) -> None:
        self.data, moments = data, data.moments
        self.scale = moments.scale
        #: Sparse columns are shifted only where they are mostly stored, so that zero stays zero.
        self.centre = moments.shift if data.is_sparse else moments.mean
        self.gap = np.nan_to_num(moments.fill - self.centre)
        self.n_levels = np.zeros(data.n_columns, np.intp)
        self.n_levels[list(data.levels)] = [len(levels) for levels in data.levels.values()]

    def __call__(self, left: IntArray, right: IntArray) -> FloatArray:
        if self.data.is_partitioned:
            return self._of(left, right)
        height = len(self.data.by_column.entries) // self.data.n_columns + 1
        tasks = spans(len(left), max(32, _TASK_SIZE // height))
        return np.concatenate(thread_map(lambda task: self._of(left[task], right[task]), tasks))

    def as_correlation(self, values: FloatArray, left: IntArray, right: IntArray) -> FloatArray:
        return values

    def _of(self, left: IntArray, right: IntArray) -> FloatArray:
        if not self.data.levels:
            return self._of_numbers(left, right)
        has_levels = self.data.is_category[left] | self.data.is_category[right]
        result = np.empty(len(left))
        if not has_levels.all():
            result[~has_levels] = self._of_numbers(left[~has_levels], right[~has_levels])
        if has_levels.any():
            result[has_levels] = self._of_categories(left[has_levels], right[has_levels])
        return result

    def _of_numbers(self, left: IntArray, right: IntArray) -> FloatArray:
        if right[0] == right[-1]:  # The kernels prepare a left column once for all its partners.
            left, right = right, left
        covariance = self.data.sum_parts(partial(_covariances, self.centre, self.gap, left, right))
        return np.minimum(np.abs(covariance * self.scale[left] * self.scale[right]), 1.0)

    def _of_categories(self, left: IntArray, right: IntArray) -> FloatArray:
        data, swap = self.data, self.n_levels[left] == 0
        left, right = np.where(swap, right, left), np.where(swap, left, right)
        arguments = self.centre, self.gap, left, right, self.n_levels
        traces, free_left, free_right = measure_traces(data, *arguments).T
        traces = np.where(self.n_levels[right], traces, traces * self.scale[right] ** 2)
        rank, total = np.maximum(np.minimum(free_left, free_right), 1), data.n_effective - 1
        freedom = np.maximum(free_left * free_right, 1)
        return np.sqrt(equivalent_share(traces / rank, freedom, rank * total, 1, total))


def _covariances(
    centre: FloatArray, gap: FloatArray, left: IntArray, right: IntArray, part: Views
) -> FloatArray:
    arguments = part.by_column, part.share, centre, gap, left, right
    if part.is_sparse:
        return _sparse_products(*arguments, part.moments.mean)
    return _dense_products(*arguments)


@kernel
def _dense_products(
    store: ByColumn,
    share: FloatArray,
    centre: FloatArray,
    gap: FloatArray,
    left: IntArray,
    right: IntArray,
) -> FloatArray:
    """The mean of the centred product. A left column is centred once for all its partners."""
    sums, memory = np.zeros(len(left)), np.empty(_BLOCK_ROWS)
    for top in range(0, store.n_rows, _BLOCK_ROWS):
        weights, first = share[top : top + _BLOCK_ROWS], 0
        vector = memory[: len(weights)]
        while first < len(left):
            a, stop = left[first], first + 1
            while stop < len(left) and left[stop] == a:
                stop += 1
            values, own_centre, own_gap = store.entries[store.starts[a] + top :], centre[a], gap[a]
            for row in range(len(vector)):
                vector[row] = shifted(values[row], own_centre, own_gap) * weights[row]
            add_products(
                store, right[first:stop], centre, gap, top, vector, np.bool_(False), sums[first:]
            )
            first = stop
    return sums


@kernel
def _sparse_products(
    store: ByColumn,
    share: FloatArray,
    centre: FloatArray,
    gap: FloatArray,
    left: IntArray,
    right: IntArray,
    mean: FloatArray,
) -> FloatArray:
    """Covariances. The left column is spread over the rows; the right one's zeros are skipped."""
    sums, spread, in_place = np.zeros(len(left)), np.zeros(store.n_rows), -1
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        if a != in_place:
            if centre[a] != 0 or (in_place >= 0 and centre[in_place] != 0):
                for row in range(store.n_rows):
                    spread[row] = -centre[a]
            elif in_place >= 0:
                for entry in range(store.starts[in_place], store.starts[in_place + 1]):
                    spread[store.rows[entry]] = 0.0
            for entry in range(store.starts[a], store.starts[a + 1]):
                spread[store.rows[entry]] = shifted(store.entries[entry], centre[a], gap[a])
            in_place = a
        is_full = store.starts[b + 1] - store.starts[b] == store.n_rows
        shift = centre[b] if is_full else 0.0
        total, own_gap = 0.0, gap[b] + (centre[b] - shift)
        for entry in range(store.starts[b], store.starts[b + 1]):
            row = store.rows[entry]
            total += shifted(store.entries[entry], shift, own_gap) * spread[row] * share[row]
        sums[pair] = total - (mean[b] - shift) * (mean[a] - centre[a])
    return sums
