"""The names that `--method` takes, and the selectors that the options make of them."""

import ast
import inspect
from typing import Any

import featsift
from featsift.parameters import check_choice, suggest

METHODS = {
    "auto": "AutoSelector",
    "univariate": "UnivariateSelector",
    "mrmr": "MRMR",
    "mrmr-importance": "MRMRImportance",
    "two-stage": "TwoStageFilter",
    "information": "InformationSelector",
    "importance": "ImportanceSelector",
    "recursive-elimination": "RecursiveElimination",
    "recursive-addition": "RecursiveAddition",
    "boruta": "Boruta",
    "sequential": "SequentialSelector",
    "genetic": "GeneticSelector",
    "annealing": "AnnealingSelector",
    "ant-colony": "AntColonySelector",
    "particle-swarm": "ParticleSwarmSelector",
    "nsga2": "NSGA2Selector",
    "pggfe": "PGGFE",
    "mlaco": "MLACO",
    "joint-sparse": "JointSparseSelector",
    "tuned": "TunedSelector",
    "stability": "StabilitySelector",
}
#: What a method that wraps another wraps, unless `--set selector=NAME` says otherwise.
INNER = {"tuned": "recursive-elimination", "stability": "mrmr"}
#: Parameters that have an option of their own.
OPTIONS = {
    "n_features_to_select": "-k",
    "estimator": "--model",
    "random_state": "--seed",
    "n_jobs": "--jobs",
    "verbose": "--quiet",
    **{
        n: f"--{n.replace('_', '-')}"
        for n in ("keep", "task", "scoring", "time_budget", "checkpoint")
    },
}
_SHORT = {"rfe": "recursive-elimination", "rfa": "recursive-addition"}
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def method_named(text: str, option: str = "--method") -> str:
    """The method's usual name, from that or its class's, with or without capitals and dashes."""
    spellings = {_plain(n): name for name, kind in METHODS.items() for n in (name, kind)} | _SHORT
    if (name := spellings.get(_plain(text))) is None:
        if hint := suggest(text, METHODS):
            raise ValueError(f"{option} names {text!r}, which is no method.{hint}")
        check_choice(option, text, METHODS)
    return str(name)


def class_of(method: str) -> Any:
    return getattr(featsift, METHODS[method])


def parameters_of(method: str) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(class_of(method)).parameters)


def inner_of(method: str, settings: dict[str, Any]) -> str | None:
    """The method that this one wraps, if it wraps one."""
    if method not in INNER:
        return None
    inner = method_named(str(settings.get("selector", INNER[method])), "--set selector")
    if inner in INNER:
        raise ValueError(f"--set selector names {inner}, which wraps a method itself.")
    return inner


def settable(method: str, settings: dict[str, Any]) -> set[str]:
    """The names that `--set` takes; those of a wrapped method may go without `selector__`."""
    inner = inner_of(method, settings)
    of_inner = set(parameters_of(inner)) if inner else set()
    return {*parameters_of(method), *of_inner, *(f"selector__{name}" for name in of_inner)}


def build_selector(method: str, offered: dict[str, Any], settings: dict[str, Any]) -> Any:
    """The selector with those of `offered` that it takes, and with all of `settings`."""
    own = parameters_of(method)
    arguments = {name: value for name, value in offered.items() if name in own}
    arguments |= {name: value for name, value in settings.items() if name in own}
    if inner := inner_of(method, settings):
        rest = {name: value for name, value in offered.items() if name not in own}
        rest |= {name: offered[name] for name in ("task", "random_state")}
        inward = {n.removeprefix("selector__"): v for n, v in settings.items() if n not in own}
        arguments["selector"] = build_selector(inner, rest, inward)
    return class_of(method)(**arguments)


def read_settings(entries: list[str] | None) -> dict[str, Any]:
    """The names and values of `--set`."""
    settings = {}
    for entry in entries or []:
        name, has_value, text = entry.partition("=")
        if not has_value:
            raise ValueError(f"--set takes NAME=VALUE, not {entry!r}.")
        name = name.strip().replace("-", "_").replace(".", "__").replace("estimator__", "model__")
        if (own := name.removeprefix("selector__")) in ("estimator", "checkpoint", "keep"):
            raise ValueError(f"--set does not take {name}: use {OPTIONS[own]}.")
        settings[name] = read_value(text)
    return settings


def read_value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError):
        return _WORDS.get(text.lower(), text)


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
