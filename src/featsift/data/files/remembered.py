"""Reading a file with the help of the options that an earlier one needed."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from featsift.data.files.contents import Contents, find_columns
from featsift.data.files.formats import options_for, read_contents
from featsift.data.files.options import Options, listed
from featsift.data.files.source import Source

#: How a source writes its values holds for all its files; where a table lies may not.
_OF_VALUES = ("decimal", "date_order", "missing", "text")
_OF_LAYOUT = ("separator", "header_row", "sheet")


def read_remembering(
    source: Source,
    columns: Sequence[str],
    verbatim: bool,
    given: Mapping[str, Any],
    remembered: Mapping[str, Any],
) -> tuple[Contents, Options, dict[str, Any]]:
    """The contents, which have `columns`; the options in force; and those that were remembered.

    An encoding, a header's line or a line to skip would silently spoil a file that does not need
    it, so each is taken only after reading without it has failed.
    """
    given = {name: value for name, value in given.items() if value is not None}
    usable = options_for(source) - given.keys()
    offered = {name: value for name, value in remembered.items() if name in usable}
    reused = {name: offered.pop(name) for name in _OF_VALUES if name in offered}
    if patterns := reused.pop("text", None):  # The others may be absent here.
        texts = [n for n in columns if any(n == p or fnmatchcase(n, p) for p in listed(patterns))]
        reused |= {"text": texts} if texts else {}
    reported = None
    while True:
        options = Options.of(reused | given)
        try:
            contents = read_contents(source, options, verbatim).with_implied(columns)
            find_columns(columns, contents.names, "The selection", patterns=False)
        except ValueError as error:
            reported = reported or error
            more = _asked_for(str(error), offered, reused)
            if more:
                reported = None
            elif not (more := {name: offered[name] for name in _OF_LAYOUT if name in offered}):
                raise reported from None
            reused |= more
            offered = {n: v for n, v in offered.items() if n not in more or n == "skip_rows"}
        else:
            return contents, options, reused


def _asked_for(message: str, offered: dict[str, Any], reused: dict[str, Any]) -> dict[str, Any]:
    """The remembered option that a refusal names as its remedy, if there is one."""
    skipped = reused.get("skip_rows", [])
    for line in map(int, re.findall(r"skip_rows=(\d+)", message)):
        if line in listed(offered.get("skip_rows", ())) and line not in skipped:
            return {"skip_rows": [*skipped, line]}
    named = [
        name for name in ("encoding", *_OF_LAYOUT) if name in offered and f"{name}=" in message
    ]
    return {name: offered[name] for name in named[:1]}
