"""What `select` was asked, and the shell command and the Python that ask it again."""

import shlex
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sklearn.base import clone

from featsift.cli.building import assessing
from featsift.cli.job import Job
from featsift.cli.options import Reading, Roles, Screening, Search, given
from featsift.data.files.atomic import check_writable
from featsift.report.code import enclosed, source_of
from featsift.report.names import visible

SELECTION, REPORT = "selection.json", "report.html"
_FLAGS = {"size": "-k", "settings": "--set"}


@dataclass(frozen=True)
class Request:
    file: Path
    method: str
    roles: Roles
    search: Search
    screening: Screening
    reading: Reading
    assess: bool = True
    out: Path | None = None
    checkpoint: Path | None = None

    @property
    def outputs(self) -> list[Path]:
        return [self.out / name for name in (SELECTION, REPORT)] if self.out else []

    def check_outputs(self) -> None:
        """Refuse now what would fail after the search, or would destroy the input."""
        for path in self.outputs:
            check_writable(path, [self.file], make_folder=True)
        if self.checkpoint is not None:
            check_writable(self.checkpoint, [self.file], make_folder=True)
            if self.checkpoint.resolve() in [p.resolve() for p in (*self.outputs, self.out) if p]:
                raise ValueError(f"--checkpoint and --out would both write {self.checkpoint}.")

    def command(self) -> str:
        """With the options that bear on the result."""
        file = str(self.file)
        words = ["featsift", "select", "./" * file.startswith("-") + file]
        for bundle in (self.roles, self.search, self.screening, self.reading):
            defaults = {field.name: field.default for field in fields(bundle)}
            for name, value in given(bundle).items():
                flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
                for each in value if isinstance(value, list) else [value]:
                    words += [flag, str(each)] * (each != defaults[name])
        words += ["--method", self.method] * (self.method != "auto")
        return shlex.join(words + ["--no-assess"] * (not self.assess))

    def code(self, job: Job, selector: Any) -> str:
        """Python that gives the same selection and assessment, below the command as a comment."""
        imports = {"from featsift import read_study"}
        reading = given(self.roles) | given(self.reading)
        reading["sample"] = job.sample
        if leaks := [suspect.name for suspect in job.suspects if not suspect.excuse]:
            reading["drop"] = [*reading.get("drop", []), *leaks]
        quiet = {"verbose": False, "checkpoint": None}
        quiet = {name: value for name, value in quiet.items() if hasattr(selector, name)}

        def written(arguments: dict[str, Any]) -> list[str]:
            return [f"{n}={source_of(v, imports)}" for n, v in arguments.items() if v is not None]

        def rows(name: str) -> list[str]:
            groups = [f"groups={name}.{job.grouping}"] * bool(job.grouping)
            weights = [f"sample_weight={name}.weights"] * (job.study.weights is not None)
            return [f"{name}.X", f"{name}.y", *groups, *weights]

        lines = [enclosed("study = read_study(", [repr(str(self.file)), *written(reading)], ")")]
        if job.whole is not None:
            lines.append("whole = study.whole()")
        lines.append(f"selector = {source_of(clone(selector).set_params(**quiet), imports)}")
        lines.append(enclosed("selector.fit(", rows("whole" if job.whole else "study"), ")"))
        if self.assess:
            imports.add("from featsift import assess")
            arguments = ["selector", *rows("study"), *written(assessing(job, self.search))]
            lines.append(enclosed("assessment = assess(", arguments, ")"))
        return "\n".join([f"# {visible(self.command())}", "", *sorted(imports), "", *lines])
