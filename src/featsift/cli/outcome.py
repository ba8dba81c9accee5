"""The result of `select` as text, as JSON and as files."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

from featsift.assessment.result import Assessment
from featsift.assessment.saved import save_selection
from featsift.cli.findings import describe_table, leak_lines, table_object
from featsift.cli.job import Job
from featsift.cli.options import given
from featsift.cli.request import Request
from featsift.cli.wording import say, say_json, tell
from featsift.data.files.atomic import write_text
from featsift.measures.kept import redundancy_among_kept
from featsift.report.names import counted, visible
from featsift.report.verdict import ran_out_of_time

_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Outcome:
    """`failure` is what ended the run early."""

    request: Request
    job: Job
    selector: Any
    assessment: Assessment | None = None
    failure: BaseException | None = None

    @property
    def selected(self) -> list[str]:
        return [self.job.study.X.names[column] for column in self.selector.selected_]

    def finish(self, as_json: bool) -> None:
        """The files are written even if nobody reads stdout, and it is printed if they fail."""
        try:
            if as_json:
                say_json(self._as_object())
            else:
                say(self._as_lines())
        finally:
            self._save()
        if self.failure is not None:
            raise self.failure

    def _as_object(self) -> dict[str, Any]:
        return {
            **table_object(self.job),
            "method": self.request.method,
            "selected": self.selected,
            "interrupted": isinstance(self.failure, KeyboardInterrupt),
            "timed_out": ran_out_of_time(self.selector),
            "assessment": self.assessment and self.assessment.to_dict(),
        }

    def _as_lines(self) -> list[str]:
        job, selected = self.job, self.selected
        lines = [*leak_lines(job.suspects, selected), *describe_table(job), ""]
        if self.selector.interrupted_:
            lines.append("Interrupted: this is the best subset so far.")
        elif ran_out_of_time(self.selector):
            lines.append("The time budget ran out: this is the best subset so far.")
        share = f"{len(selected):,} of {counted(len(job.study.X.names), 'column')}"
        lines.append(f"{self.request.method} kept {share}{', best first:' if selected else '.'}")
        lines += [f"  {name}" for name in selected]
        if explanation := getattr(self.selector, "explanation_", None):
            lines += ["", *textwrap.wrap(explanation, _WIDTH)]
        if self.assessment is None:
            return [*lines, "", "Not assessed: what dropping the rest costs is unknown."]
        shown = replace(self.assessment, names=list(map(visible, self.assessment.names)))
        verdict, *details = repr(shown).split("\n")
        return [*lines, "", *textwrap.wrap(verdict, _WIDTH), *details]

    def _save(self) -> None:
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

        job, keys = self.job, ("name", "finding", "reason")
        return render_report(
            self.selector,
            assessment=self.assessment,
            findings={key: [row[key] for row in job.findings] for key in keys},
            title=job.study.path.absolute().name,
            notes=describe_table(job),
            code=self.request.code(job, self.selector),
            redundancy=redundancy_among_kept(self.selector, job.study.X),
            left_out=job.study.left_out,
        )
