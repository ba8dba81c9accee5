"""ReliefF: a column is relevant if it differs between near rows that differ in the target."""

import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.data.by_column import aligned_zeros
from featsift.data.dataset import Dataset
from featsift.measures.scores import Relevance
from featsift.parallel import kernel, spans, thread_map

N_NEIGHBORS = 10
MAX_ROWS = 10_000
_ANCHORS_PER_TASK = 64
_TILE_CELLS = 2**17
_LOOP_WIDTH = 64


def relieff(data: Dataset, seed: int) -> Relevance:
    """Kononenko's ReliefF for classes; RReliefF for numbers and, by Hamming distance, labels."""
    rows = np.flatnonzero(data.share > 0)
    if len(rows) > MAX_ROWS:
        rows = np.sort(np.random.default_rng(seed).choice(rows, MAX_ROWS, replace=False))
    has_classes = data.task == "classification"
    classes = data.target.values[rows] if has_classes else np.zeros(len(rows), np.intp)
    rows = rows[np.argsort(classes, kind="stable")]
    _, bounds, classes = np.unique(np.sort(classes), return_index=True, return_inverse=True)
    bounds = np.append(bounds, len(rows))
    share = data.share[rows] / data.share[rows].sum()
    priors = np.bincount(classes, share)
    space = _Space(data, rows)
    target = _target_points(data, rows)

    def of_anchors(anchors: slice) -> FloatArray:
        near, far = _neighbours(space.distances(anchors), anchors.start, bounds, N_NEIGHBORS)
        cell = (near - anchors.start) * len(priors) + classes[far]
        weight = share[near] * share[far] / np.bincount(cell, share[far])[cell]
        if has_classes:
            differs = classes[near] != classes[far]
            weight[differs] *= priors[classes[far[differs]]] / (1 - priors[classes[near[differs]]])
        else:
            differs = np.abs(target[near] - target[far]).mean(axis=1)
        weights = np.column_stack([weight * differs, weight * (1 - differs)])
        return np.column_stack([space.differences(near, far, weights), weights.sum(axis=0)])

    tasks, sums = spans(len(rows), _ANCHORS_PER_TASK), np.zeros((2, data.n_columns + 1))
    for batch in spans(len(tasks), 16):
        sums += sum(thread_map(of_anchors, tasks[batch]))
    apart, alike = sums[:, :-1] / np.maximum(sums[:, -1:], 1e-300)
    return Relevance((apart - alike)[np.argsort(space.columns)])


def _target_points(data: Dataset, rows: IntArray) -> Array:
    if data.task == "multilabel":
        labels: Matrix = data.target.values[rows]
        return dense(labels).view(np.int8)
    y = data.target.values[rows]
    return (y / (np.ptp(y) or 1))[:, None]


