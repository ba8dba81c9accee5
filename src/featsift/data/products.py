"""Sums over the rows of shifted columns times given vectors: the pass behind most measures."""

import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.data.by_column import ByColumn, by_column, frozen
from featsift.data.tiles import as_slice, sum_tiles
from featsift.parallel import kernel, spans, thread_map

#: Rows of a block, so that four columns of it stay in the cache.
_BLOCK_ROWS = 4096

#: With more vectors than this, BLAS on a copied tile beats a kernel on the values in place.
_MAX_KERNEL_VECTORS = 16
#: Smaller tables are not worth compiling a kernel for their dtype.
_MIN_KERNEL_CELLS = 2**18
_TASK_CELLS = 2**20
_ROW_STRIP = 512


def sum_products(
    values: Matrix,
    columns: IntArray,
    shift: FloatArray,
    fill: FloatArray,
    vectors: Matrix,
    square_first: bool = False,
) -> FloatArray:
    """`(values - shift)[:, columns].T @ vectors`, with `fill` in place of NaN.

    With `square_first`, the first vector meets the squares of the shifted values instead.
    """
    if _suits_kernel(values, columns, vectors):
        across, gap = frozen(vectors.T.astype(np.float64, copy=False)), fill - shift
        store = by_column(values) if values.flags.f_contiguous else None

        def sum_strip(strip: slice) -> FloatArray:
            own = columns[strip]
            if store is not None:
                return _down_columns(store, own, shift, gap, across, square_first)
            lines = frozen(values.view(np.uint8) if values.dtype == bool else values)
            return _along_rows(lines, own[0], shift[own], gap[own], across, square_first)

        width = _ROW_STRIP if store is None else 4 * (_TASK_CELLS // (4 * len(values)) + 1)
        return np.concatenate(thread_map(sum_strip, spans(len(columns), width)))

    def terms(rows: slice, tile: Matrix) -> FloatArray:
        with np.errstate(invalid="ignore", over="ignore"):
            product = tile.T @ vectors[rows]
            if square_first:
                entries = tile.data if sparse.issparse(tile) else tile
                entries *= entries
                product[:, 0] = tile.T @ vectors[rows, 0]
        return dense(product)

    return sum_tiles(values, columns, shift, fill, terms)


def _suits_kernel(values: Matrix, columns: IntArray, vectors: Matrix) -> bool:
    if sparse.issparse(values) or sparse.issparse(vectors):
        return False
    fills_registers = len(columns) >= 16 and isinstance(as_slice(columns), slice)
    has_layout = values.flags.f_contiguous or (values.flags.c_contiguous and fills_registers)
    is_worth_it = values.size >= _MIN_KERNEL_CELLS and vectors.shape[1] <= _MAX_KERNEL_VECTORS
    return has_layout and is_worth_it


@kernel(inline="always")
def shifted(value: float, shift: float, gap: float) -> float:
    """`value - shift`, or `gap` for NaN, inside a kernel."""
    difference = value - shift
    return difference if difference == difference else gap


@kernel(fastmath={"reassoc", "contract"})
def add_products(
    store: ByColumn,
    columns: IntArray,
    shift: FloatArray,
    gap: FloatArray,
    top: int,
    vector: FloatArray,
    squared: bool,
    sums: FloatArray,
) -> None:
    """Add to `sums` each dense column's product with `vector`, which begins at row `top`.

    Four columns share each load of the vector, which lets the loop run at the speed of memory.
    """
    last, entries, starts = len(columns) - 1, store.entries, store.starts
    for first in range(0, last + 1, 4):
        i, j = columns[first], columns[min(first + 1, last)]
        k, m = columns[min(first + 2, last)], columns[min(first + 3, last)]
        of_i, of_j = entries[starts[i] + top :], entries[starts[j] + top :]
        of_k, of_m = entries[starts[k] + top :], entries[starts[m] + top :]
        sum_i = sum_j = sum_k = sum_m = 0.0
        for row in range(len(vector)):
            a, b = shifted(of_i[row], shift[i], gap[i]), shifted(of_j[row], shift[j], gap[j])
            c, d = shifted(of_k[row], shift[k], gap[k]), shifted(of_m[row], shift[m], gap[m])
            if squared:
                a, b, c, d = a * a, b * b, c * c, d * d
            factor = vector[row]
            sum_i, sum_j = sum_i + a * factor, sum_j + b * factor
            sum_k, sum_m = sum_k + c * factor, sum_m + d * factor
        totals = (sum_i, sum_j, sum_k, sum_m)
        for offset in range(min(4, last + 1 - first)):
            sums[first + offset] += totals[offset]


@kernel
def _down_columns(
    store: ByColumn,
    columns: IntArray,
    shift: FloatArray,
    gap: FloatArray,
    vectors: FloatArray,
    square_first: bool,
) -> FloatArray:
    sums = np.zeros((len(vectors), len(columns)))
    for first in range(0, len(columns), 4):
        four = columns[first : first + 4]
        for top in range(0, store.n_rows, _BLOCK_ROWS):
            for vector in range(len(vectors)):
                part, squared = (
                    vectors[vector][top : top + _BLOCK_ROWS],
                    square_first and vector == 0,
                )
                add_products(store, four, shift, gap, top, part, squared, sums[vector][first:])
    return sums.T


@kernel(fastmath={"contract"})
def _along_rows(
    lines: Array,
    first: int,
    shift: FloatArray,
    gap: FloatArray,
    vectors: FloatArray,
    square_first: bool,
) -> FloatArray:
    """Consecutive columns of row-major values; four rows share each update of the sums."""
    sums, last = np.zeros((len(vectors), len(shift))), len(lines) - 1
    for top in range(0, last + 1, 4):
        j, k, m = min(top + 1, last), min(top + 2, last), min(top + 3, last)
        of_i, of_j, of_k, of_m = (
            lines[top][first:],
            lines[j][first:],
            lines[k][first:],
            lines[m][first:],
        )
        for vector in range(len(vectors)):
            v, total, squared = vectors[vector], sums[vector], square_first and vector == 0
            v_i, v_j, v_k, v_m = v[top], v[j] * (j > top), v[k] * (k > j), v[m] * (m > k)
            for place in range(len(total)):
                s, g = shift[place], gap[place]
                a, b = shifted(of_i[place], s, g), shifted(of_j[place], s, g)
                c, d = shifted(of_k[place], s, g), shifted(of_m[place], s, g)
                if squared:
                    a, b, c, d = a * a, b * b, c * c, d * d
                total[place] += a * v_i + b * v_j + c * v_k + d * v_m
    return sums.T
