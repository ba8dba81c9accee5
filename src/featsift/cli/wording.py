"""What the commands print: plain text in which a user's names cannot act on the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from featsift.report.names import visible

_OPTIONS = (
    "target|drop|groups|time|weights|task|keep|model|scoring|time_budget|checkpoint|separator"
    "|decimal|encoding|date_order|header_row|skip_rows|missing|text|sheet"
)
#: Quoted text is the user's own, and is passed over.
_KEYWORD = re.compile(
    rf"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"[^"]*")|(?<![\w/=-])(?:({_OPTIONS})=(?=([\w'"\[])?)"""
    r"|`(task|keep)`|(n_features_to_select)(=)?)"
)


def for_command_line(message: str) -> str:
    """One line, in which `header_row=` reads `--header-row` and the size is `-k`."""

    def as_option(match: re.Match[str]) -> str:
        if match[4]:
            return "-k" + " " * bool(match[5])
        if name := match[1] or match[3]:
            return f"--{name.replace('_', '-')}" + " " * bool(match[2])
        return match[0]

    lines = (line.strip() for line in _KEYWORD.sub(as_option, message).split("\n"))
    return " ".join(filter(None, lines))


def say(lines: Iterable[str]) -> None:
    """The result, on stdout."""
    print("\n".join(map(visible, lines)), flush=True)


def say_json(result: dict[str, Any]) -> None:
    """One object of strict JSON, in ASCII."""
    from featsift.assessment.json_values import as_json

    print(json.dumps(as_json(result), allow_nan=False), flush=True)


def tell(message: str) -> None:
    """Progress, a warning or an error, on stderr."""
    print(f"featsift: {visible(message)}", file=sys.stderr, flush=True)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as lines, with their cells below each other."""
    from rich.cells import cell_len

    rows = [[visible(cell) for cell in row] for row in rows]
    widths = [min(40, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return ["  ".join(row).rstrip() for row in padded]
