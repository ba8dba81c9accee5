"""The `featsift` command. Nothing heavy is imported until a command runs."""

import io
import os
import sys
import warnings
from typing import Annotated, Any

import typer

import featsift
from featsift.cli.apply import apply
from featsift.cli.audit import audit
from featsift.cli.bundles import unbundled
from featsift.cli.compare import compare
from featsift.cli.demo import demo
from featsift.cli.listing import methods
from featsift.cli.select import select
from featsift.cli.wording import for_command_line, tell

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (select, apply, compare, audit, methods, demo):
    app.command()(unbundled(command))


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"featsift {featsift.__version__}")
        raise typer.Exit


@app.callback()
def describe(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Which columns to keep, and what dropping the rest costs."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A failure ends in one line on stderr: status 2 for bad input, else 1."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # A code page lacks most scripts.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _Warnings().show
            status = app(arguments or ["--help"], prog_name="featsift", standalone_mode=False)
    except Exception as error:
        if os.environ.get("FEATSIFT_TRACEBACK"):
            raise
        status, message = _explain(error)
        tell(f"error: {for_command_line(message)}")
    sys.exit(status or 0)


def _explain(error: Exception) -> tuple[int, str]:
    if hasattr(error, "format_message"):
        return 2, error.format_message()
    if isinstance(error, OSError) and error.filename:
        return 2, f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return 1, f"The memory ran out. {error}"
    if isinstance(error, ValueError | TypeError | OSError | ImportError):
        return 2, str(error)
    return 1, f"{type(error).__name__}: {error} (FEATSIFT_TRACEBACK=1 shows where)"


class _Warnings:
    """Each message once, though every fold repeats it."""

    def __init__(self) -> None:
        self.shown: set[str] = set()

    def show(self, message: Any, *details: Any, **more: Any) -> None:
        if (line := for_command_line(str(message))) not in self.shown:
            self.shown.add(line)
            tell(f"warning: {line}")
