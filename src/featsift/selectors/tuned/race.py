"""Which trials are pruned, which are screened on borrowed columns, and which select their own.

A selection costs many fits and a screening one per fold, and the columns that matter change
little from one setting of a model to the next. So only the promising trials select.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.selectors.tuned.space import Params, Proposals
from featsift.selectors.tuned.trials import Bench, Subsets
from featsift.subsets.validation import ALL_ROWS

#: A trial is pruned if its first folds are below the median of at least this many before it.
_N_BEFORE_PRUNING, _N_FIRST_FOLDS = 4, 2
_N_CHALLENGERS = 5


@dataclass(eq=False)
class Entry:
    """A trial: its latest fold scores, the columns behind them, and its own if it has selected."""

    params: Params
    scores: FloatArray
    columns: list[IntArray]
    own: Subsets | None = None
    is_pruned: bool = False

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def selection(self) -> Subsets:
        assert self.own is not None
        return self.own

    @property
    def state(self) -> str:
        return "pruned" if self.is_pruned else "screened" if self.own is None else "complete"


@dataclass(eq=False)
class Race:
    """The first trial always selects, whatever the deadline, so that there is an answer."""

    bench: Bench
    report: Callable[[float], None] = lambda n_trials: None
    entries: list[Entry] = field(default_factory=list)
    timed_out: bool = False
    _lenders: dict[str, list[IntArray]] = field(default_factory=dict)
    _early: list[float] = field(default_factory=list)

    @property
    def winner(self) -> Entry:
        """The best trial that has selected; of equal ones, that with fewer columns."""
        complete = [entry for entry in self.entries if entry.own is not None]
        return max(complete, key=lambda entry: (entry.score, -sum(map(len, entry.columns))))

    def run(self, proposals: Proposals) -> None:
        # Half of a time budget is left for the finalists.
        halfway = (time.monotonic() + self.bench.deadline) / 2
        wave = next(proposals)
        with suppress(StopIteration):
            while self._enter(wave, halfway):
                wave = proposals.send([(e.score, e.is_pruned) for e in self.entries[-len(wave) :]])
        self._run_final()
        winner = self.winner
        if not winner.selection.is_final and self._has_time(self.bench.deadline):
            selector = self.bench.fit_selector(winner.params, ALL_ROWS)
            winner.own = replace(winner.selection, selector=selector, is_final=True)

    def _enter(self, wave: list[Params], deadline: float) -> bool:
        """Whether there was time for all. The first of a family selects, and the others borrow."""
        while wave:
            if self.entries and not self._has_time(deadline):
                return False
            if borrowers := list(takewhile(lambda p: self._family(p) in self._lenders, wave)):
                self.entries += self._screen(borrowers)
            else:
                self._complete(entry := Entry(wave[0], np.empty(0), []))
                self.entries.append(entry)
            wave = wave[max(1, len(borrowers)) :]
            self.report(len(self.entries))
        return True

    def _screen(self, wave: list[Params]) -> list[Entry]:
        """Side by side, with the outcome of one after another."""
        n_folds = self.bench.n_folds
        entries = [Entry(p, np.empty(0), self._lenders[self._family(p)]) for p in wave]
        self._score(entries, range(min(_N_FIRST_FOLDS, n_folds)))
        for entry in entries:
            if len(self._early) >= _N_BEFORE_PRUNING:
                entry.is_pruned = bool(entry.score < np.median(self._early))
            self._early.append(entry.score)
        self._score([e for e in entries if not e.is_pruned], range(_N_FIRST_FOLDS, n_folds))
        return entries

    def _score(self, entries: list[Entry], folds: range) -> None:
        """Add these folds' scores to those of the folds before them."""
        found = self.bench.scores([(entry.params, entry.columns) for entry in entries], folds)
        for entry, scores in zip(entries, found, strict=True):
            entry.scores = np.append(entry.scores[: folds.start], scores)

    def _run_final(self) -> None:
        """The leader selects; the next best are screened on its columns, and their best selects."""
        bench, waiting = self.bench, self._waiting()[: 1 + _N_CHALLENGERS]
        if not waiting or not self._has_time(bench.deadline):
            return
        leader, *challengers = waiting
        self._complete(leader)
        family = self._family(leader.params)
        columns = self._lenders[family]
        outdated = [
            entry
            for entry in challengers
            if self._family(entry.params) == family
            and not all(map(np.array_equal, columns, entry.columns))
        ]
        if len(challengers) > 1 and outdated and self._has_time(bench.deadline):
            for entry in outdated:
                entry.columns = columns
            self._score(outdated, range(bench.n_folds))
        if challengers and self._has_time(bench.deadline):
            self._complete(max(challengers, key=lambda entry: entry.score))

    def _complete(self, entry: Entry) -> None:
        own, bench = self.bench.select(entry.params), self.bench
        scores = own.scores
        if scores is None:
            (scores,) = bench.scores([(entry.params, own.columns)], range(bench.n_folds))
        entry.scores, entry.columns, entry.own = scores, own.columns, own
        everything = np.arange(bench.validator.training.n_columns)
        lent = [columns if len(columns) else everything for columns in own.columns]
        self._lenders[self._family(entry.params)] = lent

    def _waiting(self) -> list[Entry]:
        screened = [entry for entry in self.entries if entry.state == "screened"]
        return sorted(screened, key=lambda entry: -entry.score)

    def _family(self, params: Params) -> str:
        """Trials lend each other columns only if they set the selector alike."""
        return repr(self.bench.part(params, of_model=False))

    def _has_time(self, deadline: float) -> bool:
        is_late = time.monotonic() >= deadline
        self.timed_out |= is_late
        return not is_late
