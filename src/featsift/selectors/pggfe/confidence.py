"""How far each feature is trusted, and how removals would disturb that."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from featsift.arrays import FloatArray
from featsift.selectors.pggfe.graph import Graph, row_means, standardize
from featsift.selectors.pggfe.training import Trained


@dataclass(frozen=True, eq=False)
class Confidence:
    """Each feature's confidence in (0, 1).

    Attributes
    ----------
    influence
        Entry (i, j) is the first-order change of feature i's confidence if j is removed.
    """

    values: FloatArray
    influence: sparse.csr_array


def rate_features(
    trained: Trained, graph: Graph, worth: FloatArray, alpha: float, beta: float, gamma: float
) -> Confidence:
    """sigmoid(alpha * agreement - beta * uncertainty + gamma * worth), each term standardised."""
    features, labels = _directions(trained.features), _directions(trained.labels)
    neighbors = row_means(graph.feature_feature.sign())
    owners = np.repeat(np.arange(len(features)), np.diff(neighbors.indptr))
    cosines = np.sum(features[owners] * features[neighbors.indices], axis=1)
    agreement = np.bincount(owners, neighbors.data * cosines, minlength=len(features)).astype(float)
    # The variance over labels of a feature's cosine with them, without the table of all pairs.
    uncertainty = np.sum(features @ np.cov(labels.T, bias=True) * features, axis=1)
    # Compressed, because a few features are worth a thousand times the rest.
    worth = worth - np.median(worth)
    worth = standardize(np.arcsinh(worth / max(float(np.abs(worth).mean()), 1e-30)))
    values = special.expit(
        alpha * standardize(agreement) - beta * standardize(uncertainty) + gamma * worth
    )
    slope = alpha * values * (1 - values) / max(float(agreement.std()), 1e-3)
    neighbors.data *= slope[owners] * (agreement[owners] - cosines)
    return Confidence(values, neighbors)


def _directions(embeddings: FloatArray) -> FloatArray:
    return embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-12)
