"""`featsift select`: read a file, choose columns, print them."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Argument, Exit, Option

from featsift.cli.methods import METHODS, build_selector

Text: TypeAlias = str | None
Texts: TypeAlias = list[str] | None


def select(
    file: Annotated[Path, Argument(help="CSV, TSV, Excel, Parquet, ARFF, svmlight, .mat or .npz.")],
    method: Annotated[str, Option(help=f"One of: {', '.join(METHODS)}.")],
    target: Annotated[Texts, Option(help="The column to predict; repeat it or use *.")] = None,
    size: Annotated[Text, Option("-k", help="A count, a share such as 0.5, or auto.")] = None,
    task: Annotated[str, Option(help="classification, regression or multilabel.")] = "auto",
    seed: Annotated[int, Option(min=0, max=2**31 - 1, help="Fixes the result.")] = 0,
    settings: Annotated[Texts, Option("--set", help="NAME=VALUE for the method.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    separator: Annotated[Text, Option(help="The character between fields, or tab.")] = None,
    decimal: Annotated[Text, Option(help="The decimal mark.")] = None,
    encoding: Annotated[Text, Option(help="The encoding, if it is not Unicode.")] = None,
    date_order: Annotated[Text, Option(help="dmy, mdy or ymd.")] = None,
    header_row: Annotated[int | None, Option(help="The line of the names; 0 for none.")] = None,
    skip_rows: Annotated[list[int] | None, Option(help="A line to leave out.")] = None,
    missing: Annotated[Texts, Option(help="A further spelling of a missing value.")] = None,
    text: Annotated[Texts, Option(help="A column that stays text.")] = None,
    sheet: Annotated[Text, Option(help="The sheet of a workbook.")] = None,
) -> None:
    """Choose the columns of FILE to keep."""
    selector = build_selector(
        method, size, settings or [], task=task, random_state=seed, verbose=True
    )

    from featsift.data.files import read_file
    from featsift.data.table import Table

    table = read_file(
        file,
        target,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        date_order=date_order,
        header_row=header_row,
        skip_rows=skip_rows,
        missing=missing,
        text=text,
        sheet=sheet,
    )
    try:
        selector.fit(Table.wrap(table.X, table.names), table.y)
    except KeyboardInterrupt:
        if not getattr(selector, "interrupted_", False):
            raise
    result = {
        "task": selector.task_,
        "method": method,
        "n_rows": table.X.shape[0],
        "n_features": len(table.names),
        "selected": [table.names[column] for column in selector.selected_],
        "interrupted": selector.interrupted_,
    }
    print(json.dumps(result) if as_json else _describe(result))
    if selector.interrupted_:
        raise Exit(130)


def _describe(result: dict[str, Any]) -> str:
    heading = (
        f"{result['method']} kept {len(result['selected'])} of {result['n_features']} columns "
        f"({result['task']}, {result['n_rows']} rows), best first:"
    )
    # A name can hold a line break or a terminal's control codes.
    names = [name if name.isprintable() else repr(name) for name in result["selected"]]
    warning = ["Interrupted: this is the best subset so far."] if result["interrupted"] else []
    return "\n".join([*warning, heading, *(f"  {name}" for name in names)])
