"""The loop of one elimination: rebuild the graph, train, rate, remove."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.models.splits import Fold
from featsift.selectors.pggfe.confidence import rate_features
from featsift.selectors.pggfe.device import Device
from featsift.selectors.pggfe.evolution import Fitness, evolve_mask
from featsift.selectors.pggfe.graph import build_graph
from featsift.selectors.pggfe.network import Optimizer, initial_weights
from featsift.selectors.pggfe.sample import Sample
from featsift.selectors.pggfe.training import train
from featsift.selectors.pggfe.worth import Ridge, combined_worth

if TYPE_CHECKING:
    from featsift.selectors.pggfe.selector import PGGFE


class State(NamedTuple):
    """The units alive after a stage, their confidence, its drift, and the network's loss."""

    alive: IntArray
    confidence: FloatArray
    drift: float
    loss: float


class Elimination:
    """Staged removal of units, learning from the rows of `folds` alone."""

    def __init__(
        self,
        settings: "PGGFE",
        sample: Sample,
        folds: list[Fold],
        required: BoolArray,
        rng: np.random.Generator,
    ) -> None:
        self.settings, self.sample, self.folds = settings, sample, folds
        self.required, self.rng, self.device = required, rng, Device.named(settings.device)
        self.rows = np.unique(np.concatenate([rows for fold in folds for rows in fold]))
        weights = initial_weights(len(required), sample.labels.shape[1], rng)
        self.optimizer = Optimizer(weights, settings.learning_rate)
        self.ridge = Ridge(sample, self.rows, rng)
        self.state = self._rate(np.arange(len(required)), None)

    def removal_bounds(self, floor: int) -> tuple[int, int]:
        """The fewest and the most units that the next stage may remove, leaving `floor`."""
        n_alive = len(self.state.alive)
        low, high = (math.floor(rate * n_alive) for rate in self.settings.elimination_rate)
        return min(max(1, low), n_alive - floor), min(max(1, high), n_alive - floor)

    def advance(self, bounds: tuple[int, int], progress: float) -> State:
        """Remove units and rate the rest anew; `progress` runs from 0 to 1 over the stages."""
        settings, (alive, confidence, _, _) = self.settings, self.state
        first_rate, last_rate = settings.mutation_rate
        is_kept = ~evolve_mask(
            self.fitness,
            ~self.required[alive],
            bounds,
            first_rate + progress * (last_rate - first_rate),
            settings.population_size,
            settings.n_generations,
            self.rng,
        )
        self.ridge.keep(is_kept[self.sample.unit_of])
        self.sample = self.sample.keep_units(is_kept)
        self.optimizer.keep_features(is_kept)
        self.state = self._rate(alive[is_kept], confidence[is_kept])
        return self.state

    def _rate(self, alive: IntArray, before: FloatArray | None) -> State:
        settings = self.settings
        graph = build_graph(self.sample, self.rows, self.rng)
        trained = train(
            self.optimizer, graph, self.sample, self.folds, settings.n_steps, self.device, self.rng
        )
        worth = combined_worth(trained, self.ridge.worth(self.sample), settings.linear_weight)
        confidence = rate_features(
            trained, graph, worth, settings.alpha, settings.beta, settings.gamma
        )
        self.fitness = Fitness.of(
            trained, graph, worth, confidence, settings.stability_weight, settings.size_weight
        )
        drift = 0.0 if before is None else float(np.abs(confidence.values - before).mean())
        return State(alive, confidence.values, drift, trained.loss)
