"""The rows of the page's two tables."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from featsift.assessment.result import Assessment
from featsift.report.names import counted
from featsift.report.scores import Scale, number_text
from featsift.report.verdict import Finding


class ColumnRow(NamedTuple):
    #: Empty for a column that the selector never saw.
    rank: str
    name: str
    is_kept: bool
    score: str
    #: The share of the assessment's folds that selected the column.
    frequency: str
    reason: str
    findings: list[Finding]


class BaselineRow(NamedTuple):
    label: str
    score: str
    #: "ahead" or "behind" where the interval excludes zero.
    standing: str = ""
    lead: str = ""
    interval: str = ""


def column_rows(
    selector: Any,
    assessment: Assessment | None,
    findings: list[Finding],
    left_out: Mapping[str, str],
) -> list[ColumnRow]:
    """Every column, best first; then those that the selector never saw."""
    findings_of = defaultdict(list)
    for finding in findings:
        findings_of[finding.name].append(finding)
    names, scores = selector._names, selector.scores_.tolist()
    ranked = [
        ColumnRow(
            str(rank),
            names[column],
            bool(selector.support_[column]),
            number_text(scores[column]),
            f"{assessment.frequencies[column]:.0%}" if assessment else "",
            selector._reasons[column],
            findings_of.get(names[column], []),
        )
        for rank, column in enumerate(np.argsort(selector.ranking_).tolist(), start=1)
    ]
    unseen = dict.fromkeys(findings_of, "not given to the selector") | dict(left_out)
    seen = set(names)
    return ranked + [
        ColumnRow("", name, False, "", "", reason, findings_of.get(name, []))
        for name, reason in unseen.items()
        if name not in seen
    ]


def baseline_rows(assessment: Assessment) -> list[BaselineRow]:
    """The selection, then what it is compared with. A positive lead is always good."""
    scale = Scale.of(assessment.scoring)
    rows = [BaselineRow("Selected columns", scale.text(assessment.score))]
    labels = {
        "all": f"All {counted(len(assessment.names), 'column')}",
        "random": "As many at random",
        "none": "No columns",
    }
    for key, label in labels.items():
        score, lead = getattr(assessment, f"score_{key}"), getattr(assessment, f"versus_{key}")
        standing = "ahead" if lead.low > 0 else "behind" if lead.high < 0 else ""
        mean, low, high = (number_text(value, signed=True) for value in lead)
        rows.append(BaselineRow(label, scale.text(score), standing, mean, f"{low} to {high}"))
    return rows
