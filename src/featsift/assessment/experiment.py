"""One table, its folds and its model, on which selectors are rerun and scored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from featsift.arrays import IntArray
from featsift.assessment.held_out import HeldOut
from featsift.assessment.inherited import shared_setting
from featsift.checkpoint import CheckpointPath, resuming
from featsift.checkpoint.facts import hidden
from featsift.data.dataset import Dataset
from featsift.data.numeric import NumericEncoder
from featsift.data.screening import find_flaws
from featsift.models.boosters import is_default
from featsift.models.learner import Learner
from featsift.models.mlknn import MLkNN
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold, is_fold_count, is_in_time_order, make_folds
from featsift.models.workers import Workers
from featsift.parameters import check_number
from featsift.selectors.base import seed_from, task_of_model
from featsift.selectors.picks import Pick, check_selector
from featsift.selectors.rerun import Rerun
from featsift.subsets.refit import FOLDS


@dataclass(frozen=True, eq=False)
class Request:
    """The arguments that `assess` and `compare` share."""

    X: Any
    y: Any
    estimator: Any
    cv: Any
    scoring: Any
    groups: Any
    sample_weight: Any
    n_repeats: int
    task: str
    random_state: int | np.random.RandomState | None


@dataclass(frozen=True, eq=False)
class Experiment:
    """`reruns` has one entry per selector."""

    held_out: HeldOut
    reruns: list[Rerun]

    def picks(self, position: int) -> Iterator[Pick]:
        """What this selector picks from the training rows of each fold."""
        rerun, folds = self.reruns[position], self.held_out.folds
        journal = self.held_out.journal.under(rerun.selector)
        return starmap(Pick, Workers().map(rerun, [train for train, _ in folds], journal))

    def all_columns(self, *picks: Sequence[Pick]) -> list[IntArray]:
        """Per fold, the baseline: every column but the identifiers that no selector picked there.

        In a table sorted by the target a row number predicts it, and would pass for a loss.
        """
        data = self.held_out.learner.data
        is_fair = np.ones(data.n_columns, dtype=bool)
        is_fair[[c for c, flaw in find_flaws(data).items() if flaw.kind == "identifier"]] = False
        by_fold = ([is_fair, *(pick.support for pick in own)] for own in zip(*picks, strict=True))
        return [np.flatnonzero(np.any(masks, axis=0)) for masks in by_fold]


@contextmanager
def experiment(
    call: str, selectors: Sequence[Any], request: Request, checkpoint: CheckpointPath
) -> Iterator[Experiment]:
    """Settle all that the request leaves open; the task once, so that every fold shares it."""
    for selector in selectors:
        check_selector(selector)
    check_number("n_repeats", request.n_repeats, 1, whole=True)
    model, scoring = (
        shared_setting(selectors, name) if value is None else value
        for name, value in [("estimator", request.estimator), ("scoring", request.scoring)]
    )
    task = request.task
    if task == "auto":
        task = shared_setting(selectors, "task") or task_of_model(model, request.y)
    data = Dataset.build(
        request.X, request.y, task=task, sample_weight=request.sample_weight, groups=request.groups
    )
    facts = {"estimator": model, "scoring": scoring, "random_state": request.random_state}
    if call == "assess":  # A comparison may gain or lose selectors and still reuse the others.
        facts["selector"] = _without_budget(selectors[0])
    with resuming(checkpoint, call, data, facts) as journal:
        seed = journal.settle("seed", seed_from(request.random_state))
        folds = _outer_folds(request, shared_setting(selectors, "cv"), data, seed)
        reruns = [Rerun(selector, data, seed, _time_gap(folds)) for selector in selectors]
        # A model taken from a selector that gets numbers has never seen the raw table.
        on_numbers = request.estimator is None and any(rerun.needs_numbers for rerun in reruns)
        held_out = _held_out(model, on_numbers, data, folds, scoring, seed)
        journal = journal.given(f"rows of {call}", lambda: {FOLDS: hidden(folds, seed)})
        yield Experiment(replace(held_out, journal=journal.under(on_numbers)), reruns)


def _without_budget(selector: Any) -> Any:
    budgets = [name for name in selector.get_params() if name.endswith("time_budget")]
    return clone(selector).set_params(**dict.fromkeys(budgets))


def _outer_folds(request: Request, own_cv: Any, data: Dataset, seed: int) -> list[Fold]:
    """Five folds by default, unless the selectors' `own_cv` shows that time matters."""
    cv, repeats = request.cv, range(request.n_repeats)
    if (
        cv is None
        and not is_fold_count(own_cv)
        and is_in_time_order(make_folds(own_cv, data, seed))
    ):
        cv = own_cv
    if len(repeats) > 1 and not is_fold_count(cv):
        raise ValueError("n_repeats reshuffles a number of folds; it cannot repeat a splitter.")
    folds = [fold for repeat in repeats for fold in make_folds(cv, data, seed + repeat)]
    if any(np.isin(test, train).any() for train, test in folds):
        raise ValueError("A fold of cv holds out rows that it also trains on.")
    return folds


def _time_gap(folds: list[Fold]) -> int | None:
    """How many rows the folds leave out before each cut; None unless they are in time order."""
    if not is_in_time_order(folds):
        return None
    return min(int(test.min() - train.max()) - 1 for train, test in folds)


def _held_out(
    model: Any, on_numbers: bool, data: Dataset, folds: list[Fold], scoring: Any, seed: int
) -> HeldOut:
    """`on_numbers` puts an encoder before a model that takes no text, dates or gaps."""
    name = "LightGBM" if is_default(model) else _name_of(model)
    if model is None and data.task == "multilabel":
        model, name, on_numbers = MLkNN(), "ML-kNN", True
    if on_numbers and name != "LightGBM" and (data.has_words or data.has_gaps):
        model = make_pipeline(NumericEncoder(), model)
    learner = Learner(model, data, seed)
    learner.check_task()
    metric = Scoring.resolve(scoring, learner, folds)
    workers = Workers(threads=True) if name == "ML-kNN" else Workers.for_fits(learner)
    return HeldOut(learner, metric.usable(folds), metric, workers=workers, model_name=name)


def _name_of(model: Any) -> str:
    return _name_of(model[-1]) if isinstance(model, Pipeline) else type(model).__name__
