"""The top of the page: the decision, and what should give a reader pause."""

from collections import Counter
from typing import Any, Literal, NamedTuple

import numpy as np

from featsift.assessment.result import Assessment
from featsift.report.names import counted
from featsift.report.results import layers
from featsift.report.scores import Scale

Tone = Literal["good", "caution", "danger", "plain"]

_OUTCOMES: dict[str, tuple[str, Tone]] = {
    "better": ("Better than all columns", "good"),
    "no_loss": ("No loss", "good"),
    "inconclusive": ("Inconclusive", "caution"),
    "keep_all": ("Dropping columns has a cost", "caution"),
    "no_signal": ("No better than chance", "danger"),
}
_ADVICE = "If it is unknown at the time of prediction, drop it and run again."
_FATES: dict[str, tuple[Tone, str]] = {
    "kept": ("danger", f"It was kept. {_ADVICE}"),
    "dropped": ("danger", f"It was not kept, but may have swayed the scores. {_ADVICE}"),
    "left out": ("caution", "It was left out, so nothing on this page relies on it."),
}
_NOUNS = {"identifier": "identifier", "copy": "copied column"}
#: Leaks beyond these are counted; the table marks every one.
_MOST_LEAKS = 5


class Finding(NamedTuple):
    """A row of `audit`."""

    name: str
    kind: str
    reason: str


class Verdict(NamedTuple):
    label: str
    tone: Tone
    headline: str
    sentence: str


class Alert(NamedTuple):
    tone: Tone
    lead: str
    text: str


def read_findings(table: Any) -> list[Finding]:
    """The rows of `audit`'s frame, whichever library made it."""
    if table is None:
        return []
    parts = (np.asarray(table[part]).tolist() for part in ("name", "finding", "reason"))
    return list(map(Finding, *parts))


def verdict_of(selector: Any, assessment: Assessment | None, findings: list[Finding]) -> Verdict:
    """The assessment's outcome, which a kept leak overrules."""
    n_kept, n_columns = len(selector.selected_), len(selector.support_)
    share = f"{n_kept:,} of {counted(n_columns, 'column')}"
    if assessment is None:
        sentence = "The selection was not scored on held-out rows, so its cost is unknown."
        verdict = Verdict("Not assessed", "plain", f"{share} selected", sentence)
    else:
        (label, tone), headline = _OUTCOMES[assessment.outcome], f"{share} selected"
        if assessment.outcome == "no_signal":
            headline = "No signal found in these columns"
        elif assessment.outcome == "keep_all" and assessment.versus_all.high >= 0:
            label, tone = "Nothing was dropped in any fold", "plain"
        elif assessment.outcome == "keep_all":
            headline = f"Keep more than {share}" if n_kept < n_columns else f"Keep {share}"
        elif tone == "good" and assessment.score <= assessment.score_none:
            label, tone = "No better than a constant", "caution"
        elif tone == "good" and n_kept:
            headline = f"Keep {share}"
        metric = Scale.of(assessment.scoring).label
        sentence = assessment.verdict.replace(f" in {assessment.scoring} ", f" in {metric} ")
        verdict = Verdict(label, tone, headline, sentence)
    kept = _kept_names(selector)
    if any(finding.kind == "leak" and finding.name in kept for finding in findings):
        headline = f"{share} selected, with a suspected leak"
        return Verdict("Check before use", "danger", headline, verdict.sentence)
    return verdict


def alerts_of(selector: Any, findings: list[Finding]) -> list[Alert]:
    """Leaks first, kept ones on top; then kept identifiers, and a run that ended early."""
    kept, seen, alerts = _kept_names(selector), set(selector._names), []
    leaks = [finding for finding in findings if finding.kind == "leak"]
    for name, _, reason in sorted(leaks, key=lambda leak: leak.name not in kept)[:_MOST_LEAKS]:
        tone, fate = _FATES["kept" if name in kept else "dropped" if name in seen else "left out"]
        text = f"{reason[0].upper()}{reason[1:]}. {fate}"
        alerts.append(Alert(tone, f"Suspected leak: {name}", text))
    if (n_more := len(leaks) - _MOST_LEAKS) > 0:
        lead = f"{counted(n_more, 'more suspected leak')}"
        alerts.append(Alert(alerts[-1].tone, lead, "The table of columns marks each."))
    for name, kind, reason in findings:
        if kind == "identifier" and name in kept:
            text = f"It looks like one ({reason}), and would say nothing about new rows."
            alerts.append(Alert("caution", f"An identifier was kept: {name}", text))
    cut_short = "This is the best selection found until then."
    if selector.interrupted_:
        alerts.append(Alert("caution", "The run was interrupted", cut_short))
    elif ran_out_of_time(selector):
        alerts.append(Alert("caution", "The time budget ran out", cut_short))
    return alerts


def audit_notes(findings: list[Finding]) -> list[str]:
    """A count of the findings that are no leaks, if there are any."""
    counts = Counter(finding.kind for finding in findings if finding.kind != "leak")
    flaws = [counted(count, _NOUNS.get(kind, f"{kind} column")) for kind, count in counts.items()]
    return [f"The audit flagged {', '.join(flaws)}; the table marks each."] if flaws else []


def ran_out_of_time(selector: Any) -> bool:
    return any(
        getattr(layer, "timed_out_", False) or getattr(layer, "stop_reason_", "") == "time"
        for layer in layers(selector)
    )


def _kept_names(selector: Any) -> set[str]:
    return {selector._names[column] for column in selector.selected_}
