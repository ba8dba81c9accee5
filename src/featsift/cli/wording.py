"""The library's messages in the command line's terms."""

import re

_OPTIONS = "target|separator|decimal|encoding|date_order|header_row|skip_rows|missing|text|sheet|task"
_KEYWORD = re.compile(rf"(?<![\w'\"])({_OPTIONS})=(?=(\w|['\"\[])?)")


def for_command_line(message: str) -> str:
    """One line, in which `header_row=` reads `--header-row` and the size is `-k`."""
    message = _KEYWORD.sub(lambda m: f"--{m[1].replace('_', '-')}{' ' if m[2] else ''}", message)
    message = re.sub(r"n_features_to_select(=)?", lambda m: "-k " if m[1] else "-k", message)
    return " ".join(line.strip() for line in message.splitlines() if line.strip())
