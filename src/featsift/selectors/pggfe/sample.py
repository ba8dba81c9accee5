"""The rows that PG-GFE works on, and how it draws from them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from featsift.arrays import Array, BoolArray, FloatArray, IntArray, Matrix
from featsift.data.dataset import Dataset
from featsift.data.points import points_and_axes
from featsift.models.splits import Fold, folds_among
from featsift.selectors.candidates import Candidates
from featsift.selectors.pggfe.edges import Edges, measure_edges

_MAX_ROWS = 2**16
_MIN_ROWS = 2**12
_MAX_DENSE_CELLS = 2**26
#: Below this share of non-zero entries, sparse products beat BLAS.
_SPARSE_DENSITY = 0.04
#: A row's priority is its rarest label's count to minus this power.
_RARITY = 0.25


@dataclass(frozen=True, eq=False)
class Sample:
    """A bounded set of rows, so that time and memory do not grow with the table.

    Attributes
    ----------
    points
        One row per sampled row, dense or CSR.
    unit_of
        The candidate unit behind each coordinate of `points`.
    labels
        The 0/1 labels or classes, and a last label for the rows that have no other.
    priority
        How much a draw favours each row: more where it carries a rare label.
    edges
        From all rows of the table, where those are more than the sample's.
    """

    points: Matrix
    unit_of: IntArray
    labels: sparse.csr_array
    priority: FloatArray
    weights: FloatArray | None
    groups: Array | None
    edges: Edges

    def keep_units(self, is_kept: BoolArray) -> "Sample":
        """The same rows without the dropped units; the kept ones are numbered anew."""
        coordinates = np.flatnonzero(is_kept[self.unit_of])
        unit_of = (np.cumsum(is_kept) - 1)[self.unit_of[coordinates]]
        is_sparse = sparse.issparse(self.points)
        points = self.points[:, coordinates] if is_sparse else self.points.take(coordinates, axis=1)
        return replace(self, points=points, unit_of=unit_of, edges=self.edges.among(coordinates))

    def draw(
        self, rows: IntArray, size: int, rng: np.random.Generator, *, favour_rare: bool = True
    ) -> IntArray:
        """At most `size` of `rows`. With row weights, a heavy row can come more than once."""
        priority = self.priority[rows] if favour_rare else np.ones(len(rows))
        if self.weights is None:
            return rows[_draw_distinct(priority, size, rng)]
        chance = self.weights[rows] * (priority if len(rows) > size else 1.0)
        return rng.choice(rows, min(size, len(rows)), p=chance / chance.sum())


def take_sample(
    data: Dataset, candidates: Candidates, folds: list[Fold], rng: np.random.Generator
) -> tuple[Sample, list[Fold]]:
    """Sample the table; the folds come back as rows of the sample."""
    labels = data.target.indicators
    is_unlabelled = sparse.csr_array(np.diff(labels.indptr)[:, None] == 0)
    labels = sparse.hstack([labels, is_unlabelled], format="csr", dtype=np.float32)
    rarity = np.maximum(labels.sum(axis=0), 1) ** -_RARITY
    priority = np.maximum.reduceat(rarity[labels.indices], labels.indptr[:-1]).astype(np.float64)

    pool = np.arange(data.n_rows) if data.weights is None else np.flatnonzero(data.weights)
    affordable = _MAX_ROWS if data.is_sparse else _MAX_DENSE_CELLS // len(candidates.columns)
    rows = pool[_draw_distinct(priority[pool], int(np.clip(affordable, _MIN_ROWS, _MAX_ROWS)), rng)]
    points, axes = points_and_axes(data, rows, candidates.columns)
    is_part = len(rows) < len(pool) and not data.is_sparse
    edges = measure_edges(data, axes, labels) if is_part else Edges()
    if not data.is_sparse and np.count_nonzero(points != 0) < _SPARSE_DENSITY * points.size:
        points = sparse.csr_array(points)

    weights, groups = (None if x is None else x[rows] for x in (data.weights, data.groups))
    if weights is not None and np.ptp(weights) == 0:
        weights = None
    folds = folds_among(folds, rows) or folds_within([], np.arange(len(rows)), groups)
    unit_of = candidates.unit_of[axes.columns]
    return Sample(points, unit_of, labels[rows], priority[rows], weights, groups, edges), folds


def folds_within(folds: list[Fold], rows: IntArray, groups: Array | None) -> list[Fold]:
    """The caller's folds cut down to `rows`; if none is left, their last fifth is held out."""
    inside = [(train[np.isin(train, rows)], test[np.isin(test, rows)]) for train, test in folds]
    if usable := [(train, test) for train, test in inside if len(train) and len(test)]:
        return usable
    rows = np.sort(rows)
    is_late = np.arange(len(rows)) >= 0.8 * (len(rows) - 1)
    if (
        groups is not None
        and not (is_with_late := np.isin(groups[rows], groups[rows[is_late]])).all()
    ):
        is_late = is_with_late
    return [(rows[~is_late] if len(rows) > 1 else rows, rows[is_late])]


def for_products(block: Matrix) -> Matrix:
    """A block in the form that multiplies fastest."""
    if sparse.issparse(block) and block.nnz > _SPARSE_DENSITY * block.shape[0] * block.shape[1]:
        return block.toarray()
    return block


def _draw_distinct(priority: FloatArray, size: int, rng: np.random.Generator) -> IntArray:
    if len(priority) <= size:
        return np.arange(len(priority))
    return np.sort(np.argpartition(rng.exponential(size=len(priority)) / priority, size)[:size])
