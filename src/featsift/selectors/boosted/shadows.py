"""Boruta's shadows: columns with their rows shuffled, which can predict by chance alone."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, Index, IntArray
from featsift.data.joining import side_by_side
from featsift.data.table import Table
from featsift.models.learner import Learner

#: With fewer shadows than this, a noise column too often beats them all.
_MIN_SHADOWS = 20
#: From this many, the weakest shadows leave: by this factor a round, until the strongest remain.
_MANY_SHADOWS, _THINNING, _N_STRONGEST = 65, 3, 24


@dataclass(frozen=True, eq=False, kw_only=True)
class ShadowLearner(Learner):
    """Gives its model real columns and shadows, mixed.

    Input i is column `columns[i]` with its rows in the order `orders[layers[i]]`. One order for a
    whole layer keeps dtypes and sparsity, and relates shadows as their originals are related.
    """

    layers: IntArray
    orders: list[IntArray]

    def __post_init__(self) -> None:
        """The learner that this one is made from has checked the estimator and warned."""

    def inputs(self, rows: Index, columns: Index) -> Any:
        sources, parts, names = np.arange(self.data.n_columns)[columns], [], []
        for layer in np.unique(self.layers).tolist():
            members = sources[self.layers == layer]
            parts.append(super().inputs(self.orders[layer][rows], members))
            prefix = f"shadow{layer}_" if layer else ""
            names += [prefix + self.data.names[column] for column in members.tolist()]
        places = np.argsort(np.argsort(self.layers, kind="stable"))
        return Table.wrap(side_by_side(parts, names)).take(columns=places)


@dataclass(eq=False)
class Shadows:
    """The shadows of `columns`, each column once or, if they are few, several times.

    They are shuffled anew each round and all take part, however many columns are rejected. On a
    wide table that would be nearly all of the work, so there they are shuffled once and the weak
    ones leave. The strongest stay, and the bar is still the luck of the best of them all.
    """

    columns: IntArray
    percentile: float
    may_thin: bool
    rng: np.random.Generator
    _fixed_order: IntArray | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.n_layers = -(-_MIN_SHADOWS // len(self.columns))
        self.sources = np.tile(self.columns, self.n_layers)
        self.layers = np.repeat(np.arange(self.n_layers) + 1, len(self.columns))
        self._count = len(self.sources)
        self._totals = np.zeros(self._count)
        n_above = (1 - self.percentile / 100) * self._count
        self._n_lasting = _N_STRONGEST + int(4 * n_above)
        self.thins = self.may_thin and self._count >= max(_MANY_SHADOWS, 2 * self._n_lasting)

    def orders(
        self, train: IntArray, held_out: IntArray, n_own: int, n_rows: int
    ) -> list[IntArray]:
        """The row order of each layer, the real one first. Rows from `n_own` are `eval_set`'s."""
        real = np.arange(n_rows)
        if not self.thins:
            return [real, *(self._shuffle(n_rows, train, held_out) for _ in range(self.n_layers))]
        if self._fixed_order is None:
            self._fixed_order = self._shuffle(n_rows, real[:n_own], real[n_own:])
        return [real, self._fixed_order]

    def bar(self, shares: FloatArray) -> float:
        """The percentile among all shadows, of which those that left count as the weakest."""
        padded = np.concatenate([shares, np.full(self._count - len(shares), shares.min())])
        return max(0.0, float(np.percentile(padded, self.percentile)))

    def thin(self, shares: FloatArray) -> float:
        """Record a round. Returns the total share up to which shadows left, or -inf."""
        self._totals += shares
        n_staying = max(self._n_lasting, int(len(shares) / _THINNING))
        if not self.thins or n_staying >= len(shares):
            return -np.inf
        order = np.lexsort((self.rng.random(len(shares)), -self._totals))
        cutoff, staying = self._totals[order[n_staying]], np.sort(order[:n_staying])
        self.sources, self.layers = self.sources[staying], self.layers[staying]
        self._totals = self._totals[staying]
        return float(cutoff)

    def _shuffle(self, n_rows: int, *parts: IntArray) -> IntArray:
        order = np.arange(n_rows)
        for rows in parts:
            order[rows] = self.rng.permutation(rows)
        return order
