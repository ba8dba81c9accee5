"""The `time_budget` parameter."""

import math
import time

from featsift.parameters import check_number


def check_budget(time_budget: float | None) -> None:
    if time_budget is not None:
        check_number("time_budget", time_budget, 0, above=True)


def deadline_of(time_budget: float | None) -> float:
    """When the budget, counted from now, is spent, as a value of `time.monotonic`."""
    return time.monotonic() + (math.inf if time_budget is None else time_budget)
