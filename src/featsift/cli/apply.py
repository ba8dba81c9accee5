"""`featsift apply`: the kept columns of another file."""

import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from featsift.cli.options import File, Reading, Texts, given, option
from featsift.cli.wording import for_command_line, tell
from featsift.report.names import counted

_OUT = "A .csv, .tsv, .parquet, .xlsx, .arff or .svm file, or - for CSV on stdout."


def apply(
    selection: Annotated[
        Path, Argument(metavar="SELECTION", help="A selection.json, or the folder that holds it.")
    ],
    file: File,
    *,
    out: Annotated[Path, option("OUT", _OUT, "--out", "-o")],
    keep: Annotated[Texts, option("COL", "A further column, such as the target.")] = None,
    reading: Reading,
) -> None:
    """Write the kept columns of FILE, with their values unchanged."""
    from featsift.assessment.saved import load_selection
    from featsift.data.files.atomic import check_writable, replacing
    from featsift.data.files.copying import copy_columns, format_of

    is_printed = str(out) == "-"
    if not is_printed:
        check_writable(out, [file, selection])
        format_of(out)
    saved = load_selection(selection)
    names, printed = [saved.columns[column] for column in sorted(saved.selected_)], io.BytesIO()
    with printed if is_printed else replacing(out) as stream:
        copy = copy_columns(
            file,
            names,
            stream,
            Path("stdout.csv") if is_printed else out,
            also=keep or (),
            options=given(reading),
            remembered=saved.reading,
            among=saved.columns,
            by_name=saved.by_name,
            target=saved.target,
        )
        if is_printed:
            sys.stdout.buffer.write(printed.getvalue())
            sys.stdout.buffer.flush()
    if copy.reused:
        options = ", ".join(f"{name}={value!r}" for name, value in copy.reused.items())
        tell(for_command_line(f"read with {options}, as for the selection"))
    shape = f"{counted(copy.n_rows, 'row')} x {counted(copy.n_columns, 'column')}"
    tell(f"wrote {shape} to {'stdout' if is_printed else out}")
