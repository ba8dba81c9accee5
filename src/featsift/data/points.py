"""Rows as points for distances: every column on a range of 1, categories as indicators."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray, Index, IntArray, Matrix
from featsift.data.blocks import commonest_levels
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.parallel import spans

#: Rarer levels than these share the origin.
_MAX_LEVELS = 32
_BLOCK_CELLS = 2**21


class Axes(NamedTuple):
    """The coordinates: the `plain` columns, then one for each listed level of the others."""

    plain: IntArray
    levels: dict[int, IntArray]

    @property
    def columns(self) -> IntArray:
        """The column behind each coordinate."""
        owners = [np.full(len(codes), column) for column, codes in self.levels.items()]
        return np.concatenate([self.plain, *owners])

    def indicators(self, part: Views, rows: Index) -> list[BoolArray]:
        """For each column with listed levels, which of them these rows have."""
        return [part.values[rows, column][:, None] == own for column, own in self.levels.items()]


def unit_range_points(data: Dataset, rows: IntArray, columns: IntArray) -> tuple[Matrix, IntArray]:
    """Float32 coordinates of these rows, and the column behind each coordinate.

    Zero stays zero, so sparse input gives a CSR array. Rows that differ in a category are as far
    apart as rows at the two ends of a number.
    """
    points, axes = points_and_axes(data, rows, columns)
    return points, axes.columns


def points_and_axes(data: Dataset, rows: IntArray, columns: IntArray) -> tuple[Matrix, Axes]:
    """`unit_range_points`, with what each coordinate stands for."""
    if data.is_sparse:
        points = data.filled(rows, columns)
        low, high = (end.toarray().ravel() for end in (points.min(axis=0), points.max(axis=0)))
        origin, factor = (np.repeat(x, np.diff(points.indptr)) for x in _scaling(low, high))
        points.data = (points.data - origin) * factor
        points.eliminate_zeros()
        return sparse.csr_array(points, dtype=np.float32), Axes(columns, {})

    many_levels = [column for column in columns.tolist() if len(data.levels.get(column, ())) > 2]
    plain = np.setdiff1d(columns, many_levels)
    near, rows = data.at_hand(rows)
    points = np.empty((len(rows), len(plain)), dtype=np.float32)
    for span in spans(len(plain), max(16, _BLOCK_CELLS // len(rows))):
        block = near.filled(rows, plain[span])
        origin, factor = _scaling(block.min(axis=0), block.max(axis=0))
        block -= origin
        np.multiply(block, factor, out=points[:, span], casting="same_kind")
    levels = {c: commonest_levels(near.values[rows, c])[:_MAX_LEVELS] for c in many_levels}
    axes = Axes(plain, levels)
    if not many_levels:
        return points, axes
    indicators = [flags * np.float32(np.sqrt(0.5)) for flags in axes.indicators(near, rows)]
    return np.hstack([points, *indicators]), axes


def _scaling(low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The value of each range nearest to zero, and the factor that makes the range 1."""
    return np.clip(0.0, low, high), 1 / np.where(high > low, high - low, np.inf)
