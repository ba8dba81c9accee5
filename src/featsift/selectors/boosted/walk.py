"""The steps of a recursive search: each fits one model per fold and may rank its columns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.measures.scores import settled
from featsift.selectors.candidates import Candidates
from featsift.subsets.evaluator import OutOfTime
from featsift.subsets.refit import Trial
from featsift.subsets.validation import Validator


@dataclass(frozen=True, eq=False)
class Step:
    """Subsets of one size and their scores.

    `units` has a row per fold: the required units, then the most important first. `shares` holds
    each one's share of the importance.
    """

    units: IntArray
    shares: FloatArray
    scores: FloatArray

    @property
    def size(self) -> int:
        return self.units.shape[1]

    def mean_share(self, n_units: int) -> FloatArray:
        """Per unit, the mean over the folds, with 0 from a fold that lacks it."""
        return np.bincount(self.units.ravel(), self.shares.ravel(), n_units) / len(self.units)

    def votes(self, n_units: int) -> FloatArray:
        """Per unit, the share of folds that hold it."""
        return np.bincount(self.units.ravel(), minlength=n_units) / len(self.units)


@dataclass(eq=False)
class Walk:
    """Takes steps and keeps them. The first fits every unit and ignores the deadline."""

    validator: Validator
    candidates: Candidates
    is_late: Callable[[], bool]
    report: Callable[[float], None] = lambda n_steps: None
    steps: list[Step] = field(default_factory=list)
    n_fits: int = 0

    @cached_property
    def blind_error(self) -> float | None:
        """How far a model with no columns is from a perfect score; None for an unknown score."""
        validator, scoring = self.validator, self.validator.scoring
        if scoring.metric is None or scoring.best_possible is None:
            return None
        blind = replace(validator, learner=validator.learner.blind(scoring.name), ranking=None)
        trials = [Trial(fold, np.arange(1)) for fold in range(len(validator.folds))]
        scores = blind.remember("blind", lambda: [blind.score(blind.fit(t), t) for t in trials])
        return scoring.best_possible - float(np.mean(scores))

    def start(self) -> Step:
        """Fit and rank all units."""
        return self.fit_shared(np.arange(self.candidates.n_units), rank=True)

    def fit_leaders(self, parent: Step, size: int, *, rank: bool) -> Step:
        """In each fold, fit the units that lead that fold's own ranking in `parent`."""
        return self._take(parent.units[:, :size], parent.shares[:, :size], rank)

    def fit_shared(self, units: IntArray, *, rank: bool) -> Step:
        """Fit the same units in every fold."""
        per_fold = np.tile(units, (len(self.validator.folds), 1))
        return self._take(per_fold, np.zeros(per_fold.shape), rank)

    def shares_on(self, fold: int, units: IntArray) -> FloatArray:
        """Per unit of the table, its share of importance in one model of these, left unscored."""
        trial, validator = Trial(fold, self.candidates.columns_of(units)), self.validator
        importances = validator.remember(
            trial,
            lambda: validator.importances(validator.fit(trial), trial, self.candidates.unit_of),
        )
        self.n_fits += 1
        return self._shares(trial, importances)

    def pooled_order(self, step: Step) -> IntArray:
        """The units that any fold of a step holds: the required ones, then by mean share."""
        n_units, required = self.candidates.n_units, self.candidates.required
        votes = step.votes(n_units)
        places = np.bincount(step.units.ravel(), np.indices(step.units.shape)[1].ravel(), n_units)
        order = np.lexsort((places, -votes, -step.mean_share(n_units), ~required))
        return order[votes[order] > 0]

    def mask(self, units: IntArray) -> BoolArray:
        return np.isin(np.arange(self.candidates.n_units), units)

    def _take(self, units: IntArray, shares: FloatArray, rank: bool) -> Step:
        if self.steps and self.is_late():
            raise OutOfTime
        candidates = self.candidates
        trials = [Trial(fold, candidates.columns_of(held)) for fold, held in enumerate(units)]
        findings = list(self.validator.measure(trials, candidates.unit_of if rank else None))
        self.n_fits += len(findings)
        if len(findings) < len(trials):
            raise OutOfTime
        units, shares = units.copy(), shares.copy()
        for held, of_held, trial, finding in zip(units, shares, trials, findings, strict=True):
            if finding.importances is not None:
                fresh = self._shares(trial, finding.importances)[held]
                # Units that tie, such as unused ones, stay in the order of the step before.
                order = np.lexsort((-fresh, ~candidates.required[held]))
                held[:], of_held[:] = held[order], fresh[order]
        self.steps.append(Step(units, shares, np.concatenate([f.scores for f in findings])))
        self.report(len(self.steps))
        return self.steps[-1]

    def _shares(self, trial: Trial, importances: FloatArray) -> FloatArray:
        unit_of = self.candidates.unit_of[trial.columns]
        totals = np.bincount(unit_of, importances, self.candidates.n_units)
        return settled(totals / (np.abs(totals).sum() or 1))
