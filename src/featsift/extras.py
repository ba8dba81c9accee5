"""Importing a library that featsift does not require."""

from importlib import import_module
from typing import Any

_EXTRAS = {"dask": "dask", "distributed": "dask", "optuna": "tune"}


def import_optional(module: str, purpose: str) -> Any:
    """The module, or an error that gives the command which installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        command = f"Run: pip install {library}"
        if library in _EXTRAS:
            command = f'In a clone of featsift, run: pip install ".[{_EXTRAS[library]}]"'
        raise ImportError(f"{purpose} needs {library}. {command}") from error
