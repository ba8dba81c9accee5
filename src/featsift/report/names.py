"""Users' text, made safe to show."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from unicodedata import category, east_asian_width

#: Control codes, halves of surrogate pairs, and marks that reverse the text after them.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
#: Of a shared start, this much is shown before the first difference.
_CONTEXT = 4


def visible(text: str) -> str:
    r"""With what cannot be shown spelt as in Python.

    >>> print(visible("net\nprice"))
    net\nprice
    """
    return _UNSHOWABLE.sub(lambda match: repr(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def labels_for(names: Sequence[str], width: int) -> list[str]:
    """Names no wider than so many small Latin letters.

    The middle goes, as names often differ at the end; if they differ in the middle, the start goes.

    >>> labels_for(["boiler_temperature_lag_12", "age"], 16)
    ['boiler_t…_lag_12', 'age']
    >>> labels_for(["heating_unit_3_outlet_hourly", "heating_unit_7_outlet_hourly"], 16)
    ['…nit_3_o…_hourly', '…nit_7_o…_hourly']
    """
    texts = [visible(name) for name in names]
    labels, sharing = [_shortened(text, width) for text in texts], defaultdict(list)
    for place, label in enumerate(labels):
        sharing[label].append(place)
    for places in sharing.values():
        characters = zip(*(texts[place] for place in places), strict=False)
        skip = len(list(takewhile(lambda each: len(set(each)) == 1, characters))) - _CONTEXT
        if len(places) > 1 and skip > 1:
            for place in places:
                labels[place] = _shortened(f"…{texts[place][skip:]}", width)
    return labels


def _shortened(text: str, width: int) -> str:
    if _fitting(text, width) == text:
        return text
    return f"{_fitting(text, width // 2)}…{_fitting(text[::-1], (width - 1) // 2)[::-1]}"


def _fitting(text: str, width: float) -> str:
    for end, character in enumerate(text):
        width -= _width(character)
        if width < 0:
            return text[:end]
    return text


def _width(character: str) -> float:
    if category(character) in ("Mn", "Me", "Cf"):
        return 0
    if east_asian_width(character) in "WF" or character in "MW@%":
        return 1.8
    return 1.25 if character.isupper() or character in "mw" else 1
