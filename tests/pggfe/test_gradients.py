"""Closed-form gradients against finite differences of the losses written plainly."""

import array_api_strict
import numpy as np
import pytest
from scipy import optimize, sparse, special

from featsift.selectors.pggfe import losses, network
from featsift.selectors.pggfe.graph import Graph

N_FEATURES, N_LABELS = 6, 4


def differences(function, point):
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + step) - function(point - step)) / 2e-6 for step in steps]
    return np.reshape(slopes, point.shape)


def cross_entropy(logits, labels):
    truth = labels / labels.sum(axis=1, keepdims=True)
    return -(truth * special.log_softmax(logits, axis=1)).sum(axis=1).mean()


@pytest.fixture
def batch():
    rng = np.random.default_rng(0)
    points = rng.random((45, N_FEATURES))
    labels = np.maximum(points[:, :N_LABELS] > 0.7, np.eye(N_LABELS)[rng.integers(4, size=45)])
    return losses.Batch(points[:5], labels[:5], points[5:], labels[5:], labels[5:].mean(axis=0))


def test_neighbor_gradient_holds_the_neighbourhood_size(batch):
    gates, temperature = np.linspace(0.5, 1.5, N_FEATURES), np.full(5, 0.3)

    def distances(gates):
        return (batch.queries[:, None] - batch.references) ** 2 @ gates

    def entropy(row, temperature):
        return special.entr(special.softmax(-row / temperature)).sum()

    entropies = [entropy(row, 0.3) for row in distances(gates)]

    def loss(gates):
        attention = []
        for row, wanted in zip(distances(gates), entropies, strict=True):
            fitting = optimize.brentq(
                lambda t, row=row, wanted=wanted: entropy(row, t) - wanted, 0.01, 9, xtol=1e-15
            )
            attention.append(special.softmax(-row / fitting))
        votes = attention @ batch.reference_labels + losses.PRIOR_SHARE * batch.prior + 1e-4
        odds = votes**losses.VOTE_POWER * (batch.prior + 1e-4) ** (1 - losses.VOTE_POWER)
        return cross_entropy(np.log(odds), batch.query_labels)

    value, gradient = losses.neighbor_loss(batch, gates, temperature)
    assert value == pytest.approx(loss(gates))
    assert gradient == pytest.approx(differences(loss, gates), rel=1e-5)


def test_every_weight_of_the_network(batch):
    rng = np.random.default_rng(1)

    def edges(*shape):
        return sparse.random_array(shape, density=0.6, rng=rng, format="csr")

    attributes = rng.normal(size=(N_FEATURES, network.N_ATTRIBUTES))
    graph = Graph(
        edges(N_FEATURES, N_FEATURES),
        edges(N_FEATURES, N_LABELS),
        edges(9, N_LABELS),
        attributes,
        None,
        None,
    )
    messages = network.Messages.along(graph)
    shapes = network.initial_weights(N_FEATURES, N_LABELS, rng)
    weights = {name: rng.normal(0, 0.3, values.shape) for name, values in shapes.items()}
    by_gate = rng.normal(size=N_FEATURES)  # Stands for the neighbour loss, checked above.

    def loss(weights):
        out = network.forward(weights, attributes, messages)
        logits = batch.queries @ out.features @ out.labels.T + np.log(batch.prior + 1e-4)
        return cross_entropy(logits, batch.query_labels) + by_gate @ out.gates

    out = network.forward(weights, attributes, messages)
    _, by_feature, by_label = losses.embedding_loss(batch, batch.queries, out.features, out.labels)
    gradient = network.backward(weights, attributes, messages, out, by_feature, by_label, by_gate)
    for name, values in weights.items():
        expected = differences(lambda changed, name=name: loss(weights | {name: changed}), values)
        assert np.abs(expected).max() > 1e-3, name
        assert gradient[name] == pytest.approx(expected, rel=1e-4, abs=1e-7), name


@pytest.mark.parametrize("kind", ["sparse", "array API"])
def test_losses_run_on_other_arrays(batch, kind):
    gates, embeddings = np.linspace(0.5, 1.5, N_FEATURES), np.random.default_rng(2).random((10, 3))
    if kind == "sparse":
        convert = np.asarray
        other = batch._replace(
            references=sparse.csr_array(batch.references),
            reference_labels=sparse.csr_array(batch.reference_labels),
        )
    else:
        convert = array_api_strict.asarray
        other = losses.Batch(*map(convert, batch))

    def results(batch, convert):
        features, labels = convert(embeddings[:N_FEATURES]), convert(embeddings[N_FEATURES:])
        return [
            *losses.neighbor_loss(batch, convert(gates)),
            *losses.embedding_loss(batch, batch.queries, features, labels),
        ]

    for got, expected in zip(results(other, convert), results(batch, np.asarray), strict=True):
        assert np.asarray(got) == pytest.approx(expected)
