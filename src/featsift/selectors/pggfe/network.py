"""The graph network: embeddings of features and labels, and a gate for each feature."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray
from featsift.selectors.pggfe.graph import Graph, row_means

WIDTH = 16
N_ATTRIBUTES = 4
#: Weights with one row per feature.
_PER_FEATURE = ("feature", "gate")
#: A weight that all features share moves every gate at once, so it learns more slowly.
_PACE = {"gate": 1.0, "feature": 0.3, "label": 0.5, "readout": 0.25}
_SHARED_PACE = 0.05
#: What a stage inherits of the gates: the features they stand for are either in or out.
_GATE_MEMORY = 0.6

Weights = dict[str, FloatArray]


class Messages(NamedTuple):
    """The averaging operators along each kind of edge, named receiver_sender."""

    feature_feature: sparse.csr_array
    feature_label: sparse.csr_array
    label_feature: sparse.csr_array
    instance_label: sparse.csr_array
    label_instance: sparse.csr_array

    @classmethod
    def along(cls, graph: Graph) -> "Messages":
        labels, instances = graph.feature_label, graph.instance_label
        edges = graph.feature_feature, labels, labels.T, instances, instances.T
        return cls(*map(row_means, edges))


@dataclass(frozen=True, eq=False)
class Pass:
    """One forward pass: its outputs, and what the way back needs."""

    features: FloatArray
    labels: FloatArray
    gates: FloatArray
    inboxes: Weights


def initial_weights(n_features: int, n_labels: int, rng: np.random.Generator) -> Weights:
    """Every gate starts at 1, and features start alike, so that their order does not matter."""
    mixers = ["feature_feature", "feature_label", "label_feature", "label_instance"]
    weights = {
        "feature": np.zeros((n_features, WIDTH)),
        "gate": np.zeros(n_features),
        "label": rng.normal(0, 0.5, (n_labels, WIDTH)),
        "attribute": rng.normal(0, 0.05, (N_ATTRIBUTES, WIDTH)),
        "readout": np.zeros(WIDTH + N_ATTRIBUTES),
        **{name: rng.normal(0, 0.05, (WIDTH, WIDTH)) for name in mixers},
    }
    return {name: values.astype(np.float32) for name, values in weights.items()}


def forward(weights: Weights, attributes: FloatArray, messages: Messages) -> Pass:
    """Labels hear from instances and features; then features hear from each other and labels."""
    start = weights["feature"] + attributes @ weights["attribute"]
    inboxes = {
        "label_instance": messages.label_instance @ (messages.instance_label @ weights["label"]),
        "label_feature": messages.label_feature @ start,
        "feature_feature": messages.feature_feature @ start,
    }

    def hear(own: FloatArray, *edges: str) -> FloatArray:
        return np.tanh(own + sum(inboxes[edge] @ weights[edge] for edge in edges))

    labels = hear(weights["label"], "label_instance", "label_feature")
    inboxes["feature_label"] = messages.feature_label @ labels
    features = hear(start, "feature_feature", "feature_label")
    # Squared, because an embedding's size and not its sign says how much a feature tells.
    inboxes["readout"] = np.hstack([features**2, attributes])
    gates = np.exp(weights["gate"] + inboxes["readout"] @ weights["readout"])
    return Pass(features, labels, gates / gates.mean(), inboxes)


def backward(
    weights: Weights,
    attributes: FloatArray,
    messages: Messages,
    out: Pass,
    by_feature: FloatArray,
    by_label: FloatArray,
    by_gate: FloatArray,
) -> Weights:
    """The gradient by every weight, from the gradients by the three outputs."""
    by_log_gate = out.gates * (by_gate - np.mean(by_gate * out.gates))
    gradient = {"gate": by_log_gate, "readout": by_log_gate @ out.inboxes["readout"]}

    def send_back(by_receiver: FloatArray, edge: str) -> FloatArray:
        gradient[edge] = out.inboxes[edge].T @ by_receiver
        return getattr(messages, edge).T @ (by_receiver @ weights[edge].T)

    by_feature = by_feature + 2 * out.features * np.outer(by_log_gate, weights["readout"][:WIDTH])
    by_feature *= 1 - out.features**2
    by_label = (by_label + send_back(by_feature, "feature_label")) * (1 - out.labels**2)
    by_start = by_feature + send_back(by_feature, "feature_feature")
    by_start += send_back(by_label, "label_feature")
    by_label = by_label + messages.instance_label.T @ send_back(by_label, "label_instance")
    return gradient | {"feature": by_start, "attribute": attributes.T @ by_start, "label": by_label}


class Optimizer:
    """RMSProp over weights that outlive the stage, and lose rows as features go."""

    def __init__(self, weights: Weights, learning_rate: float) -> None:
        self.weights = weights
        self.learning_rate = learning_rate
        self.squares = {name: np.zeros_like(values) for name, values in weights.items()}
        self.n_steps = 0

    def step(self, gradient: Weights) -> None:
        self.n_steps += 1
        memory = min(0.9, 1 - 1 / self.n_steps)
        for name, values in gradient.items():
            self.squares[name] = memory * self.squares[name] + (1 - memory) * values**2
            pace = self.learning_rate * _PACE.get(name, _SHARED_PACE)
            self.weights[name] -= pace * values / (np.sqrt(self.squares[name]) + 1e-9)

    def keep_features(self, is_kept: BoolArray) -> None:
        for name in _PER_FEATURE:
            self.weights[name] = self.weights[name][is_kept]
            self.squares[name] = self.squares[name][is_kept]
        self.weights["gate"] *= _GATE_MEMORY
        self.weights["readout"] *= _GATE_MEMORY
