"""`featsift compare`: several methods on the same folds."""

import math
from typing import Annotated, Any

import featsift
from featsift.cli.machine import running_on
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
    Texts,
    option,
)
from featsift.cli.wording import aligned, say, say_json

_USUAL = ["auto", "univariate", "mrmr", "importance"]
_FOR_LABELS = ["pggfe", "mrmr", "joint-sparse", "mlaco"]


def compare(
    file: File,
    *,
    roles: Roles,
    method: Annotated[Texts, option("NAME", "Repeat it, or list names with commas.")] = None,
    search: Search,
    repeats: Annotated[int, option("N", "How often the folds are reshuffled.", min=1)] = 1,
    screening: Screening,
    as_json: AsJson = False,
    checkpoint: Checkpoint = None,
    machine: Machine,
    reading: Reading,
) -> None:
    """Score several methods on the same held-out rows."""
    named = [method_named(name.strip()) for entry in method or [] for name in entry.split(",")]
    if repeats > 1 and roles.time is not None:
        raise ValueError("--repeats reshuffles the rows, which --time forbids.")

    from featsift.cli.building import assessing, build_selectors
    from featsift.cli.findings import describe_table, leak_lines, table_object
    from featsift.cli.job import Job
    from featsift.data.files.atomic import check_writable

    if checkpoint is not None:
        check_writable(checkpoint, [file])
    with running_on(machine):
        job = Job.of(file, roles, screening, reading).without_leaks()
        methods = list(
            dict.fromkeys(named or (_FOR_LABELS if job.task == "multilabel" else _USUAL))
        )
        selectors = build_selectors(job, methods, search, len(methods) * search.folds * repeats)
        table = featsift.compare(
            dict(zip(methods, selectors, strict=True)),
            **job.arguments(job.study),
            **assessing(job, search),
            n_repeats=repeats,
            verbose=not machine.quiet,
            checkpoint=checkpoint,
        )
    rows = [
        {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()}
        for row in table.to_dicts()
    ]
    if as_json:
        return say_json(table_object(job) | {"comparison": rows})
    return say([*leak_lines(job.suspects), *describe_table(job), "", *_lines(rows)])


def _lines(rows: list[dict[str, Any]]) -> list[str]:
    header = ("method", "score", "lead", "95% interval", "p", "columns", "stability", "seconds")
    cells = [
        (
            row["selector"],
            f"{row['score']:.4g}",
            f"{row['lead']:+.3g}" * bool(place),
            f"{row['low']:+.3g} to {row['high']:+.3g}" * bool(place),
            _number(row["p_value"], ".2g") * bool(place),
            f"{row['n_features']:,.1f}".removesuffix(".0"),
            _number(row["stability"], ".2f"),
            f"{row['seconds']:.2f}",
        )
        for place, row in enumerate(rows)
    ]
    note = f"Held-out {rows[0]['scoring']}, greater being better; leads are over the first row."
    return [*aligned([header, *cells]), "", note]


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
