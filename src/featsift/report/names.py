"""Users' text, made safe to show."""

import re
from unicodedata import combining, east_asian_width

#: Control codes, halves of surrogate pairs, and marks that reverse the text after them.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    r"""With what cannot be shown spelt as in Python.

    >>> print(visible("net\nprice"))
    net\nprice
    """
    return _UNSHOWABLE.sub(lambda match: repr(match[0])[1:-1], text)


def shortened(name: str, width: int) -> str:
    """No wider than so many Latin letters. The middle goes, as names often differ at the end.

    >>> shortened("temperature_of_the_boiler_lag_12", 16)
    'temperat…_lag_12'
    """
    name = visible(name)
    if _fitting(name, width) == name:
        return name
    return f"{_fitting(name, width // 2)}…{_fitting(name[::-1], (width - 1) // 2)[::-1]}"


def _fitting(text: str, width: int) -> str:
    for end, character in enumerate(text):
        width -= 0 if combining(character) else 1 + (east_asian_width(character) in "WF")
        if width < 0:
            return text[:end]
    return text
