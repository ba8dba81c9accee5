"""What `assess` returns: plain values that print, pickle and pass through JSON."""

from dataclasses import dataclass, fields
from html import escape
from typing import Any, Literal, NamedTuple, Self

#: What an assessment concludes; docs/assessment.md gives the rule behind each.
Outcome = Literal["no_signal", "keep_all", "better", "no_loss", "inconclusive"]

_ROWS = {
    "selected": "selected columns",
    "all": "all columns",
    "random": "as many random columns",
    "none": "no columns",
}
_HEADER = ("", "held-out score", "lead of the selection", "95% interval")
_N_LISTED = 10


class Interval(NamedTuple):
    """The selection's mean lead over a baseline, with its 95% interval; positive is better."""

    mean: float
    low: float
    high: float


class CurvePoint(NamedTuple):
    """The held-out score of each fold's own best `n_features` columns, with its 95% interval."""

    n_features: int
    score: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Assessment:
    """How a selector does on rows that it never saw. Greater scores are better.

    Attributes
    ----------
    task, scoring, model : str
        The task, and the names of the metric and of the model that was scored.
    n_rows : int
    names : list of str
        All columns, in input order.
    score, score_all, score_random, score_none : float
        Mean held-out scores with the selected columns, all columns, as many random columns, and
        no columns.
    fold_scores : dict of lists
        The same per fold, under "selected", "all", "random" and "none".
    versus_all, versus_random, versus_none : Interval
        The selection's lead over each baseline.
    n_selected : list of int
        How many columns each fold selected.
    frequencies : list of float
        Per column, the share of folds that selected it.
    stability : float or None
        Nogueira's measure: 1 if all folds agree, near 0 for random picks. None if every fold
        selected everything, or nothing.
    curve : list of CurvePoint
        The held-out score against the number of columns, by rising size.
    has_signal : bool
        Whether the columns predict the target better than chance.
    signal_p_value : float
        Of the test behind `has_signal`, which holds from 0.05 down.
    tolerance : float
        The largest drop in score that counts as no loss.
    outcome : str
        "no_signal", "keep_all", "better", "no_loss" or "inconclusive".
    verdict : str
        The outcome as one sentence.
    """

    task: str
    scoring: str
    model: str
    n_rows: int
    names: list[str]
    score: float
    score_all: float
    score_random: float
    score_none: float
    fold_scores: dict[str, list[float]]
    versus_all: Interval
    versus_random: Interval
    versus_none: Interval
    n_selected: list[int]
    frequencies: list[float]
    stability: float | None
    curve: list[CurvePoint]
    has_signal: bool
    outcome: Outcome
    verdict: str
    signal_p_value: float = 1.0
    tolerance: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        """The same in the types of strict JSON; intervals and points become objects."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        parsed: dict[str, Any] = {
            name: Interval(**values[name]) for name in values if name.startswith("versus_")
        }
        parsed["curve"] = [CurvePoint(**point) for point in values["curve"]]
        return cls(**values | parsed)

    def __repr__(self) -> str:
        rows = [_HEADER, *self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for label, *cells in rows
        ]
        return "\n".join([self.verdict, "", *lines, "", *self._notes()])

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{title}</th>" for title in _HEADER)
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in self._rows())
        return (
            f"<p><strong>{escape(self.verdict)}</strong></p>"
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
            f"<p>{'<br>'.join(map(escape, self._notes()))}</p>"
        )

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = [(_ROWS["selected"], f"{self.score:.4g}", "", "")]
        for name in ("all", "random", "none"):
            score, lead = getattr(self, f"score_{name}"), getattr(self, f"versus_{name}")
            interval = f"{lead.low:+.3g} to {lead.high:+.3g}"
            rows.append((_ROWS[name], f"{score:.4g}", f"{lead.mean:+.3g}", interval))
        return rows

    def _notes(self) -> list[str]:
        sizes = " to ".join(map(str, sorted({min(self.n_selected), max(self.n_selected)})))
        stability = "" if self.stability is None else f"; stability {self.stability:.2f}"
        by_frequency = sorted(zip(self.names, self.frequencies, strict=True), key=lambda p: -p[1])
        often = [f"{name} ({share:.0%})" for name, share in by_frequency[:_N_LISTED] if share]
        folds = f"{len(self.n_selected)} fold{'s' * (len(self.n_selected) > 1)}"
        return [
            f"{self.scoring} of {self.model} on {folds} of {self.n_rows} rows",
            f"Selected per fold: {sizes} of {len(self.names)} columns{stability}",
            f"Most often: {', '.join(often) or 'none'}",
        ]


def _plain(value: Any) -> Any:
    if isinstance(value, Interval | CurvePoint):
        return value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
