"""The options as the selectors, the model and the folds for one table."""

import warnings
from typing import Any

from featsift.cli.job import Job
from featsift.cli.methods import build_selector, read_settings, read_value, settable
from featsift.cli.options import Search
from featsift.models.batch_metrics import METRICS
from featsift.models.learner import Learner
from featsift.models.named import MODELS, named_model, search_space
from featsift.models.scoring import Scoring
from featsift.parameters import check_choice, check_number, suggest

_OF_MODEL = "model__"


def assessing(job: Job, search: Search) -> dict[str, Any]:
    """The settings of `assess` and `compare`."""
    return _judge(job, search) | {"cv": job.folds(search.folds), "random_state": job.seed}


def build_selectors(
    job: Job, methods: list[str], search: Search, n_runs: int, **more: Any
) -> list[Any]:
    """Each method with the options that it takes. `n_runs` share the time budget."""
    settings = read_settings(search.settings)
    settings = {name: value for name, value in settings.items() if not name.startswith(_OF_MODEL)}
    offered = _judge(job, search) | more | {"keep": job.keep or None}
    if search.size is not None:
        offered["n_features_to_select"] = read_value(search.size)
    if search.time_budget is not None:
        check_number("--time-budget", search.time_budget, 0, above=True)
        offered["time_budget"] = search.time_budget / n_runs
    offered = {name: value for name, value in offered.items() if value is not None}
    offered |= {"task": job.task, "random_state": job.seed}
    known = {method: settable(method, settings) for method in methods}
    _check_taken(known, offered, settings)
    selectors = []
    for method in methods:
        own = {name: value for name, value in settings.items() if name in known[method]}
        if method == "tuned":
            own["param_space"] = search_space(search.model, job.task, own.get("param_space"))
        selectors.append(_in_time_order(job, build_selector(method, offered, own)))
    return selectors


def _judge(job: Job, search: Search) -> dict[str, Any]:
    """The model and the metric, checked now and not after a long search."""
    check_choice("--model", search.model, MODELS)
    settings = read_settings(search.settings).items()
    own = {n.removeprefix(_OF_MODEL): v for n, v in settings if n.startswith(_OF_MODEL)}
    model = named_model(search.model, job.task, own, is_sparse=job.is_sparse)
    learner = Learner(model, job.outline, job.seed)
    _check_suits(Scoring.resolve(search.scoring, learner), learner)
    return {"estimator": model, "scoring": search.scoring}


def _check_suits(scoring: Scoring, learner: Learner) -> None:
    """A scikit-learn scorer shows only in use which targets it takes."""
    if scoring.scorer is None:
        return
    task, X, y = scoring.data.task, scoring.data.values, scoring.data.target.original
    blind = learner.blind().estimator
    try:
        with warnings.catch_warnings(action="ignore"):
            scoring.scorer(blind.fit(X, y), X, y)
    except (ValueError, AttributeError) as error:
        usual = ", ".join(name for name, kind in METRICS[task].items() if not kind.is_binary)
        raise ValueError(
            f"--scoring {scoring.name} does not suit this target ({str(error).rstrip('.')}). "
            f"Among those that do: {usual}."
        ) from None


def _in_time_order(job: Job, selector: Any) -> Any:
    """No split of any layer may look ahead. To a wrapper, None means the inner one's."""
    for name, cv in selector.get_params().items() if job.study.times is not None else ():
        is_inherited = cv is None and name == "cv" and hasattr(selector, "selector")
        if name.rpartition("__")[2] == "cv" and not is_inherited:
            check_number(name, 5 if cv is None else cv, 2, whole=True)
            selector.set_params(**{name: job.folds(cv or 5)})
    return selector


def _check_taken(
    known: dict[str, set[str]], offered: dict[str, Any], settings: dict[str, Any]
) -> None:
    """Refuse what no method takes. The model and the metric also serve the assessment."""
    names, methods = set().union(*known.values()), " or ".join(known)
    for name in sorted(settings.keys() - names):
        raise ValueError(f"--set: {methods} has no parameter {name!r}.{suggest(name, names)}")
    if "n_features_to_select" in offered.keys() - names:
        raise ValueError(f"-k does not apply to {methods}, which decides the number itself.")
    if "time_budget" in offered.keys() - names:
        message = f"--time-budget has no effect: {methods} has no search to cut short."
        warnings.warn(message, UserWarning, stacklevel=1)
