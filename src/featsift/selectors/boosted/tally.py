"""Boruta's count of hits, and the tests that turn it into verdicts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import binom, false_discovery_control

from featsift.arrays import Array, BoolArray, FloatArray, IntArray

REJECTED, TENTATIVE, CONFIRMED = 0, 1, 2
VERDICTS = np.array(["rejected", "tentative", "confirmed"])
#: However few columns a thinning leaves, they are the luckiest of many.
_MIN_TESTS = 32


@dataclass(frozen=True, eq=False)
class Tally:
    """Per column under test: rounds played, hits, summed share of importance, and the verdict.

    A round makes a new tally, so that Ctrl-C never finds one half counted.
    """

    rounds: IntArray
    hits: IntArray
    totals: FloatArray
    verdicts: IntArray
    n_tests: int
    #: Each round's players, their shares, and the bar that the shadows set.
    log: tuple[tuple[IntArray, FloatArray, float], ...] = ()

    @classmethod
    def empty(cls, n_columns: int) -> "Tally":
        zeros = np.zeros(n_columns, dtype=np.intp)
        return cls(zeros, zeros, np.zeros(n_columns), zeros + TENTATIVE, n_columns)

    def counted(self, players: IntArray, shares: FloatArray, bar: float) -> "Tally":
        """With one more round, in which these columns earned these shares."""
        rounds, hits, totals = self.rounds.copy(), self.hits.copy(), self.totals.copy()
        rounds[players] += 1
        hits[players] += shares > bar
        totals[players] += shares
        log = (*self.log, (players, shares, bar))
        return replace(self, rounds=rounds, hits=hits, totals=totals, log=log)

    def shares_by_round(self) -> Array:
        """A row per round and an entry per column; NaN once the column has left."""
        table = np.full((len(self.log), len(self.rounds)), np.nan, np.float32)
        for row, (players, shares, _) in zip(table, self.log, strict=True):
            row[players] = shares
        return table

    def judged(self, alpha: float, cutoff: float) -> "Tally":
        """With the verdicts of binomial tests against a hit in every second round.

        Confirming is corrected by Bonferroni for `n_tests` columns, rejecting by Benjamini and
        Hochberg for the undecided. A column with no hit and a total up to `cutoff` is thinned out
        with the shadows: it is rejected untested.
        """
        verdicts, undecided = self.verdicts.copy(), np.flatnonzero(self.verdicts == TENTATIVE)
        hits, rounds = self.hits[undecided], self.rounds[undecided]
        is_poor = false_discovery_control(binom.cdf(hits, rounds, 0.5)) <= alpha
        is_weak = (hits == 0) & (self.totals[undecided] <= cutoff)
        verdicts[undecided[is_poor | is_weak]] = REJECTED
        verdicts[undecided[self._confirm(hits, rounds, alpha)]] = CONFIRMED
        n_left = max(_MIN_TESTS, int(np.count_nonzero(verdicts != REJECTED)))
        n_tests = self.n_tests if cutoff == -np.inf else min(self.n_tests, n_left)
        return replace(self, verdicts=verdicts, n_tests=n_tests)

    def is_promising(self, alpha: float, max_rounds: int) -> bool:
        """Whether an undecided column, at its rate of hits, would be confirmed in time."""
        rates = (self.hits / self.rounds)[self.verdicts == TENTATIVE]
        return bool(self._confirm(np.floor(rates * max_rounds), max_rounds, alpha).any())

    def _confirm(self, hits: Array, rounds: IntArray | int, alpha: float) -> BoolArray:
        return binom.sf(hits - 1, rounds, 0.5) <= alpha / self.n_tests
