"""The evolutionary search for a stage's removal mask."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsift.arrays import BoolArray, FloatArray
from featsift.selectors.pggfe.confidence import Confidence
from featsift.selectors.pggfe.graph import Graph
from featsift.selectors.pggfe.training import Trained

#: The search ends after this many generations without a better mask.
_PATIENCE = 20
#: Only this many times the most removals, counted from the least trusted, are open to change.
_CONTESTED = 3


@dataclass(frozen=True, eq=False)
class Fitness:
    """The cost of removal masks, one a row; a population takes two sparse products.

    Attributes
    ----------
    worth, overlap
        The local model of the loss: removing r raises it by worth . r + r . overlap . r / 2, in
        units of the mean feature's worth. Features that repeat each other overlap.
    """

    worth: FloatArray
    overlap: sparse.csr_array
    confidence: Confidence
    stability_weight: float
    size_weight: float

    @classmethod
    def of(
        cls,
        trained: Trained,
        graph: Graph,
        worth: FloatArray,
        confidence: Confidence,
        *weights: float,
    ) -> "Fitness":
        unit = max(float(np.abs(worth).mean()), 1e-30)
        # Scaled so that the overlaps of a feature never outweigh its own curvature.
        crowd = np.maximum(graph.feature_feature.sum(axis=1), 1.0)
        side = sparse.diags_array(np.sqrt(trained.sensitivity / (unit * crowd)))
        return cls(worth / unit, side @ graph.feature_feature @ side, confidence, *weights)

    def __call__(self, masks: BoolArray) -> FloatArray:
        removed = masks.T.astype(np.float64, order="C")
        loss = self.worth @ removed + np.sum(removed * (self.overlap @ removed), axis=0) / 2
        # A removed feature loses all its confidence; the others lose or gain through their edges.
        shaken = np.sum(np.abs(self.confidence.influence @ removed) * (1 - removed), axis=0)
        disturbed = self.confidence.values @ removed + shaken
        kept = len(removed) - removed.sum(axis=0)
        return (loss + self.stability_weight * disturbed + self.size_weight * kept) / len(removed)


def evolve_mask(
    fitness: Fitness,
    removable: BoolArray,
    bounds: tuple[int, int],
    mutation_rate: float,
    population_size: int,
    n_generations: int,
    rng: np.random.Generator,
) -> BoolArray:
    """The best mask found that removes between `bounds[0]` and `bounds[1]` features."""
    confidence = fitness.confidence.values
    # From here on, a gene is a contested feature, least trusted first; ties lose the later column.
    order = np.lexsort((-np.arange(len(confidence)), confidence))
    genes = order[removable[order]][: _CONTESTED * bounds[1] + 1]

    def widen(population: BoolArray) -> BoolArray:
        masks = np.zeros((len(population), len(confidence)), dtype=bool)
        masks[:, genes] = population
        return masks

    population = rng.random((population_size, len(genes))) < 1 - confidence[genes]
    population[0] = confidence[genes] < 0.5  # The mask that confidence alone would choose.
    population = _repair(population, *bounds)
    if n_generations == 0:
        return widen(population[:1])[0]

    costs, stale = fitness(widen(population)), 0
    for _ in range(n_generations):
        children = _repair(_breed(population, costs, mutation_rate, bounds[1], rng), *bounds)
        child_costs = fitness(widen(children))
        stale = 0 if child_costs.min() < costs.min() else stale + 1
        # Equal costs mean equal masks, and copies would crowd out the variety that crossover needs.
        costs, best = np.unique(np.concatenate([costs, child_costs]), return_index=True)
        best, costs = np.resize(best, population_size), np.resize(costs, population_size)
        population = np.concatenate([population, children])[best]
        if stale == _PATIENCE:
            break
    return widen(population[:1])[0]


def _breed(
    population: BoolArray, costs: FloatArray, rate: float, most: int, rng: np.random.Generator
) -> BoolArray:
    """Tournaments of two, uniform crossover, and with chance `rate` a few flipped genes."""
    size, n_genes = population.shape
    first, second = rng.integers(size, size=(2, 2, size))
    mothers, fathers = population[np.where(costs[first] <= costs[second], first, second)]
    children = np.where(rng.integers(2, size=population.shape, dtype=bool), mothers, fathers)
    mutants = np.flatnonzero(rng.random(size) < rate)
    children[mutants[:, None], rng.integers(n_genes, size=(len(mutants), 2 + most // 50))] ^= True
    return children


def _repair(population: BoolArray, fewest: int, most: int) -> BoolArray:
    """Unmark the most trusted genes of a mask that is too large; mark the least of a small one."""
    population = population & (np.cumsum(population, axis=1) <= most)
    lacking = fewest - population.sum(axis=1, keepdims=True)
    return population | (np.cumsum(~population, axis=1) <= lacking)
