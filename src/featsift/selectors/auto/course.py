"""One run from start to end. Whatever is finished when it stops is the answer."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from featsift.arrays import IntArray
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.exchange import exchange
from featsift.selectors.auto.methods import COEFFICIENTS, RELEVANCE, Part, enter_methods, favourite
from featsift.selectors.auto.race import Race, merge_orders
from featsift.selectors.auto.sizing import race_size, trace
from featsift.selectors.boosted.walk import Step, Walk
from featsift.subsets.evaluator import OutOfTime
from featsift.subsets.history import Point
from featsift.subsets.validation import ALL_ROWS

#: Where the size is open, the race gets this share of the time left, and the sizes get the rest.
_RACE_SHARE = 0.6


@dataclass(eq=False)
class Course:
    """The race, then either the choice of a size or trades at the requested one.

    Attributes
    ----------
    walk
        The sizes scored.
    trades
        Ever better subsets of a requested size.
    is_cut
        The race was ended early to leave time for the sizes.
    """

    arena: Arena
    trades: list[Point] = field(default_factory=list)
    is_cut: bool = False

    def __post_init__(self) -> None:
        arena = self.arena
        self.race = Race(arena, {}, race_size(arena))
        self.walk = Walk(arena.judge, arena.candidates, arena.is_late)

    def run(self) -> None:
        arena, race, size = self.arena, self.race, self.arena.candidates.size
        n_units = arena.candidates.n_units
        arena.check_time()
        if size in (None, n_units):  # Until a subset is shown to do as well, all stay.
            self.walk.fit_shared(np.arange(n_units), rank=False)
        if race.size == n_units:
            return
        race.methods = enter_methods(arena)
        if size is None:
            race.favourite = favourite(arena)
            trace(self.walk, self._enter_path(self._race_in_time()))
            return
        self._enter_path(winner := race.run())
        waiting = merge_orders([of.get(ALL_ROWS, of[0]) for of in race.orders.values()], 1)
        is_linear = COEFFICIENTS in race.methods
        for trade in exchange(arena, race.orders[winner][ALL_ROWS], waiting, size, is_linear):
            self.trades.append(trade)

    def standing(self) -> tuple[str, IntArray]:
        """The method that leads, and its order: from all rows, or else merged from its folds."""
        race = self.race
        name = race.winner or (race.leader() if race.scores else RELEVANCE)
        if ALL_ROWS in (orders := race.orders.get(name, {})):
            return name, orders[ALL_ROWS]
        if name == RELEVANCE:
            return name, Part(self.arena, ALL_ROWS).by_relevance
        return name, merge_orders(list(orders.values()), race.size)

    def _race_in_time(self) -> str:
        """The winner; if the race's time runs out, its leader, or else the F test."""
        arena, race, deadline = self.arena, self.race, self.arena.deadline
        arena.stop_at((1 - _RACE_SHARE) * time.monotonic() + _RACE_SHARE * deadline)
        try:
            return race.run()
        except OutOfTime:
            self.is_cut = True
        finally:
            arena.stop_at(deadline)
        if race.scores:
            return race.leader()
        race.methods = {RELEVANCE: race.methods[RELEVANCE]}
        return race.run()

    def _enter_path(self, name: str) -> IntArray:
        """Make a method's scores a step of the walk. Returns its order in each fold that it ran."""
        walk, scores = self.walk, self.race.scores[name]
        if len(scores) < len(folds := walk.validator.folds):  # Sizes are compared on like folds.
            walk.validator = replace(walk.validator, folds=folds[: len(scores)])
            first = slice(len(scores))
            walk.steps = [
                Step(s.units[first], s.shares[first], s.scores[first]) for s in walk.steps
            ]
        of_method = self.race.orders[name]
        orders = np.array([of_method[fold] for fold in range(len(walk.validator.folds))])
        leaders = orders[:, : self.race.size]
        walk.steps.append(Step(leaders, np.zeros(leaders.shape), scores))
        return orders
