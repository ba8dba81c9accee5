"""How people write numbers, and the lack of one, in a cell."""

import re

#: Missing in a column of any kind.
MISSING = frozenset(
    [
        *("", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    ]
)
#: Missing among numbers, dates or booleans; among words these may mean something.
MISSING_AMONG_VALUES = MISSING | {
    *("na", "Na", "N/a", "n.a.", "N.A.", "NAN", "Nan", "-nan", "Null", "None", "none", "#NV"),
    *("-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "..."),
}
CURRENCY = "[$€£¥₹₩₽]"

_GROUPED = "[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+"
_LAKHS = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"


def _number(decimal: str, *grouped: str) -> str:
    whole = "|".join(
        ["[0-9]+", _GROUPED.format(mark="[ '\N{RIGHT SINGLE QUOTATION MARK}]"), *grouped]
    )
    return rf"^[+-]?(?:(?:{whole})(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?$"


#: A number without its unit, under each decimal mark.
NUMBER = {
    ".": _number(r"\.", _GROUPED.format(mark=","), _LAKHS) + "|^[+-]?(?i:inf|infinity)$",
    ",": _number(",", _GROUPED.format(mark=r"\.")) + "|^[+-]?(?i:inf|infinity)$",
}
#: A code such as 007, which would lose its zeros as a number.
PADDED_CODE = "^0[0-9]+$"

_STARTS_AS_NUMBER = re.compile(rf"(?:[-+(\u2212.,]|{CURRENCY} ?)*\d|[+-]?inf$", re.IGNORECASE)


def starts_as_number(cell: str) -> bool:
    """Whether a cell may be a number, an amount or a date."""
    return bool(_STARTS_AS_NUMBER.match(cell))
