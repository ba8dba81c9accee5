"""One stage of training: the network learns to predict held-out rows' labels."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray
from featsift.data.blocks import dense
from featsift.models.splits import Fold
from featsift.parallel import thread_map
from featsift.selectors.pggfe.device import Device
from featsift.selectors.pggfe.graph import Graph
from featsift.selectors.pggfe.losses import Batch, embedding_loss, neighbor_loss
from featsift.selectors.pggfe.network import Messages, Optimizer, Pass, backward, forward
from featsift.selectors.pggfe.sample import Sample, for_products

_BATCHES_PER_STEP = 2
_N_QUERIES = 256
_N_REFERENCES = 2048
_MAX_QUERY_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Trained:
    """The network's view of the surviving features at the end of a stage.

    Attributes
    ----------
    sensitivity
        How strongly the loss answers to each gate: the root mean square of its gradient.
    loss
        The mean neighbour loss of the stage's batches.
    """

    features: FloatArray
    labels: FloatArray
    gates: FloatArray
    sensitivity: FloatArray
    loss: float


def train(
    optimizer: Optimizer,
    graph: Graph,
    sample: Sample,
    folds: list[Fold],
    n_steps: int,
    device: Device,
    rng: np.random.Generator,
) -> Trained:
    """Take `n_steps` gradient steps, on batches whose queries and references a fold separates."""
    messages, weights = Messages.along(graph), optimizer.weights
    squares, losses = np.zeros(len(graph.attributes)), []
    n_queries = int(np.clip(_MAX_QUERY_CELLS // len(sample.unit_of), 32, _N_QUERIES))
    turns = np.resize(rng.permutation(len(folds)), (n_steps, _BATCHES_PER_STEP))
    for step_folds in turns:
        out = forward(weights, graph.attributes, messages)
        draws = [
            (sample.draw(train, _N_REFERENCES, rng), sample.draw(test, n_queries, rng))
            for train, test in (folds[turn] for turn in step_folds)
        ]
        results = thread_map(partial(_gradients, out, graph, sample, device), draws)
        means: list[Any] = [sum(parts) / len(draws) for parts in zip(*results, strict=True)]
        loss, *by_output = means
        optimizer.step(backward(weights, graph.attributes, messages, out, *by_output))
        squares += by_output[-1] ** 2
        losses.append(loss)
    out = forward(weights, graph.attributes, messages)
    sensitivity = np.sqrt(squares / n_steps)
    return Trained(out.features, out.labels, out.gates, sensitivity, float(np.mean(losses)))


def _gradients(
    out: Pass, graph: Graph, sample: Sample, device: Device, rows: Fold
) -> tuple[float, FloatArray, FloatArray, FloatArray]:
    """One batch's neighbour loss; the gradients by feature embedding, label embedding and gate."""
    references, queries = rows
    reference_labels = for_products(sample.labels[references])
    batch = Batch(
        dense(sample.points[queries]),
        sample.labels[queries].toarray(),
        for_products(sample.points[references]),
        reference_labels,
        reference_labels.sum(axis=0) / np.float32(len(references)),
    )
    unit_of, send = sample.unit_of, device.send
    # The floor keeps a feature seen in a handful of rows from swamping a row's embedding.
    scaled = (batch.queries - graph.mean) / ((graph.std + 0.05) * np.float32(len(unit_of) ** 0.5))
    batch = Batch(*map(send, batch))
    loss, by_gate = neighbor_loss(batch, send(out.gates[unit_of]))
    _, *by_node = embedding_loss(batch, send(scaled), send(out.features[unit_of]), send(out.labels))
    by_feature, by_label, by_gate = map(device.fetch, (*by_node, by_gate))
    n_coordinates = len(unit_of)
    members = sparse.csc_array(
        (np.ones(n_coordinates, np.float32), unit_of, np.arange(n_coordinates + 1)),
        shape=(len(out.gates), n_coordinates),
    )
    return loss, members @ by_feature, by_label, members @ by_gate
