"""`featsift select`: audit a file, choose its columns, and say what that costs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from featsift.cli.methods import method_named
from featsift.cli.options import (
    AsJson,
    Checkpoint,
    File,
    Machine,
    Reading,
    Roles,
    Screening,
    Search,
    option,
)


def select(
    file: File,
    *,
    roles: Roles,
    method: Annotated[str, option("NAME", "One of those that `featsift methods` lists.")] = "auto",
    search: Search,
    screening: Screening,
    assess: Annotated[bool, Option(help="Score the selection on held-out rows.")] = True,
    out: Annotated[
        Path | None, option("DIR", "Write selection.json and report.html here.", "--out", "-o")
    ] = None,
    as_json: AsJson = False,
    checkpoint: Checkpoint = None,
    machine: Machine,
    reading: Reading,
) -> None:
    """Choose the columns to keep, and say what that costs."""
    method = method_named(method)

    from featsift.cli.request import Request
    from featsift.cli.run import run_selection

    request = Request(file, method, roles, search, screening, reading, assess, out, checkpoint)
    run_selection(request, machine).finish(as_json)
