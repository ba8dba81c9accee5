"""The `featsift` command. Nothing heavy is imported until a command runs."""

import sys
import warnings
from typing import Any

import typer

from featsift.cli.select import select
from featsift.cli.wording import for_command_line

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(select)


@app.callback()
def describe() -> None:
    """Which columns to keep."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one line on stderr and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = app(arguments or ["--help"], prog_name="featsift", standalone_mode=False)
    except (typer.TyperException, ValueError, TypeError, OSError, MemoryError) as error:
        _say("error", error.format_message() if hasattr(error, "format_message") else error)
        status = 2
    sys.exit(status or 0)


def _show_warning(message: Any, *details: Any, **more: Any) -> None:
    _say("warning", message)


def _say(kind: str, message: Any) -> None:
    print(f"featsift: {kind}: {for_command_line(str(message))}", file=sys.stderr)
