"""Scoring the methods' rankings on rows that did not produce them, and settling on one."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.models.intervals import paired_difference
from featsift.parallel import thread_map
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.methods import Method, Part
from featsift.subsets.evaluator import OutOfTime
from featsift.subsets.refit import Trial
from featsift.subsets.validation import ALL_ROWS

MERGED = "merged ranking"
#: Every method runs on this many folds; only those that are not far behind go on.
_FIRST_FOLDS = 2
#: In paired standard errors: how far behind a method is dropped, and how far it has lost.
_FAR_BEHIND, _BEHIND = 3.0, 1.0


@dataclass(eq=False)
class Race:
    """The methods' subsets of `size` units, scored fold by fold.

    Attributes
    ----------
    orders
        Per method and fold, all units, best first.
    scores
        Per method, its scores on the folds that it has run.
    dropped
        The methods that left after the first folds.
    merged
        The methods behind the merged ranking.
    favourite
        A method that wins unless it trails.
    """

    arena: Arena
    methods: dict[str, Method]
    size: int
    report: Callable[[float], None] = lambda n_scored: None
    orders: dict[str, dict[int, IntArray]] = field(default_factory=dict)
    scores: dict[str, FloatArray] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    favourite: str | None = None
    winner: str | None = None
    _scored: dict[tuple[int, bytes], FloatArray] = field(default_factory=dict)

    def run(self) -> str:
        """The winner: the merged ranking of the methods that cannot be told apart, or one alone."""
        folds, names = list(range(len(self.arena.judge.folds))), list(self.methods)
        self._heat(names, folds[:_FIRST_FOLDS])
        if len(folds) > _FIRST_FOLDS:
            self.dropped = [
                name for name in names if self._trails(name, self.leader(), _FAR_BEHIND)
            ]
            names = [name for name in names if name not in self.dropped]
        self._heat(names, [*folds[_FIRST_FOLDS:], ALL_ROWS])
        self.winner = leader = self.leader()
        level = [name for name in names if not self._trails(name, leader, _BEHIND)]
        if self.favourite in level:
            self.winner = self.favourite
        elif len(level) > 1:
            self.merged = level
            self.orders[MERGED] = {
                fold: merge_orders([self.orders[name][fold] for name in level], self.size)
                for fold in [*folds, ALL_ROWS]
            }
            self._score(MERGED, folds)
            self.winner = leader if self._trails(MERGED, leader, _BEHIND) else MERGED
        return self.winner

    def leader(self) -> str:
        """The best of the methods that have run the most folds; of equal ones, the steadiest."""
        return max(self.scores, key=lambda name: (len(self.scores[name]), self.scores[name].mean()))

    def _heat(self, names: list[str], folds: list[int]) -> None:
        def compute(name: str, part: Part) -> IntArray:
            self.arena.check_time()
            order = self.methods[name](part)
            self.arena.check_time()  # A method that was cut short has not finished its order.
            return order

        def rank(fold: int) -> None:
            part = Part(self.arena, fold)
            with suppress(OutOfTime):  # Raised again below, once every thread has stopped.
                for name in names:
                    order = self.arena.judge.remember((name, fold), partial(compute, name, part))
                    self.orders.setdefault(name, {})[fold] = order

        with warnings.catch_warnings():  # Fits in threads race when they restore the filters.
            thread_map(rank, folds)
        for name in names:
            self._score(name, [fold for fold in folds if fold != ALL_ROWS])

    def _score(self, name: str, folds: list[int]) -> None:
        self.arena.check_time()
        columns_of, orders = self.arena.candidates.columns_of, self.orders[name]
        trials = [Trial(fold, columns_of(orders[fold][: self.size])) for fold in folds]
        by_key = {(trial.fold, trial.columns.tobytes()): trial for trial in trials}
        new = [key for key in by_key if key not in self._scored]
        findings = list(self.arena.judge.measure([by_key[key] for key in new]))
        if len(findings) < len(new):
            raise OutOfTime
        self._scored |= {key: found.scores for key, found in zip(new, findings, strict=True)}
        earlier = self.scores.get(name, np.empty(0))
        self.scores[name] = np.concatenate([earlier, *(self._scored[key] for key in by_key)])
        self.report(len(self._scored))

    def _trails(self, name: str, leader: str, n_errors: float) -> bool:
        lead, error = paired_difference(self.scores[leader], self.scores[name])
        share = len(self.scores[leader]) / max(
            len(self.arena.judge.folds), len(self.scores[leader])
        )
        least = self.arena.least_error(self.scores[leader], share)
        return bool(lead > n_errors * max(float(error), least))


def merge_orders(orders: Sequence[IntArray], size: int) -> IntArray:
    """Order by the sum of 1 / (place + size), so that no one method can veto a unit."""
    places = np.argsort(orders, axis=1)
    credit = np.sort(1 / (places + size), axis=0).sum(axis=0)
    return np.argsort(-credit, kind="stable")
