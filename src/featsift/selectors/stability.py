"""Keep the columns that a selector picks again and again."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from featsift.arrays import ALL, FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.models.splits import make_folds
from featsift.models.workers import Workers
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.base import BaseSelector
from featsift.selectors.budget import check_budget, deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.picks import check_selector, stability
from featsift.selectors.rerun import Rerun
from featsift.selectors.resumable import Resumable
from featsift.selectors.selection import Selection


@dataclass(kw_only=True, eq=False, repr=False)
class StabilitySelector(Resumable):
    """Run a selector on many halves of the rows, and keep what it picks in most of them.

    This is stability selection (Meinshausen and Buhlmann, 2010) on complementary halves (Shah and
    Samworth, 2013). If the runs pick q of d columns, and favour no noise column over another, at
    most q^2 / ((2 threshold - 1) d) noise columns are kept on average.

    Parameters
    ----------
    selector : selector
        One of featsift's or scikit-learn's, or a pipeline that ends in one.
    threshold : float, default=0.7
        The share of runs that must pick a column; above 0.5.
    max_false_picks : float, optional
        Holds the bound to this, by counting only as many of each run's first picks as it allows.
    n_resamples : int, default=50
        The number of runs, two to each random split of the rows, or of `groups`.
    time_budget : float, optional
        Seconds after which no more runs start.
    keep, feature_groups, task, random_state, n_jobs, verbose, checkpoint
        As in every selector.

    Attributes
    ----------
    frequencies_ : array of shape (n_columns,)
        The share of runs that picked each column; the same as `scores_`.
    false_pick_bound_ : float
        The bound on the expected number of noise columns, or groups, among those kept.
    stability_ : float or None
        Nogueira's measure of the agreement of the runs.
    n_resamples_ : int
        The runs that finished.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import StabilitySelector, UnivariateSelector
    >>> X = np.random.default_rng(0).normal(size=(200, 500))
    >>> stable = StabilitySelector(UnivariateSelector()).fit(X, X[:, 3] + X[:, 7])
    >>> stable.get_support(indices=True).tolist(), round(stable.false_pick_bound_, 2)
    ([3, 7], 0.5)
    """

    selector: Any = field(kw_only=False)
    threshold: float = 0.7
    max_false_picks: float | None = None
    n_resamples: int = 50
    time_budget: float | None = None

    @property
    def _keeps_copies(self) -> bool:  # type: ignore[override]
        return getattr(self.selector, "_keeps_copies", False)

    def _check_parameters(self) -> None:
        check_selector(self.selector)
        check_number("threshold", self.threshold, 0.5, 1, above=True)
        check_number("n_resamples", self.n_resamples, 2, whole=True)
        check_budget(self.time_budget)
        if self.max_false_picks is not None:
            check_number("max_false_picks", self.max_false_picks, 0, above=True)

    def _task_for(self, y: Any) -> str:
        is_inherited = self.task == "auto" and isinstance(self.selector, BaseSelector)
        return self.selector._task_for(y) if is_inherited else self.task

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        is_free, margin = ~candidates.required, 2 * self.threshold - 1
        n_free = max(1, int(is_free.sum()))
        n_counted = self._n_counted(n_free)
        places, stop = self._runs(data, candidates, seed)
        free_places = places[:, is_free].argsort(axis=1).argsort(axis=1)
        is_picked = np.ones(places.shape, dtype=bool)
        is_picked[:, is_free] = (places[:, is_free] < 0) & (free_places < n_counted)
        shares = is_picked.mean(axis=0)
        is_kept = shares >= self.threshold - 1e-12
        n_picked = is_picked[:, is_free].sum(axis=1).mean()
        reasons = [
            f"picked in {share:.0%} of {len(places)} runs; {self.threshold:.0%} are needed"
            for share in shares
        ]
        attributes = {
            "frequencies_": candidates.spread(shares),
            "false_pick_bound_": round(float(min(n_picked**2 / (margin * n_free), n_free)), 12),
            "stability_": stability(is_picked[:, is_free]),
            "n_resamples_": len(places),
            "timed_out_": stop == "time",
        }
        order = np.lexsort((places.mean(axis=0), -shares, is_free))
        scores = attributes["frequencies_"]
        return Selection(order, int(is_kept.sum()), scores, reasons, {}, attributes, stop == "user")

    def _n_counted(self, n_free: int) -> float:
        if self.max_false_picks is None:
            return math.inf
        per_false_pick = (2 * self.threshold - 1) * n_free
        if not (count := math.floor(math.sqrt(self.max_false_picks * per_false_pick) + 1e-9)):
            raise ValueError(
                f"max_false_picks={self.max_false_picks} allows no pick at all among {n_free} "
                f"columns: at this threshold it must be {1 / per_false_pick:.3g} or more."
            )
        return count

    def _runs(self, data: Dataset, candidates: Candidates, seed: int) -> tuple[FloatArray, str]:
        """A row of places per run, and what stopped the runs early, if anything."""
        selector, is_ours = self.selector, isinstance(self.selector, BaseSelector)
        if is_ours:
            given = {name: getattr(self, name) for name in ("keep", "feature_groups")}
            selector = clone(selector).set_params(
                **{k: v for k, v in given.items() if v is not None}
            )
        # Ours set flawed columns aside by themselves, and may name columns by position.
        columns = np.arange(data.n_columns) if is_ours else candidates.columns
        run = partial(_places, Rerun(selector, data, seed), candidates, columns)
        halves, found = _halves(data, self.n_resamples, seed), list[FloatArray]()
        deadline, workers = deadline_of(self.time_budget), Workers()
        try:
            with progress_bar("StabilitySelector", len(halves), self.verbose) as report:
                # The first pair ignores the deadline, so that there is always an answer.
                for batch in (halves[:2], halves[2:]):
                    for places in workers.map(run, batch, self._journal):
                        found.append(places)
                        report(len(found))
                    workers.deadline = deadline
        except KeyboardInterrupt:
            if not found:
                raise
            return np.array(found), "user"
        return np.array(found), "time" if len(found) < len(halves) else ""


def _halves(data: Dataset, count: int, seed: int) -> list[IntArray]:
    """Stratified or by whole groups, in row order; a half whose target never varies is left out."""
    seeds = np.random.default_rng(seed).integers(2**31, size=-(-count // 2)).tolist()
    halves = [rows for each in seeds for _, rows in make_folds(2, data, each)][:count]
    weights = np.ones(data.n_rows) if data.weights is None else data.weights
    halves = [rows for rows in halves if _varies(data.target.values[rows[weights[rows] > 0]])]
    if not halves:
        raise ValueError(f"{data.n_rows} rows are too few to select on halves of them.")
    return halves


def _varies(values: Any) -> bool:
    return bool((values != values[:1]).any())


def _places(rerun: Rerun, candidates: Candidates, columns: IntArray, rows: IntArray) -> FloatArray:
    """Per unit, its place in the run's ranking, from 0 to 1; less 1 if the run picked it."""
    pick = rerun(rows, ALL if len(columns) == len(candidates.unit_of) else columns)
    order = pick.order
    if order is None:  # Any fixed order would favour some columns when the picks are cut short.
        order = np.random.default_rng(rows).permutation(len(columns))
    places = np.ones(len(candidates.unit_of), dtype=np.float32)
    places[columns] = np.argsort(order) / len(columns) - pick.support
    return candidates.pool(places, np.minimum)
