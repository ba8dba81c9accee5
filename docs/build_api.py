"""Prints the API reference, from the signatures and docstrings of the public names."""

import inspect
import re

import featsift

HEADER = """# API reference

Built from the docstrings by `make api`. [The selectors' page](selectors.md) explains the
parameters, methods and attributes that all selectors share.
"""


def public(module):
    return [(f"{module.__name__}.{name}", getattr(module, name)) for name in module.__all__]


def call(name, value):
    def spelled(parameter):
        return parameter.replace(annotation=parameter.empty)

    parameters = map(spelled, inspect.signature(value).parameters.values())
    return f"{name}{inspect.Signature(list(parameters))}"


def entry(name, value):
    prose, *sections = re.split(r"\n\n(?=\w[\w ]*\n-{3,}\n|>>>)", inspect.getdoc(value), maxsplit=1)
    blocks = [f"```text\n{section}\n```" for section in sections]
    return "\n\n".join([f"## {name}", f"`{call(name.split('.')[-1], value)}`", prose, *blocks])


def reference():
    names = [
        pair for module in (featsift, featsift.metrics, featsift.plot) for pair in public(module)
    ]
    entries = [
        entry(name, value)
        for name, value in names
        if callable(value) and value.__module__.startswith("featsift")
    ]
    return "\n\n".join([HEADER.rstrip(), *entries]) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
