"""Boruta: every column that a model relies on more than on shuffled ones."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from featsift.arrays import BoolArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.screening import find_flaws
from featsift.models.splits import is_in_time_order
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.boosted.base import RanksByImportance
from featsift.selectors.boosted.near_copies import NearCopies
from featsift.selectors.boosted.rounds import endless_folds, play
from featsift.selectors.boosted.shadows import Shadows
from featsift.selectors.boosted.tally import (
    CONFIRMED,
    REJECTED,
    TENTATIVE,
    VERDICTS,
    Tally,
)
from featsift.selectors.budget import check_budget, deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.resumable import Resumable
from featsift.selectors.selection import Selection
from featsift.subsets.validation import Validator


@dataclass(kw_only=True, eq=False, repr=False)
class Boruta(RanksByImportance, Resumable):
    """Keep every column that beats shuffled columns, round after round.

    The answer is all that is relevant, copies included, and may be nothing.

    Parameters
    ----------
    estimator : estimator, optional
        The model; LightGBM by default. Early stopping is asked for in its own settings.
    percentile : float, default=100
        A hit is an importance above this percentile of the shadows'.
    alpha : float, default=0.05
        The level of the tests that confirm and reject.
    max_iter : int, default=100
        The most rounds. Confirming takes about log2(columns / alpha) or more.
    patience : int or None, default=10
        Stop after this many rounds without a verdict, unless a column is on course to be confirmed.
    importance, importance_rows
        As in `RecursiveElimination`; held-out rows are those of the round's fold, or `eval_set`.
    cv : int, splitter or iterable of splits, default=3
        Each round trains on one fold, so that a column's luck in this sample does not repeat.
    scoring : str, callable or None, default=None
        The score whose loss permutation measures.
    time_budget, checkpoint, keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector. A group has the best verdict of its columns.

    Attributes
    ----------
    confirmed_, tentative_, rejected_ : arrays of bool
        The verdicts. `support_` is the confirmed columns and those of `keep`.
    scores_ : array
        The share of its rounds in which each column had a hit.
    importance_history_ : array of shape (n_iter_, n_columns)
        Each column's share of the importance in each round; NaN where it took no part.
    shadow_history_ : array of shape (n_iter_,)
        The share that a hit had to exceed in each round.
    n_iter_ : int
        The rounds played.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import Boruta
    >>> X, y = make_friedman1(500, 20, random_state=0)
    >>> Boruta().fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    estimator: Any = field(default=None, kw_only=False)
    percentile: float = 100
    alpha: float = 0.05
    max_iter: int = 100
    patience: int | None = 10
    cv: Any = 3
    scoring: Any = None
    time_budget: float | None = None

    _keeps_copies: ClassVar[bool] = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("percentile", self.percentile, 0, 100, above=True)
        check_number("alpha", self.alpha, 0, 0.5, above=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        if self.patience is not None:
            check_number("patience", self.patience, 1, whole=True)
        check_budget(self.time_budget)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        deadline = deadline_of(self.time_budget)
        validator = Validator.build(
            self.estimator, data, self._eval_set, self.cv, self.scoring, seed
        ).resuming(self._journal)
        columns, place_of = _without_copies(data, candidates)
        is_kept = np.isin(
            np.arange(len(columns)), place_of[candidates.support(candidates.required)]
        )
        tally, timed_out, interrupted = Tally.empty(len(columns)), False, False
        try:
            validator = replace(validator, ranking=self._ranking(validator, columns))
            with progress_bar("Boruta", self.max_iter, self.verbose) as advance:
                for tally in self._rounds(validator, columns, is_kept):
                    advance(tally.rounds.max())
                    if timed_out := time.monotonic() >= deadline and TENTATIVE in tally.verdicts:
                        break
        except KeyboardInterrupt:
            interrupted = True
        kind = None if validator.ranking is None else validator.ranking.kind
        attributes = {"importance_": kind, "timed_out_": timed_out}
        return _conclude(tally, place_of, candidates, attributes, interrupted)

    def _rounds(
        self, validator: Validator, columns: IntArray, is_kept: BoolArray
    ) -> Iterator[Tally]:
        """The tally after each round. Rejected columns leave the model, unless they are kept."""
        # A shuffle that lasts for all folds would move later rows into earlier ones.
        may_thin = not is_in_time_order(validator.splits)
        rng = np.random.default_rng(validator.learner.seed)
        shadows, tally = Shadows(columns, self.percentile, may_thin, rng), Tally.empty(len(columns))
        last_news, folds = 0, endless_folds(validator, self.cv)
        near_copies = NearCopies(validator.training, columns)
        for number in range(1, self.max_iter + 1):
            players, before = np.flatnonzero((tally.verdicts != REJECTED) | is_kept), tally.verdicts
            shares, of_shadows = play(validator, next(folds), columns[players], shadows)
            bar = shadows.bar(of_shadows)
            tally = tally.counted(players, near_copies.credited(players, shares, bar), bar)
            tally = tally.judged(self.alpha, shadows.thin(of_shadows))
            yield tally
            if (tally.verdicts != before).any():
                last_news = number
            is_stale = self.patience is not None and number - last_news >= self.patience
            if TENTATIVE not in tally.verdicts or (
                is_stale and not tally.is_promising(self.alpha, self.max_iter)
            ):
                return


def _without_copies(data: Dataset, candidates: Candidates) -> tuple[IntArray, IntArray]:
    """The columns to test, and for each column of the table its place among them.

    Copies would split their importance, so one is tested for all.
    """
    original = np.arange(data.n_columns)
    for column, flaw in find_flaws(data).items():
        if flaw.original is not None and candidates.unit_of[flaw.original] >= 0:
            original[column] = flaw.original
    columns = np.unique(original[candidates.columns])
    return columns, np.where(candidates.unit_of >= 0, np.searchsorted(columns, original), 0)


def _conclude(
    tally: Tally,
    place_of: IntArray,
    candidates: Candidates,
    attributes: dict[str, Any],
    interrupted: bool,
) -> Selection:
    is_open = candidates.unit_of >= 0
    hits, rounds = tally.hits[place_of] * is_open, tally.rounds[place_of] * is_open
    rates, share = np.array([hits, tally.totals[place_of] * is_open]) / np.maximum(rounds, 1)
    verdicts = candidates.pool(tally.verdicts[place_of].astype(float)).astype(np.intp)
    unit_rates = candidates.pool(rates)
    order = np.lexsort((-candidates.pool(share), -unit_rates, -verdicts, ~candidates.required))
    reasons = [
        f"{VERDICTS[verdict]}: beat the shadows in {rate:.0%} of its rounds"
        for verdict, rate in zip(verdicts, unit_rates, strict=True)
    ]
    of_column = candidates.spread(verdicts, REJECTED)
    details = {"verdict": VERDICTS[of_column], "hits": hits, "rounds": rounds, "importance": share}
    attributes |= {f"{name}_": of_column == code for code, name in enumerate(VERDICTS)}
    attributes["n_iter_"] = int(tally.rounds.max())
    by_round = tally.shares_by_round()[:, place_of]
    attributes["importance_history_"] = np.where(is_open, by_round, np.nan)
    attributes["shadow_history_"] = np.array([bar for _, _, bar in tally.log])
    n_chosen = int(((verdicts == CONFIRMED) | candidates.required).sum())
    return Selection(order, n_chosen, rates, reasons, details, attributes, interrupted)
