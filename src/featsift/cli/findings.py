"""What every command says first: the suspected leaks, the task and the table."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from featsift.assessment.suspects import Suspect
from featsift.cli.job import Job
from featsift.report.names import counted

_MOST_LEAKS, _MOST_NAMES = 10, 5


def leak_lines(suspects: Sequence[Suspect], selected: Collection[str] = ()) -> list[str]:
    """Those that were selected come first, then the strongest."""
    lines, ordered = [], sorted(suspects, key=lambda suspect: suspect.name not in selected)
    for name, reason, excuse in ordered[:_MOST_LEAKS]:
        lines.append(f"Suspected leak: {name}: {reason}.")
        if excuse is None:
            lines.append("  Left out. If it is known at the time of prediction, use --leaks keep.")
        else:
            lines.append(f"  {'SELECTED' if name in selected else 'Still a candidate'}: {excuse}.")
            lines.append("  If it is unknown at the time of prediction, leave it out with --drop.")
    if (n_more := len(suspects) - _MOST_LEAKS) > 0:
        lines.append(f"And {counted(n_more, 'more suspected leak')}: see featsift audit.")
    return [*lines, ""] if lines else []


def describe_table(job: Job) -> list[str]:
    """The task, and what was done to the rows and columns."""
    study, n_outputs = job.study, job.outline.target.n_outputs
    of = counted(n_outputs, "label") if job.task == "multilabel" else study.target[0]
    of += f" ({n_outputs:,} classes)" * (job.task == "classification")
    shape = f"{counted(job.n_rows[0], 'row')}, {counted(len(study.columns), 'column')}"
    return [f"Task: {job.task} of {of}, from {study.path} ({shape}).", *_notes(job)]


def table_object(job: Job) -> dict[str, Any]:
    """The same for `--json`."""
    study = job.study
    return {
        "task": job.task,
        "target": study.target,
        "n_rows": job.n_rows[0],
        "n_rows_left_out": job.n_rows[1],
        "n_rows_sampled": study.n_rows_in_all and study.X.shape[0],
        "n_features": len(study.columns),
        "left_out": study.left_out,
        "leaks": [
            {"name": name, "reason": reason, "left_out": excuse is None}
            for name, reason, excuse in job.suspects
        ],
        "findings": job.findings,
    }


def _notes(job: Job) -> Iterator[str]:
    study = job.study
    if job.whole is not None:
        yield f"The audit and any assessment use a sample of {study.X.shape[0]:,} rows."
    elif study.n_rows_in_all:
        yield f"These rows are a sample of {study.n_rows_in_all:,}."
    if n_left_out := job.n_rows[1]:
        yield f"Left out for having no target: {counted(n_left_out, 'row')}."
    if study.times is not None:
        yield "Rows are in time order, and every fold holds out later ones."
    if job.grouping == "groups":
        yield f"Rows with the same {study.roles['groups']} are held out together."
    elif study.groups is not None:
        yield "The groups run through all of time, so folds part the times, not the groups."
    if names := list(study.left_out):
        more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
        yield f"Not among the candidates: {', '.join(names[:_MOST_NAMES])}{more}."
