"""The two ways in which the network predicts labels, each with its gradient in closed form.

Nearly all of PG-GFE's arithmetic is here. It is written against the Array API; `references` and
`reference_labels` may also be SciPy sparse arrays, since only operators touch them.
"""

import math
from typing import Any, NamedTuple

from array_api_compat import array_namespace

#: The temperature lets about this many references count as a row's neighbours.
N_NEIGHBORS = 25
#: Votes are mixed with this much of the prior, and then trusted to this power, as ML-kNN's
#: posterior also discounts them.
PRIOR_SHARE = 0.25
VOTE_POWER = 0.8
_FLOOR = 1e-4


class Batch(NamedTuple):
    """Held-out rows, and the rows whose labels may be used to predict theirs."""

    queries: Any
    query_labels: Any
    references: Any
    reference_labels: Any
    prior: Any


def neighbor_loss(batch: Batch, gates: Any, temperature: Any = None) -> tuple[float, Any]:
    """The loss of a soft neighbour vote under gated distances, and its gradient by gate.

    The gradient is taken with each row's attention held to its present entropy: ML-kNN has a
    fixed number of neighbours, so a gate earns nothing by only widening the neighbourhood.
    """
    xp = array_namespace(gates)
    queries, references = batch.queries, batch.references
    squares = references * references
    # Minus the squared distance, less the query's own norm. References run down the rows.
    closeness = references @ (queries * (2 * gates)).T
    closeness -= (squares @ gates)[:, None]
    if temperature is None:
        temperature = _temperature(xp, closeness)
    closeness -= xp.max(closeness, axis=0)
    closeness /= temperature
    attention = xp.exp(xp.maximum(closeness, xp.full_like(gates[:1], -40)))  # No subnormals.
    attention /= xp.sum(attention, axis=0)

    votes = (batch.reference_labels.T @ attention).T
    smoothed = votes + (PRIOR_SHARE * batch.prior + _FLOOR)
    logits = VOTE_POWER * xp.log(smoothed) + (1 - VOTE_POWER) * xp.log(batch.prior + _FLOOR)
    loss, by_logit = _cross_entropy(xp, logits, batch.query_labels)
    by_vote = VOTE_POWER * by_logit / smoothed

    by_closeness = batch.reference_labels @ by_vote.T
    by_closeness -= xp.sum(by_vote * votes, axis=1)
    closeness -= xp.sum(attention * closeness, axis=0)
    weighted = attention * closeness
    spread = xp.clip(xp.sum(weighted * closeness, axis=0), min=0.05)
    weighted *= xp.sum(weighted * by_closeness, axis=0) / spread
    by_closeness *= attention
    by_closeness -= weighted
    by_closeness /= temperature
    cross = xp.sum((references.T @ by_closeness) * queries.T, axis=1)
    return loss, 2 * cross - squares.T @ xp.sum(by_closeness, axis=1)


def embedding_loss(batch: Batch, scaled: Any, features: Any, labels: Any) -> tuple[float, Any, Any]:
    """The loss of predicting labels from embeddings alone, and its gradient by each of them.

    A row is the sum of its features' embeddings, weighted by its `scaled` values, so the dot
    product of a feature and a label is what that feature says about that label.
    """
    xp = array_namespace(features)
    rows = scaled @ features
    logits = rows @ labels.T + xp.log(batch.prior + _FLOOR)
    loss, by_logit = _cross_entropy(xp, logits, batch.query_labels)
    return loss, scaled.T @ (by_logit @ labels), by_logit.T @ rows


def _cross_entropy(xp: Any, logits: Any, labels: Any) -> tuple[float, Any]:
    """A softmax over the labels against an even share for each true one: it rewards ranking."""
    shifted = logits - xp.max(logits, axis=1, keepdims=True)
    odds = xp.exp(shifted)
    total = xp.sum(odds, axis=1, keepdims=True)
    truth = labels / xp.sum(labels, axis=1, keepdims=True)
    n_rows = logits.shape[0]
    loss = float(xp.sum(xp.log(total)) - xp.sum(truth * shifted)) / n_rows
    return loss, (odds / total - truth) / n_rows


def _temperature(xp: Any, closeness: Any) -> Any:
    """Per query, from how fast distance grows between its near and its farther neighbours."""
    stride = max(1, closeness.shape[0] // 512)
    ranked = xp.sort(closeness[::stride, :].T, axis=1, stable=False)
    far = min(4 * N_NEIGHBORS // stride, (ranked.shape[1] + 1) // 3)
    gap = ranked[:, -1 - far // 8] - ranked[:, -1 - far]
    # Half of it is shared, since tied rows have no gap of their own.
    return (gap + xp.mean(gap)) / (2 * math.log(8)) + 1e-4
