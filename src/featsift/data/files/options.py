"""What a caller can say about a file that does not say it itself."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from featsift.parameters import check_choice, check_number, suggest


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each option settles one ambiguity, and the message for that ambiguity names it."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    skip_rows: tuple[int, ...] = ()
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    sheet: str | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        """Check a caller's keywords; None stands for one that was not given."""
        known = [field.name for field in fields(cls)]
        for name in given:
            if name not in known:
                raise TypeError(f"There is no reading option {name!r}.{suggest(name, known)}")
        given = {name: value for name, value in given.items() if value is not None}
        given["skip_rows"] = listed(given.get("skip_rows", ()))
        for name in ("missing", "text"):
            given[name] = tuple(map(str, listed(given.get(name, ()))))
        if given.get("separator") in ("tab", "\\t"):  # A real tab is hard to type in a shell.
            given["separator"] = "\t"
        return cls(**given)

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, (None, ".", ","))
        check_choice("date_order", self.date_order, (None, "dmy", "mdy", "ymd"))
        if self.header_row is not None:
            check_number("header_row", self.header_row, 0, whole=True)
        for row in self.skip_rows:
            check_number("skip_rows", row, 1, whole=True)
        mark = self.separator
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise ValueError(f"separator must be one character or 'tab', not {mark!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"encoding {self.encoding!r} is no known text encoding.") from None


def listed(value: Any) -> tuple[Any, ...]:
    """One value or several, as a tuple."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
