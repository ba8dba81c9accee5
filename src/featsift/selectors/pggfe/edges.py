"""The weights of the graph's edges, from all rows of a table that is larger than the sample."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.data.partitions import add_up
from featsift.data.points import Axes
from featsift.data.tiles import as_slice
from featsift.parallel import spans, thread_map

#: The most coordinates of which all pairs are measured, and the most edges to labels.
_MAX_PAIRED, _MAX_LABEL_EDGES = 1024, 2**23
_BLOCK_CELLS, _MIN_BLOCK_ROWS, _BLOCKS_AT_ONCE = 2**19, 64, 4
#: Weights are rounded, so that the order of the sums, and so the partitions, play no part.
_STEPS = 2.0**20


@dataclass(frozen=True, eq=False)
class Edges:
    """Squared correlations of the coordinates with the labels, and with each other.

    What is None is too large to hold, and is left to the sampled rows.
    """

    to_labels: FloatArray | None = None
    to_others: FloatArray | None = None

    def among(self, kept: IntArray) -> "Edges":
        return Edges(
            None if self.to_labels is None else self.to_labels[kept],
            None if self.to_others is None else self.to_others[np.ix_(kept, kept)],
        )


def measure_edges(data: Dataset, axes: Axes, labels: sparse.csr_array) -> Edges:
    """One pass over a dense table."""
    n_coordinates = len(axes.columns)
    if n_coordinates * labels.shape[1] > _MAX_LABEL_EDGES:
        return Edges()
    of_part = partial(_sum_products, axes=axes, pairs=n_coordinates <= _MAX_PAIRED)
    mean, square, with_labels, *with_others = data.sum_parts(of_part, labels.astype(bool))
    variance, rate = square - mean**2, labels.T @ data.share

    def squared(products: FloatArray, other_mean: FloatArray, other: FloatArray) -> FloatArray:
        spread = np.outer(*(np.where(x > 1e-12, x, np.inf) for x in (variance, other)))
        weights = np.minimum((products - np.outer(mean, other_mean)) ** 2 / spread, 1)
        return (np.rint(weights * _STEPS) / _STEPS).astype(np.float32)

    to_others = squared(with_others[0], mean, variance) if with_others else None
    return Edges(squared(with_labels, rate, rate * (1 - rate)), to_others)


def _sum_products(
    part: Views, labels: sparse.csr_array, axes: Axes, pairs: bool
) -> list[FloatArray]:
    """Weighted sums of the coordinates: alone, squared, times the labels, and times each other."""
    root, plain = np.sqrt(part.share), as_slice(axes.plain)

    def of_block(rows: slice) -> list[FloatArray]:
        block = part.standardized(rows, plain)
        block = np.hstack([block, *axes.indicators(part, rows)]) if axes.levels else block
        block *= root[rows, None]
        weighted = sparse.csr_array(labels[rows] * root[rows, None])
        sums = [root[rows] @ block, np.einsum("ij,ij->j", block, block), (weighted.T @ block).T]
        return [*sums, block.T @ block] if pairs else sums

    first, *others = spans(len(root), max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // len(axes.columns)))
    totals = of_block(first)
    for batch in spans(len(others), _BLOCKS_AT_ONCE):
        for sums in thread_map(of_block, others[batch]):
            totals = add_up(totals, sums)
    return totals
