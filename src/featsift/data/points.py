"""Rows as points for distances: every column on a range of 1, categories as indicators."""

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.dataset import Dataset
from featsift.parallel import spans

#: Rarer levels than these share the origin.
_MAX_LEVELS = 32
_BLOCK_CELLS = 2**21


def unit_range_points(data: Dataset, rows: IntArray, columns: IntArray) -> tuple[Matrix, IntArray]:
    """Float32 coordinates of these rows, and the column behind each coordinate.

    Zero stays zero, so sparse input gives a CSR array. Rows that differ in a category are as far
    apart as rows at the two ends of a number.
    """
    if data.is_sparse:
        points = data.filled(rows, columns)
        low, high = (end.toarray().ravel() for end in (points.min(axis=0), points.max(axis=0)))
        origin, factor = (np.repeat(x, np.diff(points.indptr)) for x in _scaling(low, high))
        points.data = (points.data - origin) * factor
        points.eliminate_zeros()
        return sparse.csr_array(points, dtype=np.float32), columns

    many_levels = [column for column in columns.tolist() if len(data.levels.get(column, ())) > 2]
    plain = np.setdiff1d(columns, many_levels)
    points = np.empty((len(rows), len(plain)), dtype=np.float32)
    for span in spans(len(plain), max(16, _BLOCK_CELLS // len(rows))):
        block = data.filled(rows, plain[span])
        origin, factor = _scaling(block.min(axis=0), block.max(axis=0))
        block -= origin
        np.multiply(block, factor, out=points[:, span], casting="same_kind")
    if not many_levels:
        return points, plain
    indicators = [_indicators(data.values[rows, column].astype(np.intp)) for column in many_levels]
    owners = np.repeat(many_levels, [block.shape[1] for block in indicators])
    return np.hstack([points, *indicators]), np.concatenate([plain, owners])


def _scaling(low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The value of each range nearest to zero, and the factor that makes the range 1."""
    return np.clip(0.0, low, high), 1 / np.where(high > low, high - low, np.inf)


def _indicators(codes: IntArray) -> FloatArray:
    common = np.argsort(-np.bincount(codes), kind="stable")[:_MAX_LEVELS]
    return (codes[:, None] == common) * np.float32(np.sqrt(0.5))
