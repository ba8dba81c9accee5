"""Finding installed fonts for names in any script."""

from functools import cache
from pathlib import Path

from matplotlib import font_manager


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Families that have the characters which the current font lacks, and those that none has."""
    missing, families = set(text) - _characters(None), []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        if not missing:
            break
        # Last Resort has a box for every character.
        is_plain = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
        # Finding a family is slow, so the file is asked first. The list may outlive a file.
        is_likely = is_plain and Path(font.fname).exists() and missing & _characters_in(font.fname)
        if is_likely and (found := missing & _characters(font.name)):
            missing -= found
            families.append(font.name)
    return families, missing


def _characters(family: str | None) -> frozenset[str]:
    wanted = font_manager.FontProperties(family=family and [family])
    return _characters_in(font_manager.findfont(wanted))


@cache
def _characters_in(path: str) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))
