"""A selector and its model, tuned together."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from sklearn.pipeline import Pipeline

from featsift.data.dataset import Dataset
from featsift.data.recoding import TableEncoder
from featsift.data.table import new_table
from featsift.models.boosters import is_default
from featsift.models.workers import worker_count
from featsift.parameters import check_choice, check_number
from featsift.progress import progress_bar
from featsift.selectors.base import BaseSelector, SizedSelector
from featsift.selectors.boosted.base import TakesEvalSet
from featsift.selectors.budget import check_budget, deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.resumable import Resumable
from featsift.selectors.selection import Selection
from featsift.selectors.tuned.predicting import Predicts
from featsift.selectors.tuned.race import Entry, Race
from featsift.selectors.tuned.space import count_trials, import_optuna, propose, read_space, route
from featsift.selectors.tuned.trials import Bench
from featsift.subsets.validation import Validator

Search = Literal["grid", "random", "bayes"]

#: Given here, they replace the selector's own; these are the values that leave it alone.
_HANDED_ON = {"n_features_to_select": "auto", "keep": None, "feature_groups": None, "scoring": None}
_ADOPTED = ("support_", "selected_", "ranking_", "scores_", "_reasons", "_details")


@dataclass(kw_only=True, eq=False, repr=False)
class TunedSelector(Predicts, TakesEvalSet, Resumable, SizedSelector):
    """Search a model's parameters and the subset together, then predict with both.

    Parameters
    ----------
    selector : selector
        Any selector of featsift that has an `estimator`.
    param_space : dict
        Per name a list of values, a SciPy distribution or, for "bayes", one of Optuna's. A name is
        the model's if it has it, else the selector's; `estimator__` or `selector__` says which.
    search : {"random", "grid", "bayes"}, default="random"
        "bayes" is Optuna's TPE, and needs the extra `tune`.
    n_trials : int, default=30
        The settings to try; "grid" tries all.
    cv, scoring, n_features_to_select, keep, feature_groups, task
        By default the selector's own.
    time_budget, checkpoint, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    best_params_ : dict
        The parameters of the best trial, under the names of `param_space`.
    best_score_ : float
        Its validation score. It is optimistic, since it chose the trial.
    trials_ : data frame
        A row per trial: its parameters, `score`, `n_features` and `state`. A trial is "pruned",
        "screened" on the columns of another, or "complete" with a selection of its own.
    selector_ : selector
        The selector, fitted with the best parameters.
    estimator_ : estimator
        The model, fitted with them on the selected columns of all training rows.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import RecursiveElimination, TunedSelector
    >>> X, y = make_friedman1(400, 10, random_state=0)
    >>> space = {"n_estimators": [2, 60], "num_leaves": 6}
    >>> tuned = TunedSelector(RecursiveElimination(cv=3), space, search="grid").fit(X, y)
    >>> tuned.best_params_, tuned.get_support(indices=True).tolist()
    ({'n_estimators': 60, 'num_leaves': 6}, [0, 1, 2, 3, 4])
    >>> tuned.predict(X[:3]).shape
    (3,)
    """

    selector: Any = field(kw_only=False)
    param_space: Any = field(kw_only=False)
    search: Search = "random"
    n_trials: int = 30
    cv: Any = None
    scoring: Any = None
    time_budget: float | None = None

    _keeps_copies: ClassVar[bool] = True  # That is for the selector to decide.

    def _check_parameters(self) -> None:
        if not isinstance(self.selector, BaseSelector) or not hasattr(self.selector, "estimator"):
            raise TypeError(
                f"selector must be one of featsift's with a model, not {self.selector!r}."
            )
        check_choice("search", self.search, get_args(Search))
        check_number("n_trials", self.n_trials, 1, whole=True)
        check_budget(self.time_budget)
        if self.search == "bayes":
            import_optuna()

    def _task_for(self, y: Any) -> str:
        return self.selector._task_for(y) if self.task == "auto" else self.task

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        deadline = deadline_of(self.time_budget)
        selector, space = self._template(data, seed), read_space(self.param_space, self.search)
        routes = {name: route(name, selector) for name in space}
        cv, model = selector.cv if self.cv is None else self.cv, selector.estimator
        validator = Validator.build(model, data, self._eval_set, cv, selector.scoring, seed)
        validator = validator.resuming(self._journal)
        bench = Bench(selector, routes, validator, cv, self._eval_set, deadline)
        race, interrupted = Race(bench), False
        total = count_trials(space, self.search, self.n_trials)
        # Longer waves keep the workers busier, but the clock is only read between them.
        width = worker_count() * (1 if self.time_budget or worker_count() == 1 else 4)
        try:
            with progress_bar("TunedSelector", total, self.verbose) as race.report:
                race.run(propose(space, self.search, self.n_trials, seed, width))
        except KeyboardInterrupt:
            if not race.entries:
                raise
            interrupted = True
        # The selector's answer replaces what `fit` would make of this empty one.
        units, attributes = np.arange(candidates.n_units), _results(race, data)
        return Selection(units, 0, np.zeros(data.n_columns), units, {}, attributes, interrupted)

    def _template(self, data: Dataset, seed: int) -> Any:
        settings = {**self.selector.get_params(deep=False), "task": data.task, "verbose": False}
        for name, unset in _HANDED_ON.items():
            value = getattr(self, name)
            if value is not unset and not (isinstance(value, str) and value == unset):
                if name not in settings:
                    raise ValueError(f"{type(self.selector).__name__} takes no {name}.")
                settings[name] = value
        if settings["random_state"] is None:
            settings["random_state"] = seed
        return type(self.selector)(**settings)


def _results(race: Race, data: Dataset) -> dict[str, Any]:
    winner, bench = race.winner, race.bench
    selector = winner.selection.selector
    columns = np.flatnonzero(selector.support_)
    model = bench.fit_model(winner.params, columns)
    if is_default(bench.selector.estimator) and len(columns):  # The default model takes numbers.
        encoder = TableEncoder().fit(data.table.take(columns=columns))
        model = Pipeline([("encoder", encoder), ("model", model)])
    return {
        **{name: getattr(selector, name) for name in _ADOPTED},
        "best_params_": winner.params,
        "best_score_": winner.score,
        "scoring_": bench.validator.scoring.name,
        "trials_": _trials_table(race.entries, data.table.library),
        "selector_": selector,
        "estimator_": model,
        "timed_out_": race.timed_out,
    }


def _trials_table(entries: list[Entry], library: str) -> Any:
    columns: dict[str, Any] = {"trial": np.arange(len(entries))}
    for name in entries[0].params:
        values = [entry.params[name] for entry in entries]
        is_plain = set(map(type, values)) <= {int, float, bool}
        columns[name] = np.array(values) if is_plain else [str(value) for value in values]
    columns["score"] = [entry.score for entry in entries]
    columns["n_features"] = [float(np.mean([len(part) for part in e.columns])) for e in entries]
    columns["state"] = [entry.state for entry in entries]
    return new_table(columns, library)
