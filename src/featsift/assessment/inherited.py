"""The settings that an assessment takes from its selectors when the caller gives none."""

from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from featsift.checkpoint.fingerprints import describe


def shared_setting(selectors: Iterable[Any], name: str) -> Any:
    """The value on which all selectors that set this parameter agree; None if there is none."""
    values = [value for selector in selectors if (value := _setting(selector, name)) is not None]
    return values[0] if len(set(map(describe, values))) == 1 else None


def _setting(selector: Any, name: str) -> Any:
    if isinstance(selector, Pipeline):
        # The model of a later step may not work without the earlier ones.
        return None if name == "estimator" and len(selector) > 1 else _setting(selector[-1], name)
    value = getattr(selector, name, None)
    if name == "estimator" and not (hasattr(value, "predict") or isinstance(value, Mapping)):
        value = None
    if value is not None and not (isinstance(value, str) and value == "auto"):
        return value
    return _setting(selector.selector, name) if hasattr(selector, "selector") else None
