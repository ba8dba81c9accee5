"""What it would cost to remove each feature, to a neighbour vote and to a linear model."""

import numpy as np
from scipy import linalg, sparse

from featsift.arrays import BoolArray, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.parallel import spans, thread_map
from featsift.selectors.pggfe.sample import Sample, for_products
from featsift.selectors.pggfe.training import Trained

#: A feature whose gate trains to less does a plain distance more harm than good.
BREAK_EVEN = 0.7
#: The ridge penalty, in units of the features' mean variance.
PENALTY = 0.5
#: The linear model can raise a worth by this many median deviations, and no more.
_MAX_LEAD = 6
_MAX_ROWS, _MAX_CELLS, _MAX_JOINT, _STRIP = 2**14, 2**24, 2048, 512


def combined_worth(trained: Trained, linear: FloatArray, linear_weight: float) -> FloatArray:
    """The gates' worth, moved by the linear one. Medians set the scales: both have long tails."""
    gated = trained.sensitivity * (trained.gates - BREAK_EVEN)
    lead = np.clip((linear - np.median(linear)) / _spread(linear), -_MAX_LEAD, _MAX_LEAD)
    return gated + linear_weight * _spread(gated) * lead


class Ridge:
    """A ridge regression of the labels on the surviving features, from their covariances.

    While the features are too many to fit together, each is fitted alone.
    """

    def __init__(self, sample: Sample, rows: IntArray, rng: np.random.Generator) -> None:
        self.rows = sample.draw(rows, _MAX_ROWS, rng, favour_rare=False)
        self.among: FloatArray | None = None
        self.with_labels: FloatArray = np.empty(0)

    def keep(self, is_kept: BoolArray) -> None:
        """Forget the coordinates that a stage removed."""
        if self.among is not None:
            self.among = self.among[np.ix_(is_kept, is_kept)]
            self.with_labels = self.with_labels[is_kept]

    def worth(self, sample: Sample) -> FloatArray:
        """Per unit, the rise in the penalised loss if each of its coordinates alone goes."""
        if len(sample.unit_of) > _MAX_JOINT:
            return np.bincount(sample.unit_of, self._gains_alone(sample)).astype(float)
        if self.among is None:
            points, labels = self._centred(sample)
            self.among, self.with_labels = _covariance(points, points), _covariance(points, labels)
            self.among[np.diag_indices_from(self.among)] += _penalty(self.among.diagonal())
        root, _ = linalg.lapack.strtri(linalg.cholesky(self.among, lower=True), lower=True)
        weights = root.T @ (root @ self.with_labels)
        return np.bincount(sample.unit_of, (weights**2).sum(axis=1) / (root**2).sum(axis=0)).astype(
            float
        )

    def _gains_alone(self, sample: Sample) -> FloatArray:
        points, labels = self._centred(sample)
        variance = (points * points).mean(axis=0) - points.mean(axis=0) ** 2
        squares = thread_map(
            lambda strip: (_covariance(points[:, strip], labels) ** 2).sum(axis=1),
            spans(len(variance), _STRIP),
        )
        return np.concatenate(squares) / (variance + _penalty(variance))

    def _centred(self, sample: Sample) -> tuple[Matrix, Matrix]:
        """Points and labels whose products lose no digits to their means."""
        is_sparse = sparse.issparse(sample.points)
        cells = sample.points.nnz / sample.points.shape[0] if is_sparse else len(sample.unit_of)
        rows = self.rows[:: 1 + int(len(self.rows) * cells // _MAX_CELLS)]
        points, labels = sample.points[rows], for_products(sample.labels[rows])
        if len(sample.unit_of) <= _MAX_JOINT:
            points = for_products(points)
        if sparse.issparse(points):
            return sparse.csc_array(points, dtype=np.float64), labels
        return points - points.mean(axis=0), labels


def _covariance(left: Matrix, right: Matrix) -> FloatArray:
    products = dense(left.T @ right) / left.shape[0]
    return (products - np.outer(left.mean(axis=0), right.mean(axis=0))).astype(np.float32)


def _penalty(variance: FloatArray) -> float:
    return max(PENALTY * float(variance.mean()), 1e-12)


def _spread(values: FloatArray) -> float:
    return max(float(np.median(np.abs(values - np.median(values)))), 1e-30)
