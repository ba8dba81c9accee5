"""Checks of user parameters, with messages that name the parameter."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


def check_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    """Refuse a value that is not one of `choices`."""
    choices = list(choices)
    if not (value is None or isinstance(value, str | int)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_number(
    name: str,
    value: Any,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    above: bool = False,
) -> None:
    """Refuse anything but a finite number in [low, high], or in (low, high] if `above`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and math.isfinite(value) and low <= value <= high and not (above and value == low):
        return
    bounds = []
    if low > -math.inf:
        bounds.append(f"{'above' if above else 'at least'} {low}")
    if high < math.inf:
        bounds.append(f"at most {high}")
    wanted = ["a whole number" if whole else "a number", " and ".join(bounds)]
    raise ValueError(f"{name} must be {', '.join(filter(None, wanted))}, not {value!r}.")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence offering the known names nearest to a misspelt one; empty if none is near."""
    by_folded = {other.casefold(): other for other in known}
    nearest = [repr(by_folded[match]) for match in get_close_matches(name.casefold(), by_folded)]
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""
