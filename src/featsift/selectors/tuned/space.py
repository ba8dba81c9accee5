"""A `param_space`: whose parameters its names are, and the trials that each search draws."""

import inspect
from collections.abc import Generator, Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from featsift.extras import import_optional
from featsift.models.boosters import is_default, library_of
from featsift.parallel import spans
from featsift.parameters import suggest

Params: TypeAlias = dict[str, Any]
#: Yields trials that can run side by side, and is sent each one's score and whether it was pruned.
Proposals: TypeAlias = Generator[list[Params], list[tuple[float, bool]], None]

#: Trials compare on one split and one score, and choose among the same columns.
_SHARED = ("cv", "scoring", "task", "keep", "feature_groups", "estimator")
#: A distribution is searched between these quantiles, since its ends may be infinite.
_TAIL = 1e-4


def read_space(space: Any, search: str) -> dict[str, Any]:
    """Each name with a list of values or a distribution; a single value becomes a list of one."""
    if not isinstance(space, Mapping) or not space:
        raise ValueError(f"param_space must be a dict of names and their values, not {space!r}.")
    checked = {}
    for name, values in space.items():
        is_optunas = type(values).__module__.startswith("optuna")
        if hasattr(values, "rvs") or is_optunas:
            if search == "grid" or (is_optunas and search != "bayes"):
                raise ValueError(f"search={search!r} cannot draw {name!r} from {values!r}.")
        elif isinstance(values, Sequence | np.ndarray) and not isinstance(values, str):
            values = values.tolist() if isinstance(values, np.ndarray) else list(values)
            if not values:
                raise ValueError(f"param_space gives no value for {name!r}.")
        else:
            values = [values]
        checked[name] = values
    return checked


def route(name: str, selector: Any) -> tuple[bool, str]:
    """Whether a name is the model's rather than the selector's, and what its owner calls it."""
    owner, _, rest = name.partition("__")
    if owner == "estimator" and rest:
        return True, rest
    of_model, takes_any = _model_parameters(selector.estimator)
    of_selector = selector.get_params(deep=False).keys()
    own = rest if owner == "selector" else name
    if owner != "selector" and name in of_model:
        return True, name
    if own in _SHARED:
        raise ValueError(f"param_space cannot vary {own!r}: all trials share it.")
    if own in of_selector:
        return False, own
    if takes_any and owner != "selector" and not get_close_matches(name, of_model, cutoff=0.8):
        return True, name
    hint = suggest(own, [*of_model, *of_selector])
    hint += f" Write 'estimator__{name}' to pass it on unchecked." * takes_any
    raise ValueError(f"param_space names {name!r}, which neither model nor selector has.{hint}")


def count_trials(space: dict[str, Any], search: str, n_trials: int) -> int:
    """A grid is searched whole, and no search takes more trials than a grid has points."""
    if not all(isinstance(values, list) for values in space.values()):
        return n_trials
    n_points = len(ParameterGrid(space))
    return n_points if search == "grid" else min(n_points, n_trials)


def propose(space: dict[str, Any], search: str, n_trials: int, seed: int, width: int) -> Proposals:
    """`count_trials` sets of parameters, `width` at a time unless each needs the score before."""
    count = count_trials(space, search, n_trials)
    leaves_points_out = count < count_trials(space, search, n_trials + 1)
    if search == "bayes" and leaves_points_out:
        yield from _bayesian(space, count, seed)
        return
    # A grid is shuffled too: pruning compares a trial with those before it.
    drawn = list(ParameterSampler(space, count, random_state=seed))
    for wave in spans(count, width):
        yield [{name: _plain(params[name]) for name in space} for params in drawn[wave]]


def import_optuna() -> Any:
    return import_optional("optuna", 'search="bayes"')


def _bayesian(space: dict[str, Any], n_trials: int, seed: int) -> Proposals:
    optuna = import_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
    try:
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, n_trials // 3 + 1))
        study = optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
    own = {name: d for name, d in space.items() if type(d).__module__.startswith("optuna")}
    for _ in range(n_trials):
        trial = study.ask(own)
        params = {
            name: trial.params[name] if name in own else _suggest(trial, name, values)
            for name, values in space.items()
        }
        ((score, is_pruned),) = yield [params]
        if is_pruned:
            trial.report(score, 0)
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        else:
            study.tell(trial, score)


def _suggest(trial: Any, name: str, values: Any) -> Any:
    """Optuna picks a quantile or a position, which suits any distribution and any value."""
    if not isinstance(values, list):
        value = float(values.ppf(trial.suggest_float(name, _TAIL, 1 - _TAIL)))
        return int(value) if hasattr(values, "pmf") else value
    if all(isinstance(value, Real) for value in values):
        return sorted(values)[trial.suggest_int(name, 0, len(values) - 1)]
    return values[trial.suggest_categorical(name, range(len(values)))]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _model_parameters(model: Any) -> tuple[list[str], bool]:
    """The model's names, and whether it also takes others, as LightGBM and XGBoost do."""
    if is_default(model):
        from lightgbm import LGBMRegressor

        model = LGBMRegressor()
    if not hasattr(model, "get_params"):
        raise TypeError(f"The selector's estimator must be one model, not {model!r}.")
    if library_of(model) == "catboost":  # Its `get_params` lists only those that are set.
        return list(inspect.signature(type(model)).parameters), False
    return list(model.get_params()), library_of(model) in ("lightgbm", "xgboost")
