"""How a score reads to a person: `neg_log_loss` of -0.31 is a log loss of 0.31."""

import math
from dataclasses import dataclass
from typing import Any, Self

_WORDS = {"r2": "R²", "roc": "ROC", "auc": "AUC", "f1": "F1", "brier": "Brier", "d2": "D²"}
_LABELS = {
    "custom": "custom score",
    "label_ranking_average_precision": "label-ranking precision",
    "neg_hamming_loss": "Hamming loss",
}


@dataclass(frozen=True)
class Scale:
    """A metric's name, and its values with the sign that people know them by.

    >>> scale = Scale.of("neg_log_loss")
    >>> scale.label, scale.text(-0.31), scale.direction
    ('log loss', '0.3100', 'lower is better')
    """

    label: str
    lower_is_better: bool

    @classmethod
    def of(cls, scoring: str) -> Self:
        words = [_WORDS.get(word, word) for word in scoring.removeprefix("neg_").split("_")]
        return cls(_LABELS.get(scoring, " ".join(words)), scoring.startswith("neg_"))

    @property
    def direction(self) -> str:
        return "lower is better" if self.lower_is_better else "higher is better"

    @property
    def heading(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def shown(self, score: Any) -> Any:
        """A score or an array of them."""
        return 0 - score if self.lower_is_better else score  # Unlike -score, this gives no -0.

    def text(self, score: float) -> str:
        return number_text(self.shown(score))


def number_text(value: float, *, signed: bool = False) -> str:
    """Four decimals or significant digits, with no exponent in everyday magnitudes."""
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "\N{MINUS SIGN}∞"}.get(value, "")
    size, sign = abs(value), "+" if signed and value else ""
    decimals = sum(size < 10**power for power in range(4))
    form = ".2e" if size >= 1e12 or 0 < size < 1e-4 else f",.{decimals}f"
    return f"{value + 0.0:{sign}{form}}".replace("-", "\N{MINUS SIGN}")
