"""Dense and sparse matrices in the one layout that column kernels read."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from featsift.arrays import Array, IntArray, Matrix
from featsift.parallel import spans, thread_map

_STRIP_CELLS = 2**17
#: Narrower strips of a row-major matrix would use a part of each cache line only.
_BAND_WIDTH = 16
_TRANSPOSED_SIDE = 256
_CACHE_LINE = 64


class ByColumn(NamedTuple):
    """Column j is `entries[starts[j]:starts[j + 1]]`.

    If `is_sparse`, `rows` has the row of each entry and the other rows hold zero. Otherwise every
    row is there, in order, and `rows` is empty.
    """

    entries: Array
    starts: IntArray
    rows: IntArray
    n_rows: int
    is_sparse: bool


def by_column(values: Matrix, dtype: DTypeLike | None = None) -> ByColumn:
    """A dense or CSC matrix by column; a copy only if its order or dtype demands one."""
    n_rows, n_columns = values.shape
    dtype = np.dtype(dtype or (np.uint8 if values.dtype == bool else values.dtype))
    if sparse.issparse(values):
        entries, starts, rows = values.data.astype(dtype, copy=False), values.indptr, values.indices
    else:
        entries = _column_major(values, dtype).ravel(order="F")
        starts, rows = np.arange(n_columns + 1) * n_rows, np.empty(0, np.int32)
    return ByColumn(
        frozen(entries),
        frozen(starts.astype(np.intp, copy=False)),
        frozen(rows.astype(np.int32, copy=False)),
        n_rows,
        sparse.issparse(values),
    )


def map_strips(function: Callable[[slice, Matrix], Any], values: Matrix) -> list[Any]:
    """`function(strip, values[:, strip])` for runs of columns that about fit the cache."""
    n_rows, n_columns = values.shape
    is_sparse = sparse.issparse(values)
    width = _STRIP_CELLS // (values.nnz // n_columns + 1 if is_sparse else n_rows)
    if is_sparse or values.flags.f_contiguous or width >= _BAND_WIDTH:
        return thread_map(lambda strip: function(strip, values[:, strip]), spans(n_columns, width))

    def of_band(band: slice) -> list[Any]:
        def moved(strip: slice, block: Matrix) -> Any:
            return function(slice(band.start + strip.start, band.start + strip.stop), block)

        return map_strips(moved, _column_major(values[:, band], values.dtype))

    bands = thread_map(of_band, spans(n_columns, _BAND_WIDTH))
    return [result for results in bands for result in results]


def frozen(array: Array) -> Array:
    """A read-only view: numba would compile a kernel once more for an array that can be written."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def aligned_zeros(n_lines: int, length: int, dtype: DTypeLike) -> Array:
    """Lines padded to whole cache lines and aligned with them: split loads halve the speed."""
    n_bytes = -(-length * np.dtype(dtype).itemsize // _CACHE_LINE) * _CACHE_LINE
    memory = np.zeros(n_lines * n_bytes + _CACHE_LINE, np.uint8)
    first = -memory.ctypes.data % _CACHE_LINE
    return memory[first : first + n_lines * n_bytes].view(dtype).reshape(n_lines, -1)


def _column_major(values: Array, dtype: np.dtype[np.generic]) -> Array:
    if values.strides[0] == values.itemsize:
        return values.astype(dtype, order="F", copy=False)
    result = np.empty(values.shape, dtype, order="F")

    def copy_strip(columns: slice) -> None:
        width = columns.stop - columns.start
        for rows in spans(len(values), _TRANSPOSED_SIDE**2 // max(width, _TRANSPOSED_SIDE // 4)):
            result[rows, columns] = values[rows, columns]

    thread_map(copy_strip, spans(values.shape[1], _TRANSPOSED_SIDE))
    return result
