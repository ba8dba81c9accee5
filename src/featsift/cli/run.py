"""One run of `select`: its steps, and its result as text, as JSON and as files."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

import featsift
from featsift.assessment.result import Assessment
from featsift.assessment.saved import save_selection
from featsift.cli.findings import describe_table, leak_lines, table_object
from featsift.cli.job import Job
from featsift.cli.machine import running_on
from featsift.cli.options import Machine, given
from featsift.cli.request import Request
from featsift.cli.wording import counted, say, say_json, tell
from featsift.data.files.atomic import write_text
from featsift.measures.kept import redundancy_among_kept
from featsift.report.names import visible

_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Run:
    """`failure` is what ended the run early; the selection that it had reached is not lost."""

    request: Request
    job: Job
    selector: Any
    assessment: Assessment | None
    failure: BaseException | None

    @property
    def selected(self) -> list[str]:
        return [self.job.study.X.names[column] for column in self.selector.selected_]

    def finish(self, as_json: bool) -> None:
        """The files are written even if nobody reads stdout, and it is printed if they fail."""
        try:
            say_json(self.as_object()) if as_json else say(self.as_lines())
        finally:
            self.save()
        if self.failure is not None:
            raise self.failure

    def as_object(self) -> dict[str, Any]:
        return {
            **table_object(self.job),
            "method": self.request.method,
            "selected": self.selected,
            "interrupted": isinstance(self.failure, KeyboardInterrupt),
            "assessment": self.assessment and self.assessment.to_dict(),
        }

    def as_lines(self) -> list[str]:
        job, selected = self.job, self.selected
        lines = [*leak_lines(job.suspects, selected), *describe_table(self.request.file, job), ""]
        if self.selector.interrupted_:
            lines.append("Interrupted: this is the best subset so far.")
        elif getattr(self.selector, "timed_out_", False):
            lines.append("The time budget ran out: this is the best subset so far.")
        share = f"{len(selected):,} of {counted(len(job.study.X.names), 'column')}"
        lines.append(f"{self.request.method} kept {share}{', best first:' if selected else '.'}")
        lines += [f"  {name}" for name in selected]
        lines += textwrap.wrap(getattr(self.selector, "explanation_", ""), _WIDTH)
        if self.assessment is None:
            return [*lines, "", "Not assessed: what dropping the rest costs is unknown."]
        shown = replace(self.assessment, names=list(map(visible, self.assessment.names)))
        verdict, *details = repr(shown).split("\n")
        return [*lines, "", *textwrap.wrap(verdict, _WIDTH), *details]

    def save(self) -> None:
        """The selection comes first, and no earlier run's report is left beside it."""
        request, study = self.request, self.job.study
        if request.out is None:
            return
        selection, report = request.outputs
        request.out.mkdir(parents=True, exist_ok=True)
        save_selection(
            self.selector,
            selection,
            assessment=self.assessment,
            target=study.target,
            columns=study.columns,
            left_out=study.left_out,
            reading=given(request.reading),
            command=request.command(),
        )
        try:
            write_text(report, self._page())
        except BaseException:
            report.unlink(missing_ok=True)
            raise
        tell(f"wrote {selection} and {report}")

    def _page(self) -> str:
        from featsift.report.page import render_report  # Matplotlib takes a while to import.

        job, plain = self.job, clone(self.selector).set_params(verbose=False)
        if "checkpoint" in plain.get_params():
            plain.set_params(checkpoint=None)
        return render_report(
            self.selector,
            assessment=self.assessment,
            findings={
                key: [row[key] for row in job.findings] for key in ("name", "finding", "reason")
            },
            title=self.request.file.name or str(self.request.file),
            notes=describe_table(self.request.file, job),
            code=self.request.code(job, plain),
            redundancy=redundancy_among_kept(self.selector, job.study.X),
            left_out=job.study.left_out,
        )


def run_selection(request: Request, machine: Machine) -> Run:
    request.check_outputs()
    search, verbose, checkpoint = request.search, not machine.quiet, request.checkpoint
    with running_on(machine):
        job = Job.of(
            request.file, request.roles, request.screening, request.reading
        ).without_leaks()
        study, n_runs = job.study, 1 + search.folds * request.assess
        (selector,) = job.selectors(
            [request.method], search, n_runs, verbose=verbose, checkpoint=checkpoint
        )
        if checkpoint is not None:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
        try:
            selector.fit(study.X, study.y, **job.rows)
        except KeyboardInterrupt as interrupt:
            if not getattr(selector, "interrupted_", False):
                raise
            return Run(request, job, selector, None, interrupt)
        if not request.assess:
            return Run(request, job, selector, None, None)
        settings = job.rows | job.assessing(search) | {"verbose": verbose, "checkpoint": checkpoint}
        try:
            assessment = featsift.assess(selector, study.X, study.y, **settings)
        except (KeyboardInterrupt, Exception) as failure:
            return Run(request, job, selector, None, failure)
    return Run(request, job, selector, assessment, None)
