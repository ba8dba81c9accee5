"""Column sums over cache-sized tiles, for dense and sparse matrices alike."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray, Index, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.parallel import spans, thread_map

_TILE_CELLS = 2**16
_MIN_TILE_WIDTH = 64
_MIN_SPARSE_TILE_WIDTH = 2048
_SPARSE_TILE_ENTRIES = 2**18


def sum_tiles(
    values: Matrix,
    columns: IntArray,
    shift: FloatArray,
    fill: FloatArray,
    terms: Callable[[slice, Matrix], FloatArray],
) -> FloatArray:
    """Add `terms(rows, tile)` up over all rows, giving one result row per column asked for.

    A tile holds `values - shift` in float64, with `fill` in place of NaN; a column whose fill is
    NaN is not searched for gaps. `shift` and `fill` have an entry for every column of `values`.
    The columns of a sparse matrix whose shift is zero come as sparse tiles. `terms` returns an
    array of shape (tile columns, m).
    """

    def sum_strip(strip: IntArray) -> FloatArray:
        parts = (terms(rows, tile) for rows, tile in _tiles(values, columns[strip], shift, fill))
        return sum(parts, start=next(parts))

    stays_sparse = (shift[columns] == 0) & sparse.issparse(values)
    dense_width = max(_MIN_TILE_WIDTH, _TILE_CELLS // values.shape[0])
    strips = _strips(~stays_sparse, dense_width)
    if stays_sparse.any():
        width = _SPARSE_TILE_ENTRIES * values.shape[1] // max(1, values.nnz)
        strips = _strips(stays_sparse, max(_MIN_SPARSE_TILE_WIDTH, width)) + strips
    sums = np.concatenate(thread_map(sum_strip, strips))
    return sums[np.argsort(np.concatenate(strips))] if stays_sparse.any() else sums


def fill_gaps(block: Matrix, fill: FloatArray) -> None:
    """Replace NaN, in place, by the column's fill; `block` is dense or CSC."""
    if np.isnan(fill).all():
        return
    if sparse.issparse(block):
        np.copyto(block.data, np.repeat(fill, np.diff(block.indptr)), where=np.isnan(block.data))
    else:
        np.copyto(block, fill, where=np.isnan(block))


def as_slice(positions: IntArray) -> Index:
    """Consecutive positions as a slice, which reads a view where an index array would copy."""
    if len(positions) and (np.diff(positions) == 1).all():
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def _strips(chosen: BoolArray, width: int) -> list[IntArray]:
    positions = np.flatnonzero(chosen)
    return [positions[span] for span in spans(len(positions), width)]


def _tiles(
    values: Matrix, columns: IntArray, shift: FloatArray, fill: FloatArray
) -> Iterator[tuple[slice, Matrix]]:
    n_rows = values.shape[0]
    shift, fill = shift[columns], fill[columns] - shift[columns]
    index = as_slice(columns)
    if sparse.issparse(values):
        values, index = values[:, index].astype(np.float64), slice(None)
        if not shift.any():
            fill_gaps(values, fill)
            yield slice(0, n_rows), values
            return
        values = values.tocsr()
    for rows in spans(n_rows, _TILE_CELLS // len(columns)):
        part = values[rows, index]
        tile = np.subtract(dense(part), shift)
        fill_gaps(tile, fill)
        yield rows, tile
