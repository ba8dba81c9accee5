"""Python that builds a selector again."""

import inspect
import math
import sys
from typing import Any

import numpy as np

_WIDTH = 80


def code_for(selector: Any) -> str:
    """The imports, the selector with every parameter that is not a default, and its `fit`.

    >>> from featsift import MRMR
    >>> print(code_for(MRMR(n_features_to_select=5)))
    from featsift import MRMR
    <BLANKLINE>
    selector = MRMR(n_features_to_select=5)
    selector.fit(X, y)
    """
    imports: set[str] = set()
    source = source_of(selector, imports)
    return "\n".join([*sorted(imports), "", f"selector = {source}", "selector.fit(X, y)"])


def source_of(value: Any, imports: set[str]) -> str:
    """An expression for a value; the lines that it needs are added to `imports`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, dict):
        pairs = [f"{key!r}: {source_of(item, imports)}" for key, item in value.items()]
        return enclosed("{", pairs, "}")
    if isinstance(value, list):
        return enclosed("[", [source_of(item, imports) for item in value], "]")
    if isinstance(value, tuple):
        items = [source_of(item, imports) for item in value]
        return f"({items[0]},)" if len(items) == 1 else enclosed("(", items, ")")
    if isinstance(value, type) or inspect.isroutine(value):
        return _imported(value, imports)
    if hasattr(value, "get_params"):
        declared = inspect.signature(type(value)).parameters
        arguments = [
            f"{name}={source_of(item, imports)}"
            for name, item in value.get_params(deep=False).items()
            if name not in declared or repr(item) != repr(declared[name].default)
        ]
        return enclosed(f"{_imported(type(value), imports)}(", arguments, ")")
    if hasattr(value, "dist") and hasattr(value, "kwds"):  # A SciPy distribution, to tune over.
        imports.add("from scipy import stats")
        arguments = [source_of(item, imports) for item in value.args]
        arguments += [f"{name}={source_of(item, imports)}" for name, item in value.kwds.items()]
        return enclosed(f"stats.{value.dist.name}(", arguments, ")")
    text = repr(value)
    if text.startswith(f"{type(value).__name__}(") and type(value).__module__ != "builtins":
        _imported(type(value), imports)  # A splitter, say, prints as its own constructor.
    return "..." if " at 0x" in text and not isinstance(value, str) else text


def _imported(thing: Any, imports: set[str]) -> str:
    """Its name, imported from the shortest path that has it; `...` if it has no name."""
    name, parts = thing.__name__, (getattr(thing, "__module__", None) or "").split(".")
    for end in range(1, len(parts) + 1):
        module = ".".join(parts[:end])
        if getattr(sys.modules.get(module), name, None) is thing:
            if module not in ("builtins", "__main__"):
                imports.add(f"from {module} import {name}")
            break
    return name if name.isidentifier() else "..."


def enclosed(opening: str, items: list[str], closing: str) -> str:
    """Items in brackets: on one line if they fit, else one to a line."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    lines = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{lines}\n{closing}"
