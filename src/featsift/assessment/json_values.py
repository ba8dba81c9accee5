"""Any value in the types of strict JSON."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np


def as_json(value: Any) -> Any:
    """A value in the types of strict JSON: an estimator by its class and parameters."""
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        return {"class": type(value).__name__, "parameters": as_json(value.get_params(deep=False))}
    return getattr(value, "__name__", None) or repr(value).partition(" at 0x")[0]
