"""The linear statistics that both selectors work from, over a bounded pool of columns."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.points import unit_range_points
from featsift.parallel import spans, thread_map
from featsift.selectors.candidates import Candidates

#: Both methods need the correlations of all pairs, so wider tables are cut by relevance first.
MAX_POOL = 2048
_BLOCK_CELLS = 2**21
_STRIP = 512


@dataclass(frozen=True, eq=False)
class Pool:
    """Standardised coordinates: one per number, and one per common level of a category.

    Attributes
    ----------
    column_of
        The table's column behind each coordinate.
    between
        The coordinates' correlations.
    covariance
        Their covariances with each output: a label, a class, or the numeric target.
    offset
        Each coordinate's mean before centring, in standard deviations.
    relevance
        Per column of the table, in the pool or not: its best absolute correlation with an output.
    """

    column_of: IntArray
    between: FloatArray
    covariance: FloatArray
    offset: FloatArray
    output_mean: FloatArray
    output_std: FloatArray
    relevance: FloatArray

    @classmethod
    def of(cls, data: Dataset, candidates: Candidates) -> "Pool":
        view, coordinates, column_of = _numeric_view(data, candidates.columns)
        outputs, mean, std = _outputs(data)
        weighted = sparse.csr_array(outputs * data.share[:, None])
        strips = spans(len(coordinates), _BLOCK_CELLS // len(std))
        best = np.concatenate(
            [np.abs(view.project(weighted, coordinates[s]) / std).max(axis=1) for s in strips]
        )
        relevance = np.zeros(data.n_columns)
        np.maximum.at(relevance, column_of, best)
        is_optional = ~candidates.required[candidates.unit_of[column_of]]
        pooled = np.sort(np.lexsort((-best, is_optional))[:MAX_POOL])
        coordinates = coordinates[pooled]
        return cls(
            column_of[pooled],
            _correlations(view, coordinates),
            view.project(weighted, coordinates),
            (view.moments.mean * view.moments.scale)[coordinates],
            mean,
            std,
            relevance,
        )

    def per_column(self, values: FloatArray) -> FloatArray:
        """Each column's greatest value among its coordinates; 0 outside the pool."""
        result = np.zeros(len(self.relevance))
        np.maximum.at(result, self.column_of, values)
        return result


def _numeric_view(data: Dataset, columns: IntArray) -> tuple[Dataset, IntArray, IntArray]:
    """A table without categories, its columns that count, and the original column of each."""
    if not data.levels:
        return data, columns, columns
    points, column_of = unit_range_points(data, np.arange(data.n_rows), columns)
    return data.with_values(points), np.arange(len(column_of)), column_of


def _outputs(data: Dataset) -> tuple[sparse.csr_array, FloatArray, FloatArray]:
    """The outputs that vary, with their means and standard deviations."""
    if data.task == "regression":
        centred = data.target.values - data.share @ data.target.values
        outputs = sparse.csr_array(centred[:, None] / np.abs(centred).max())
    else:
        outputs = data.target.indicators.astype(np.float64)
    mean, square = data.share @ outputs, data.share @ outputs**2
    varies = np.flatnonzero(square - mean**2 > 1e-12 * square)
    if not len(varies):
        raise ValueError("y has one class or value only, so no column can predict it.")
    return outputs[:, varies], mean[varies], np.sqrt((square - mean**2)[varies])


def _correlations(data: Dataset, columns: IntArray) -> FloatArray:
    total, strips = np.zeros((len(columns), len(columns))), spans(len(columns), _STRIP)
    for rows in spans(data.n_rows, _BLOCK_CELLS // len(columns)):
        block = data.standardized(rows, columns)
        block *= np.sqrt(data.share[rows, None])

        def add_upper_part(strip: slice, block: FloatArray = block) -> None:
            total[strip, strip.start :] += block[:, strip].T @ block[:, strip.start :]

        thread_map(add_upper_part, strips)
    for strip in strips:
        total[strip.stop :, strip] = total[strip, strip.stop :].T
    return total
