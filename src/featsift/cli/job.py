"""From a file and the options to the table and the findings of one run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from featsift.assessment.column_audit import audit_columns
from featsift.assessment.suspects import Suspect, judge_suspects
from featsift.cli.options import Reading, Roles, Screening, given
from featsift.data.dataset import Dataset
from featsift.data.files.contents import find_columns
from featsift.data.files.parquet import sample_size
from featsift.data.files.partitioned import Whole
from featsift.data.files.roles import Study, read_study
from featsift.models.time_split import TimeOrderedSplit


@dataclass(frozen=True, eq=False)
class Job:
    """The rows and columns to select on, and what the audit said about the columns."""

    study: Study
    #: The target, beside one blank column: the encoded table is too large to keep.
    outline: Dataset
    is_sparse: bool
    keep: list[str]
    seed: int
    findings: list[dict[str, str]]
    suspects: list[Suspect]
    #: The attribute of `study` that `fit` gets as its groups.
    grouping: str | None
    #: The `sample` of `read_study`, and all rows if the selection is to read them by partition.
    sample: int | None
    whole: Whole | None = None

    @classmethod
    def of(
        cls, file: Path, roles: Roles, screening: Screening, reading: Reading, remote: bool = False
    ) -> "Job":
        """Of a large folder, or of one that a `remote` cluster reads, only a sample is held."""
        sample = sample_size(file, remote)
        study = read_study(file, sample=sample, **given(roles), **given(reading))
        keep = find_columns(screening.keep or (), study.columns, "--keep")
        for name in set(screening.keep or ()) & study.left_out.keys():
            why = study.left_out[name]
            raise ValueError(f"--keep names {name!r}, but it is no candidate: {why}.")
        keep, seed = [name for name in keep if name not in study.left_out], screening.seed
        data = Dataset.build(study.X, study.y, task=screening.task, groups=study.groups)
        rows = audit_columns(data)
        suspects = judge_suspects(data, rows, screening.leaks, keep, seed)
        findings = [{"name": data.names[c], "finding": f, "reason": r} for c, f, r in rows]
        outline = Dataset.build(np.zeros((data.n_rows, 1)), study.y, task=data.task)
        grouping = _grouping(study)
        return cls(study, outline, data.is_sparse, keep, seed, findings, suspects, grouping, sample)

    def without_leaks(self) -> "Job":
        gone = {s.name: f"suspected leak: {s.reason}" for s in self.suspects if not s.excuse}
        if len(gone) == len(self.study.X.names):
            raise ValueError("Every column is a suspected leak; --leaks keep selects among them.")
        return replace(self, study=self.study.without(gone))

    @property
    def task(self) -> str:
        return self.outline.task

    @property
    def n_rows(self) -> tuple[int, int]:
        """The rows that the selection reads, and those left out for having no target."""
        study, whole = self.study, self.whole
        if whole is None or study.n_rows_in_all is None:
            return study.X.shape[0], study.n_rows_left_out
        return study.n_rows_in_all - whole.n_rows_left_out, whole.n_rows_left_out

    def arguments(self, rows: Study | Whole) -> dict[str, Any]:
        """What `fit` and `assess` take of these rows."""
        groups = getattr(rows, self.grouping) if self.grouping else None
        return {"X": rows.X, "y": rows.y, "groups": groups, "sample_weight": rows.weights}

    def folds(self, count: int) -> Any:
        return count if self.study.times is None else TimeOrderedSplit(count)


def _grouping(study: Study) -> str | None:
    """Times serve as groups, which keeps equal ones on one side of each cut."""
    if study.times is None:
        return None if study.groups is None else "groups"
    if study.groups is None:
        return "times"
    *_, (train, test) = TimeOrderedSplit().split(study.groups, groups=study.groups)
    return "times" if np.isin(study.groups[test], study.groups[train]).any() else "groups"
