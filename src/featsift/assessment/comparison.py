"""Several selectors on shared folds of one or several data sets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from typing import Any

import numpy as np

from featsift.assessment.experiment import Experiment, Request, experiment
from featsift.assessment.league import Entry, Round, fold_table, league_table
from featsift.checkpoint import CheckpointPath
from featsift.data.table import new_table
from featsift.parallel import using_cores
from featsift.parameters import check_choice
from featsift.progress import progress_bar
from featsift.selectors.picks import Pick

ALL_COLUMNS = "all columns"


def compare(
    selectors: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any = None,
    *,
    estimator: Any = None,
    cv: Any = None,
    scoring: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    n_repeats: int = 1,
    reference: str | None = None,
    per_fold: bool = False,
    task: str = "auto",
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    checkpoint: CheckpointPath = None,
) -> Any:
    """Rerun each selector inside the same folds, and rank them beside "all columns".

    Parameters
    ----------
    selectors : dict or list
        Selectors by name; those of a list are named after their classes.
    X, y
        One table and its target. For several, X is a dict by name, of pairs `(X, y)` or of dicts
        with "X", "y" and any arguments that differ for that set, such as "groups" or "scoring".
    reference : str, optional
        The name that the others are tested against; by default the best ranked.
    per_fold : bool, default=False
        Return the measurements instead: a row per data set, selector and fold.
    estimator, cv, scoring, groups, sample_weight, n_repeats, task, random_state, n_jobs, verbose,
    checkpoint
        As in `assess`. One model scores all selectors: theirs if they agree, else the default.

    Returns
    -------
    data frame
        A row per selector, the best first, with the columns that docs/assessment.md lists.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import MRMR, compare
    >>> X, y = make_friedman1(200, 10, random_state=0)
    >>> sizes = {"one": MRMR(n_features_to_select=1), "four": MRMR(n_features_to_select=4)}
    >>> compare(sizes, X, y, cv=3)["selector"][-1]
    'one'
    """
    named = _named(selectors)
    names = [*named, ALL_COLUMNS]
    check_choice("reference", reference, [None, *names])
    request = Request(
        X, y, estimator, cv, scoring, groups, sample_weight, n_repeats, task, random_state
    )
    requests, rounds = _requests(request), list[Round]()
    bar = progress_bar("compare", len(requests) * len(named), verbose)
    with using_cores(n_jobs), bar as report, ExitStack() as stack:
        # All are opened first, so that a fault in the last data set costs no waiting.
        runs = {}
        for name, each in requests.items():
            with _naming(name if isinstance(X, Mapping) else None):
                opening = experiment("compare", [*named.values()], each, checkpoint)
                runs[name] = stack.enter_context(opening)
        for name, run in runs.items():
            picks = []
            for position in range(len(named)):
                picks.append(list(run.picks(position)))
                report(len(rounds) * len(named) + len(picks))
            rounds.append(_score(name, run, picks))
    if per_fold:
        columns = fold_table(names, rounds)
    else:
        columns = league_table(names, rounds, names.index(reference) if reference else None)
    return new_table(columns, rounds[0].held_out.learner.data.table.library)


@contextmanager
def _naming(data_set: str | None) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if data_set is None:
            raise
        raise ValueError(f"In the data set {data_set!r}: {error}") from error


def _named(selectors: Any) -> dict[str, Any]:
    if isinstance(selectors, Mapping):
        named = {str(name): selector for name, selector in selectors.items()}
    elif isinstance(selectors, list | tuple):
        kinds = [type(selector).__name__ for selector in selectors]
        counts = Counter(kinds)
        named = {
            kind + f" {kinds[: place + 1].count(kind)}" * (counts[kind] > 1): selector
            for place, (kind, selector) in enumerate(zip(kinds, selectors, strict=True))
        }
    else:
        raise TypeError(f"selectors must be a dict or a list of selectors, not {selectors!r}.")
    if not named or ALL_COLUMNS in named:
        raise ValueError(f"selectors must hold at least one, and none named {ALL_COLUMNS!r}.")
    return named


def _requests(request: Request) -> dict[str, Request]:
    if not isinstance(request.X, Mapping):
        return {"data": request}
    given = [
        name for name in ("y", "groups", "sample_weight") if getattr(request, name) is not None
    ]
    if given or not request.X:
        raise ValueError(
            "As a dict, X holds one or more data sets, each with its own y, groups and "
            "sample_weight: {'name': (X, y)} or {'name': {'X': X, 'y': y, 'groups': groups}}."
        )
    requests = {}
    for name, parts in request.X.items():
        if isinstance(parts, tuple | list) and len(parts) == 2:
            parts = {"X": parts[0], "y": parts[1]}
        if not isinstance(parts, Mapping) or not {"X", "y"} <= parts.keys():
            raise ValueError(f"The data set {name!r} must be (X, y), or a dict with 'X' and 'y'.")
        for key in parts:
            check_choice(f"A key of the data set {name!r}", key, [f.name for f in fields(Request)])
        requests[str(name)] = replace(request, **parts)
    return requests


def _score(name: str, run: Experiment, picks: list[list[Pick]]) -> Round:
    held_out = run.held_out
    everything = Pick(np.ones(held_out.learner.data.n_columns, dtype=bool), None, 0.0)
    subsets = [[np.flatnonzero(pick.support) for pick in each] for each in picks]
    found = held_out.measure([*subsets, run.all_columns(*picks)])
    picks = [*picks, [everything] * len(held_out.folds)]
    return Round(name, held_out, list(map(Entry, picks, found)))
