"""Text that spells dates or amounts."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?\s*", re.ASCII)
_FEW_LEVELS = 10


def as_seconds(text: str | None) -> float:
    """An ISO date as seconds from 1970; NaN for any other text."""
    if text is not None and _ISO_DATE.match(text):
        with suppress(ValueError):  # Shaped like a date, such as the part number 1234-56-78.
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return math.nan


def as_number(text: str | None) -> float:
    """A plain number; NaN for any other text."""
    return float(text) if text is not None and _NUMBER.fullmatch(text) else math.nan


def are_dates(texts: list[str]) -> bool:
    return bool(texts) and not any(math.isnan(as_seconds(text)) for text in texts)


def are_amounts(texts: list[str], n_rows: int) -> bool:
    """Whether the different texts of so many rows are measurements, which a blank has made text.

    Codes can have fractions too, but they repeat. Whole numbers may be identifiers.
    """
    if len(texts) <= max(_FEW_LEVELS, n_rows / 2):
        return False
    written = [text for text in texts if text.strip()]
    return all(map(_NUMBER.fullmatch, written)) and any(float(text) % 1 for text in written)
