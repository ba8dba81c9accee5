"""`featsift methods`: the methods, or one method's parameters."""

import inspect
from typing import Annotated, Any

from typer import Argument

from featsift.cli.methods import INNER, METHODS, OPTIONS, class_of, method_named, parameters_of
from featsift.cli.options import AsJson
from featsift.cli.wording import aligned, say, say_json


def methods(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Describe this one.")] = None,
    *,
    as_json: AsJson = False,
) -> None:
    """List the methods, or the parameters that --set gives to one."""
    found = [_describe(each) for each in ([method_named(name, "methods")] if name else METHODS)]
    if as_json:
        return say_json({"methods": found})
    if not name:
        rows = [(each["name"], _tasks(each["tasks"]), each["summary"]) for each in found]
        return say(aligned([("--method", "tasks", "what it does"), *rows]))
    (method,) = found
    text = inspect.getdoc(class_of(method["name"])) or ""
    settings = [f"  --set {key}={value!r}" for key, value in method["parameters"].items()]
    manual = text.partition("\nAttributes\n")[0].partition("\nExamples\n")[0].split("\n")
    return say(
        [f"{method['name']} (featsift.{method['class']})", "", *manual, "Defaults:", *settings]
    )


def _describe(name: str) -> dict[str, Any]:
    kind = class_of(name)
    defaults = {
        key: None if parameter.default is parameter.empty else parameter.default
        for key, parameter in parameters_of(name).items()
        if key not in OPTIONS
    }
    return {
        "name": name,
        "class": kind.__name__,
        "tasks": list(kind._tasks),
        "summary": (inspect.getdoc(kind) or "").partition("\n")[0],
        "parameters": defaults | ({"selector": INNER[name]} if name in INNER else {}),
    }


def _tasks(tasks: list[str]) -> str:
    return "any" if len(tasks) == 3 else ", ".join(tasks)
