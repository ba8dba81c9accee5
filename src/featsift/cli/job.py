"""From a file and the options to the table, the findings and the selectors of one run."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from featsift.assessment.column_audit import audit_columns
from featsift.assessment.suspects import Suspect, judge_suspects
from featsift.cli.methods import (
    OPTIONS,
    build_selector,
    read_settings,
    read_value,
    settable,
)
from featsift.cli.options import Reading, Roles, Screening, Search, given
from featsift.cli.wording import counted
from featsift.data.dataset import Dataset
from featsift.data.files import Study, read_study
from featsift.data.files.contents import find_columns
from featsift.models.learner import Learner
from featsift.models.named import MODELS, named_model, search_space
from featsift.models.scoring import Scoring
from featsift.models.time_split import TimeOrderedSplit
from featsift.parameters import check_choice, check_number, suggest


@dataclass(frozen=True, eq=False)
class Job:
    """`study` lacks the leaks that are left out. `findings` are the audit's, before that."""

    study: Study
    task: str
    keep: list[str]
    seed: int
    findings: list[dict[str, str]]
    suspects: list[Suspect]
    #: The attribute of `study` that `fit` gets as its groups.
    grouping: str | None
    data: Dataset

    @classmethod
    def of(cls, file: Path, roles: Roles, screening: Screening, reading: Reading) -> "Job":
        study = read_study(file, **given(roles), **given(reading))
        keep = find_columns(screening.keep or (), study.columns, "--keep")
        for name in set(screening.keep or ()) & study.left_out.keys():
            raise ValueError(
                f"--keep names {name!r}, but it is no candidate: {study.left_out[name]}."
            )
        keep = [name for name in keep if name not in study.left_out]
        data = Dataset.build(study.X, study.y, task=screening.task, groups=study.groups)
        rows = audit_columns(data)
        suspects = judge_suspects(data, rows, screening.leaks, keep, screening.seed)
        findings = [{"name": data.names[c], "finding": f, "reason": r} for c, f, r in rows]
        return cls(
            study, data.task, keep, screening.seed, findings, suspects, _grouping(study), data
        )

    def without_leaks(self) -> "Job":
        gone = {s.name: f"suspected leak: {s.reason}" for s in self.suspects if not s.excuse}
        if len(gone) == len(self.study.X.names):
            raise ValueError("Every column is a suspected leak; --leaks keep selects among them.")
        return Job(**vars(self) | {"study": self.study.without(gone)})

    @property
    def rows(self) -> dict[str, Any]:
        """What `fit` and `assess` take besides X and y."""
        groups = getattr(self.study, self.grouping) if self.grouping else None
        return {"groups": groups, "sample_weight": self.study.weights}

    def folds(self, count: int) -> Any:
        return count if self.study.times is None else TimeOrderedSplit(count)

    def scoring_with(self, search: Search) -> dict[str, Any]:
        """The model and metric, checked now and not after a long search."""
        check_choice("--model", search.model, MODELS)
        settings = read_settings(search.settings).items()
        own = {n.removeprefix("model__"): v for n, v in settings if n.startswith("model__")}
        model = named_model(search.model, self.task, own, is_sparse=self.data.is_sparse)
        Scoring.resolve(search.scoring, Learner(model, self.data, self.seed))
        return {"estimator": model, "scoring": search.scoring}

    def assessing(self, search: Search) -> dict[str, Any]:
        """The settings of `assess` and `compare`."""
        return self.scoring_with(search) | {
            "cv": self.folds(search.folds),
            "random_state": self.seed,
        }

    def selectors(self, methods: list[str], search: Search, n_runs: int, **more: Any) -> list[Any]:
        """Each method with the options that it takes. `n_runs` share the time budget."""
        settings = {n: v for n, v in read_settings(search.settings).items() if "model__" not in n}
        offered = self.scoring_with(search) | more | {"keep": self.keep or None}
        if search.size is not None:
            offered["n_features_to_select"] = read_value(search.size)
        if search.time_budget is not None:
            check_number("--time-budget", search.time_budget, 0, above=True)
            offered["time_budget"] = search.time_budget / n_runs
        offered = {name: value for name, value in offered.items() if value is not None}
        offered |= {"task": self.task, "random_state": self.seed}
        known = {method: settable(method, settings) for method in methods}
        _check_taken(known, offered, settings)
        selectors = []
        for method in methods:
            own = {name: value for name, value in settings.items() if name in known[method]}
            if method == "tuned":
                own["param_space"] = search_space(search.model, self.task, own.get("param_space"))
            selectors.append(self._in_time_order(build_selector(method, offered, own)))
        return selectors

    def _in_time_order(self, selector: Any) -> Any:
        """No split of any layer may look ahead. To a wrapper, None means the inner one's."""
        if self.study.times is None:
            return selector
        for name, cv in selector.get_params().items():
            if name.rpartition("__")[2] == "cv" and not isinstance(cv, TimeOrderedSplit):
                if cv is not None:
                    check_number(name, cv, 2, whole=True)
                selector.set_params(**{name: self.folds(cv or 5)})
        return selector

    def notes(self) -> list[str]:
        """What was done to the rows, for the terminal and the report."""
        study, notes = self.study, []
        if n_rows := study.n_rows_left_out:
            notes.append(f"Left out for having no target: {counted(n_rows, 'row')}.")
        if study.times is not None:
            notes.append("Rows are in time order, and every fold holds out later ones.")
        if study.groups is not None:
            notes.append(
                f"Each of the {study.groups.max() + 1:,} groups is held out whole."
                if self.grouping == "groups"
                else "The groups run through all of time, so folds part the times, not the groups."
            )
        return notes


def _grouping(study: Study) -> str | None:
    """Times serve as groups, which keeps equal ones on one side of each cut."""
    if study.times is None or study.groups is None:
        return "times" if study.times is not None else None if study.groups is None else "groups"
    *_, (train, test) = TimeOrderedSplit().split(study.groups, groups=study.groups)
    return "times" if np.isin(study.groups[test], study.groups[train]).any() else "groups"


def _check_taken(
    known: dict[str, set[str]], offered: dict[str, Any], settings: dict[str, Any]
) -> None:
    """Refuse what no method takes. The model and the metric also serve the assessment."""
    names, methods = set().union(*known.values()), " or ".join(known)
    for name in settings.keys() - names:
        raise ValueError(f"--set: {methods} has no parameter {name!r}.{suggest(name, names)}")
    if "n_features_to_select" in offered.keys() - names:
        raise ValueError(f"-k does not apply to {methods}, which decides the number itself.")
    if "time_budget" in offered.keys() - names:
        message = f"{OPTIONS['time_budget']} has no effect: {methods} has no search to cut short."
        warnings.warn(message, UserWarning, stacklevel=1)
