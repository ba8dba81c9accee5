"""`report.html`: one file that needs no network."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from featsift.assessment.result import Assessment
from featsift.measures.kept import KeptRedundancy
from featsift.report.code import code_for
from featsift.report.figures import cost_plot, method_plots
from featsift.report.names import counted, visible
from featsift.report.results import check_selector, holder_of, layers, score_meaning
from featsift.report.scores import Scale
from featsift.report.tables import baseline_rows, column_rows
from featsift.report.verdict import alerts_of, audit_notes, read_findings, verdict_of


def render_report(
    selector: Any,
    *,
    assessment: Assessment | None = None,
    findings: Any = None,
    title: str = "Feature selection",
    notes: Sequence[str] = (),
    code: str | None = None,
    redundancy: KeptRedundancy | None = None,
    left_out: Mapping[str, str] | None = None,
) -> str:
    """The page for a fitted selector, drawn from results; nothing is computed from data.

    Parameters
    ----------
    selector : fitted selector of featsift
    assessment : Assessment, optional
        What `assess` said about the selector, on the same columns.
    findings : data frame, optional
        What `audit` returned.
    title : str, optional
    notes : list of str, optional
        Plain text, shown under the verdict.
    code : str, optional
        The text that repeats the run; by default, Python that builds the selector.
    redundancy : KeptRedundancy, optional
        What `redundancy_among_kept` returned.
    left_out : mapping, optional
        The reason, by name, for each column that was set aside before the selector was fitted.
    """
    check_selector(selector, "A report")
    if assessment is not None:
        _check_assessment(assessment, selector._names)
    found = read_findings(findings)
    kept = [selector._names[column] for column in selector.selected_]
    return _template().render(
        title=title,
        methods=[type(layer).__name__ for layer in layers(selector)],
        task=selector.task_.replace("multilabel", "multi-label"),
        verdict=verdict_of(selector, assessment, found),
        alerts=alerts_of(selector, found),
        notes=[*([notes] if isinstance(notes, str) else notes), *audit_notes(found)],
        n_columns=len(selector.support_),
        assessment=assessment,
        scale=assessment and Scale.of(assessment.scoring),
        baselines=assessment and baseline_rows(assessment),
        curve=cost_plot(selector, assessment),
        names=json.dumps(kept, ensure_ascii=False),
        rows=column_rows(selector, assessment, found, left_out or {}),
        is_audited=findings is not None,
        score_meaning=score_meaning(selector),
        explanation=getattr(holder_of(selector, "explanation_"), "explanation_", ""),
        plots=method_plots(selector, assessment, redundancy),
        code=code_for(selector) if code is None else code,
    )


def _check_assessment(assessment: Any, names: list[str]) -> None:
    if not isinstance(assessment, Assessment):
        raise TypeError(f"assessment must be what assess returns, not {type(assessment).__name__}.")
    if assessment.names != names:
        raise ValueError(
            "The assessment was made on other columns than the selector was fitted on."
        )


@cache
def _template() -> Template:
    pages = Environment(
        loader=PackageLoader("featsift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["counted"] = counted
    folder = files("featsift.report") / "templates"
    style, script = (Markup((folder / name).read_text("utf-8")) for name in ("page.css", "page.js"))
    # The page's policy lets the browser run this one script, and fetch nothing.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    fixed = {"style": style, "script": script, "digest": digest, "version": version("featsift")}
    return pages.get_template("page.html", globals=fixed)


def _shown(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
