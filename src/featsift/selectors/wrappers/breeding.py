"""Crossover and mutation, for the genetic algorithm and NSGA-II."""

import numpy as np

from featsift.arrays import BoolArray
from featsift.selectors.wrappers.space import Space


def breed(
    space: Space,
    mothers: BoolArray,
    fathers: BoolArray,
    crossover_rate: float,
    mutation_rate: float,
) -> BoolArray:
    """Up to one child a pair, each of a permitted size and never scored before."""
    rng, (count, n_free) = space.rng, mothers.shape
    # A child takes from its father the units after one cut, between two cuts, or at random.
    kind = rng.integers(3, size=(count, 1))
    cuts = np.sort(rng.integers(n_free + 1, size=(count, 2)), axis=1)
    start, stop, units = cuts[:, :1], np.where(kind == 0, n_free, cuts[:, 1:]), np.arange(n_free)
    coins = rng.integers(2, size=mothers.shape, dtype=bool)
    from_father = np.where(kind == 2, coins, (start <= units) & (units < stop))
    from_father &= rng.random((count, 1)) < crossover_rate
    children = space.repair(np.where(from_father, fathers, mothers))
    mutants = rng.random(count) < mutation_rate
    children[mutants] = space.mutate(children[mutants])
    children, is_new = space.renew(children)
    return children[is_new]
