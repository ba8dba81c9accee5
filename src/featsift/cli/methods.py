"""The names that `--method` takes, and the parameters that `--set` gives them."""

import ast
from typing import Any

import featsift
from featsift.parameters import check_choice, suggest

METHODS = {
    "pggfe": "PGGFE",
    "univariate": "UnivariateSelector",
    "mrmr": "MRMR",
    "mrmr-importance": "MRMRImportance",
    "two-stage": "TwoStageFilter",
    "information": "InformationSelector",
    "importance": "ImportanceSelector",
    "sequential": "SequentialSelector",
    "genetic": "GeneticSelector",
    "annealing": "AnnealingSelector",
    "ant-colony": "AntColonySelector",
    "particle-swarm": "ParticleSwarmSelector",
    "nsga2": "NSGA2Selector",
}


def build_selector(method: str, size: str | None, settings: list[str], **common: Any) -> Any:
    """The selector that `--method` names, with `-k` and each `--set NAME=VALUE` applied."""
    check_choice("--method", method, METHODS)
    selector = getattr(featsift, METHODS[method])(**common)
    known = selector.get_params()
    if size is not None:
        if "n_features_to_select" not in known:
            raise ValueError(f"-k does not apply to {method}, which decides the number itself.")
        selector.set_params(n_features_to_select=_value(size))
    for setting in settings:
        name, has_value, text = setting.partition("=")
        if not has_value:
            raise ValueError(f"--set takes NAME=VALUE, not {setting!r}.")
        if name not in known:
            raise ValueError(f"--set: {method} has no parameter {name!r}.{suggest(name, known)}")
        selector.set_params(**{name: _value(text)})
    return selector


def _value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
