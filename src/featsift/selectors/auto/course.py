"""One run from start to end. Whatever is finished when it stops is the answer."""

from dataclasses import dataclass, field

import numpy as np

from featsift.arrays import IntArray
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.exchange import exchange
from featsift.selectors.auto.methods import RELEVANCE, Part, enter_methods
from featsift.selectors.auto.race import Race, merge_orders
from featsift.selectors.auto.sizing import race_size, trace
from featsift.selectors.boosted.walk import Step, Walk
from featsift.subsets.history import Point
from featsift.subsets.validation import ALL_ROWS


@dataclass(eq=False)
class Course:
    """`walk` holds the sizes scored, and `trades` the ever better subsets of a requested size."""

    arena: Arena
    trades: list[Point] = field(default_factory=list)

    def __post_init__(self) -> None:
        arena = self.arena
        self.race = Race(arena, {}, race_size(arena))
        self.walk = Walk(arena.judge, arena.candidates, arena.is_late)

    def run(self) -> None:
        arena, race, walk, size = self.arena, self.race, self.walk, self.arena.candidates.size
        n_units = arena.candidates.n_units
        if size is None or size == n_units:  # Until a subset is shown to do as well, all stay.
            walk.fit_shared(np.arange(n_units), rank=False)
        if race.size == n_units:
            return
        race.methods = enter_methods(arena)
        orders = race.orders[winner := race.run()]
        by_fold = np.array([orders[fold] for fold in range(len(arena.judge.folds))])
        leaders = by_fold[:, : race.size]
        walk.steps.append(Step(leaders, np.zeros(leaders.shape), race.scores[winner]))
        if size is None:
            trace(walk, by_fold, walk.steps[-1])
            return
        every = [next(reversed(of_method.values())) for of_method in race.orders.values()]
        for trade in exchange(arena, orders[ALL_ROWS], merge_orders(every, 1), size):
            self.trades.append(trade)

    def standing(self) -> tuple[str, IntArray]:
        """The method that leads, and its order of the units."""
        race = self.race
        name = race.winner or (race.leader() if race.scores else RELEVANCE)
        if name == RELEVANCE or ALL_ROWS in race.orders[name]:
            order = race.orders.get(name, {}).get(ALL_ROWS)
            return name, Part(self.arena, ALL_ROWS).by_relevance if order is None else order
        return name, merge_orders(list(race.orders[name].values()), race.size)
