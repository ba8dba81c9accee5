"""Options that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def unbundled(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it: each dataclass parameter is replaced by its fields."""
    parameters, bundles = list[inspect.Parameter](), {}
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(kind := parameter.annotation, type) and is_dataclass(kind):
            bundles[parameter.name] = kind
            parameters += inspect.signature(kind).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**given: Any) -> None:
        for name, bundle in bundles.items():
            given[name] = bundle(**{field.name: given.pop(field.name) for field in fields(bundle)})
        command(**given)

    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
