"""The sparse graph of features, labels and instances that a stage works on."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.parallel import spans, thread_map
from featsift.selectors.pggfe.edges import Edges
from featsift.selectors.pggfe.sample import Sample, for_products

_N_INSTANCES = 2048
_EDGES_PER_FEATURE = 8
#: Features look for neighbours in a window of this many, so the cost is linear in their number.
_WINDOW = 2048
_STRIP = 512


@dataclass(frozen=True, eq=False)
class Graph:
    """Weighted edges, and what the network is told about each feature.

    Attributes
    ----------
    feature_feature
        Symmetric: squared correlations between each feature and its nearest others.
    feature_label
        Squared correlations between each feature and the labels it says most about.
    instance_label
        The labels of the sampled instances.
    attributes
        Per feature, standardised: its variance, total and best label edge, and redundancy.
    mean, std
        Per coordinate of the sample's points, on the sampled instances.
    """

    feature_feature: sparse.csr_array
    feature_label: sparse.csr_array
    instance_label: sparse.csr_array
    attributes: FloatArray
    mean: FloatArray
    std: FloatArray


def build_graph(sample: Sample, rows: IntArray, rng: np.random.Generator) -> Graph:
    """The graph over the sample's surviving features, from instances drawn among `rows`."""
    instances = sample.draw(rows, _N_INSTANCES, rng)
    points = _Columns.of(for_products(sample.points[instances]))
    labels = _Columns.of(for_products(sample.labels[instances]))
    coordinates = np.arange(len(points.mean))
    strips = spans(len(coordinates), _STRIP)
    # An elimination that holds rows out must not learn from them through the edges.
    edges = sample.edges if len(rows) == sample.points.shape[0] else Edges()

    def to_labels_from(strip: slice) -> sparse.csr_array:
        if edges.to_labels is not None:
            return _strongest(edges.to_labels[strip])
        return _strongest(points[strip].squared_correlations(labels))

    to_labels = sparse.vstack(thread_map(to_labels_from, strips)).tocsr()

    # Features that serve the same label are the likeliest to repeat each other.
    is_wide = len(coordinates) > _WINDOW
    order = np.argsort(to_labels.argmax(axis=1), kind="stable") if is_wide else coordinates
    if edges.to_others is not None:
        windows = [_strongest(edges.to_others - np.diag(edges.to_others.diagonal()))]
    else:
        windows = [_nearest_within(points[order[window]]) for window in spans(len(order), _WINDOW)]
    to_others = sparse.csr_array(sparse.block_diag(windows, format="csr"))

    members = sparse.csr_array((np.ones(len(order), np.float32), (sample.unit_of, coordinates)))
    shares = row_means(members)[:, order]
    feature_feature = shares @ to_others @ shares.T
    feature_feature = sparse.csr_array(sparse.triu(feature_feature.maximum(feature_feature.T), 1))
    feature_feature = sparse.csr_array(feature_feature + feature_feature.T)
    feature_label = members @ to_labels
    attributes = [
        members @ points.std**2,
        feature_label.sum(axis=1),
        feature_label.max(axis=1).toarray().ravel(),
        feature_feature.sum(axis=1),
    ]
    return Graph(
        feature_feature,
        feature_label,
        sample.labels[instances],
        np.column_stack([standardize(np.log(values + 1e-5)) for values in attributes]),
        points.mean,
        points.std,
    )


def row_means(edges: Matrix) -> sparse.csr_array:
    """Edges scaled so that a product with them is each row's weighted mean over its edges."""
    edges = sparse.csr_array(edges, copy=True)
    edges.data /= np.repeat(np.maximum(edges.sum(axis=1), 1e-12), np.diff(edges.indptr))
    return edges


def standardize(values: FloatArray) -> FloatArray:
    """Z-scores; values that differ by rounding alone give zeros."""
    return (values - values.mean()) / max(float(values.std()), 1e-3)


@dataclass(frozen=True, eq=False)
class _Columns:
    """A block with the moments that turn its products into correlations."""

    values: Matrix
    mean: FloatArray
    std: FloatArray

    @classmethod
    def of(cls, values: Matrix) -> "_Columns":
        mean = values.sum(axis=0, dtype=np.float64) / values.shape[0]
        square = (values * values).sum(axis=0, dtype=np.float64) / values.shape[0]
        variance = np.where(square - mean**2 > 1e-6 * square, square - mean**2, 0.0)
        return cls(values, mean.astype(np.float32), np.sqrt(variance).astype(np.float32))

    def __getitem__(self, columns: IntArray | slice) -> "_Columns":
        return _Columns(self.values[:, columns], self.mean[columns], self.std[columns])

    def squared_correlations(self, other: "_Columns") -> FloatArray:
        products = np.ascontiguousarray(dense(self.values.T @ other.values))
        products /= self.values.shape[0]
        products -= np.outer(self.mean, other.mean)
        products /= np.where(self.std > 0, self.std, np.inf)[:, None]
        products /= np.where(other.std > 0, other.std, np.inf)
        return np.minimum(products * products, 1)


def _nearest_within(window: _Columns) -> sparse.csr_array:
    def edges_from(strip: slice) -> sparse.csr_array:
        weights = window[strip].squared_correlations(window)
        np.fill_diagonal(weights[:, strip], 0)
        return _strongest(weights)

    return sparse.vstack(thread_map(edges_from, spans(len(window.mean), _STRIP)))


def _strongest(weights: FloatArray) -> sparse.csr_array:
    count = min(_EDGES_PER_FEATURE, weights.shape[1])
    ends = np.argpartition(weights, -count, axis=1)[:, -count:]
    values, starts = np.take_along_axis(weights, ends, axis=1), np.arange(len(ends) + 1) * count
    return sparse.csr_array((values.ravel(), ends.ravel(), starts), shape=weights.shape)
