"""What every command says first: the suspected leaks, the task and the table."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from featsift.assessment.suspects import Suspect
from featsift.cli.job import Job
from featsift.cli.wording import counted

_MOST_LEAKS, _MOST_NAMES = 10, 5


def leak_lines(suspects: Sequence[Suspect], selected: Collection[str] = ()) -> list[str]:
    """Those that were selected come first, then the strongest."""
    lines = []
    for name, reason, excuse in sorted(suspects, key=lambda s: s.name not in selected)[
        :_MOST_LEAKS
    ]:
        lines.append(f"Suspected leak: {name}: {reason}.")
        if excuse is None:
            lines.append("  Left out. If it is known at the time of prediction, use --leaks keep.")
        else:
            lines.append(f"  {'SELECTED' if name in selected else 'Still a candidate'}: {excuse}.")
            lines.append("  If it is unknown at the time of prediction, leave it out with --drop.")
    if (n_more := len(suspects) - _MOST_LEAKS) > 0:
        lines.append(f"And {counted(n_more, 'more suspected leak')}: see featsift audit.")
    return [*lines, ""] if lines else []


def describe_table(file: Path, job: Job) -> list[str]:
    study, target = job.study, job.data.target
    of = counted(target.n_outputs, "label") if job.task == "multilabel" else study.target[0]
    if job.task == "classification":
        of += f" ({target.n_outputs:,} classes)"
    shape = f"{counted(study.X.shape[0], 'row')}, {counted(len(study.columns), 'column')}"
    lines = [f"Task: {job.task} of {of}, from {file} ({shape}).", *job.notes()]
    if names := list(study.left_out):
        more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
        lines.append(f"Not among the candidates: {', '.join(names[:_MOST_NAMES])}{more}.")
    return lines


def table_object(job: Job) -> dict[str, Any]:
    """The same for `--json`."""
    study = job.study
    return {
        "task": job.task,
        "target": study.target,
        "n_rows": study.X.shape[0],
        "n_rows_left_out": study.n_rows_left_out,
        "n_features": len(study.columns),
        "left_out": study.left_out,
        "leaks": [
            {"name": name, "reason": reason, "left_out": excuse is None}
            for name, reason, excuse in job.suspects
        ],
        "findings": job.findings,
    }
