"""What a run depends on, as named facts, so that a refusal can say which one differs."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any, TypeAlias

from featsift.checkpoint.fingerprints import (
    NEUTRAL,
    describe,
    digest,
    is_estimator,
    kind_of,
    settings_of,
)
from featsift.data.dataset import Dataset

Facts: TypeAlias = dict[str, str]

SELECTOR = "the selector"
_MAX_SHOWN, _MAX_NAMED = 60, 5
#: Starts a fact that is kept as a digest: one that is too long to show, or that is the user's data.
_HIDDEN = "#"


def hidden(*values: Any) -> str:
    return _HIDDEN + digest(*values)


def data_facts(data: Dataset) -> Facts:
    frame, values, moments = data.table.frame, data.values, data.moments
    if data.is_partitioned:  # Sums over all rows stand in for values that are not at hand.
        dtypes, values = data.kinds.tolist(), (values.checksums, moments.mean, moments.fingerprint)
    else:
        dtypes = data.table.native.dtype if frame is None else frame.schema.dtypes()
    return {
        "the number of rows": str(data.n_rows),
        "the number of columns": str(data.n_columns),
        "the column names": hidden(data.names),
        "the column types": hidden(str(dtypes)),
        "the values of X": hidden(values, data.levels),
        "y": hidden(data.target.original),
        "sample_weight": "None" if data.weights is None else hidden(data.weights),
        "groups": "None" if data.groups is None else hidden(data.groups),
    }


@cache
def software_facts() -> Facts:
    return {f"{name}'s version": version(name) for name in ("featsift", "lightgbm", "scikit-learn")}


def parameter_facts(parameters: Mapping[str, Any], prefix: str = "") -> Facts:
    """A fact per parameter, with those of a model spelled as for `set_params`."""
    facts = {}
    for name, value in parameters.items():
        if name in NEUTRAL:
            continue
        if not is_estimator(value):
            text = describe(value)
            facts[prefix + name] = text if len(text) <= _MAX_SHOWN else hidden(text)
            continue
        facts[prefix + name], settings = kind_of(value), settings_of(value)
        if isinstance(settings.get("steps"), list):
            settings |= dict(settings["steps"])
            settings["steps"] = [step for step, _ in settings["steps"]]
        facts |= parameter_facts(settings, f"{prefix}{name}__")
    return facts


def differences(then: Facts, now: Facts) -> str:
    """The facts that differ, in words. Of another selector or model, only its name is given."""
    names = [name for name in now | then if then.get(name) != now.get(name)]
    names = [SELECTOR] if SELECTOR in names else names
    names = [name for name in names if not any(name.startswith(f"{other}__") for other in names)]
    phrases = []
    for name in names[:_MAX_NAMED]:
        old, new = then.get(name, "unset"), now.get(name, "unset")
        is_shown = not (old.startswith(_HIDDEN) or new.startswith(_HIDDEN))
        phrases.append(f"{name} (then {old}, now {new})" if is_shown else name)
    n_more = len(names) - len(phrases)
    return ", ".join(phrases) + f" and {n_more} more" * bool(n_more)