class _Space:
    """The rows with every number scaled to a range of 1, and the categories last."""

    def __init__(self, data: Dataset, rows: IntArray) -> None:
        self.columns = np.argsort(data.is_category, kind="stable")
        self.n_numbers = data.n_columns - len(data.levels)
        self.points: Matrix
        if data.is_sparse:
            block = data.filled(rows)
            extent = block.max(axis=0).toarray().ravel() - block.min(axis=0).toarray().ravel()
            block.data /= np.repeat(np.where(extent > 0, extent, np.inf), np.diff(block.indptr))
            self.points, self.by_column = sparse.csr_array(block), block
            self.norms = abs(self.points).sum(axis=1)
            return
        near, rows = data.at_hand(rows)
        # Zeros in front make the numbers a whole number of vector loops.
        n_zeros = -self.n_numbers % _LOOP_WIDTH
        self.used = slice(n_zeros, n_zeros + data.n_columns)
        self.points = aligned_zeros(len(rows), self.used.stop, np.float32)

        def scale(strip: slice) -> None:
            block = near.filled(rows, self.columns[strip])
            block -= block.min(axis=0)
            extent = np.where(data.is_category[self.columns[strip]], 1, block.max(axis=0))
            np.divide(
                block, np.where(extent > 0, extent, 1), out=self.points[:, self.used][:, strip]
            )

        thread_map(scale, spans(data.n_columns, max(16, _TILE_CELLS // len(rows))))

    def distances(self, anchors: slice) -> Array:
        """Manhattan distances to all rows, up to a constant for each anchor."""
        if not sparse.issparse(self.points):
            return _dense_distances(
                self.points, anchors.start, anchors.stop, self.used.start + self.n_numbers
            )
        own, other = self.points[anchors], self.by_column
        distances = np.tile(self.norms, (own.shape[0], 1))
        _mend_overlaps(
            own.indptr, own.indices, own.data, other.indptr, other.indices, other.data, distances
        )
        return distances

    def differences(self, near: IntArray, far: IntArray, weights: FloatArray) -> FloatArray:
        """Per column of `weights`, the weighted sum of each column's difference over the pairs."""
        if sparse.issparse(self.points):
            return weights.T @ abs(self.points[near] - self.points[far])
        return _dense_differences(self.points, near, far, weights)[:, self.used]


@kernel(fastmath=True)
def _dense_distances(points: Array, first: int, stop: int, n_numbers: int) -> Array:
    """Four anchors share each load of a row, and a tile of rows stays in the cache."""
    n_rows, n_columns = points.shape
    distances = np.empty((stop - first + 3, n_rows))
    height = max(1, _TILE_CELLS // n_columns)
    for top in range(0, n_rows, height):
        for a in range(first, stop, 4):
            b, c, d = min(a + 1, stop - 1), min(a + 2, stop - 1), min(a + 3, stop - 1)
            for row in range(top, min(top + height, n_rows)):
                to_a = to_b = to_c = to_d = np.float32(0)
                for column in range(n_numbers):
                    value = points[row, column]
                    to_a += abs(points[a, column] - value)
                    to_b += abs(points[b, column] - value)
                    to_c += abs(points[c, column] - value)
                    to_d += abs(points[d, column] - value)
                for offset, total in enumerate((to_a, to_b, to_c, to_d)):
                    distances[a - first + offset, row] = total
        for a in range(first, stop if n_numbers < n_columns else first):
            levels = points[a, n_numbers:]
            for row in range(top, min(top + height, n_rows)):
                others, n_unequal = points[row, n_numbers:], 0
                for column in range(len(levels)):
                    n_unequal += levels[column] != others[column]
                distances[a - first, row] += n_unequal
    return distances[: stop - first]


@kernel
def _mend_overlaps(
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
    column_starts: IntArray,
    rows: IntArray,
    others: FloatArray,
    distances: FloatArray,
) -> None:
    """Where both rows store a column, |a - b| takes the place of |a| + |b|."""
    for anchor in range(len(distances)):
        for entry in range(starts[anchor], starts[anchor + 1]):
            a = values[entry]
            for other in range(column_starts[columns[entry]], column_starts[columns[entry] + 1]):
                b = others[other]
                distances[anchor, rows[other]] += abs(a - b) - abs(a) - abs(b)


@kernel
def _neighbours(distances: FloatArray, first: int, bounds: IntArray, k: int) -> Array:
    """Pairs of an anchor and its k nearest rows in each class; ties go to the earlier row."""
    per_anchor = min(k * (len(bounds) - 1), distances.shape[1])
    pairs, n_pairs = np.empty((2, len(distances) * per_anchor), np.intp), 0
    for anchor in range(len(distances)):
        distance = distances[anchor]
        for group in range(len(bounds) - 1):
            found, count, worst = pairs[1, n_pairs:], 0, np.inf
            for row in range(bounds[group], bounds[group + 1]):
                if distance[row] < worst and row != first + anchor:
                    count = min(count + 1, k)
                    place = count - 1
                    while place > 0 and distance[row] < distance[found[place - 1]]:
                        found[place] = found[place - 1]
                        place -= 1
                    found[place], pairs[0, n_pairs + count - 1] = row, first + anchor
                    worst = distance[found[k - 1]] if count == k else np.inf
            n_pairs += count
    return pairs[:, :n_pairs].copy()


@kernel(fastmath=True)
def _dense_differences(points: Array, near: IntArray, far: IntArray, weights: FloatArray) -> Array:
    sums = np.zeros((2, points.shape[1]))
    for pair in range(len(near)):
        a, b = points[near[pair]], points[far[pair]]
        for side in range(2):
            weight, total = weights[pair, side], sums[side]
            for column in range(len(a) if weight else 0):
                total[column] += weight * min(abs(a[column] - b[column]), np.float32(1))
    return sums
