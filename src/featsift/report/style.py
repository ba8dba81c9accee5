"""The look that all plots share. It is set on the axes, never on Matplotlib's global state."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from featsift.report.names import shortened

#: These stay apart for colour-blind readers, and in grey print.
KEPT, DROPPED, MARK, INK, GRID = "#1f6fb2", "#b4bcc6", "#d9730d", "#48525e", "#e6e9ed"
_NAME_WIDTH = 26


class BrowserFigure(Figure):
    """A figure whose text a browser will draw, with fonts of its own."""


def start(ax: Axes | None, n_rows: int | None = None, grid: Any = "y") -> Axes:
    """The caller's axes, or those of a new pyplot figure, without their frame."""
    if ax is None:
        from matplotlib import pyplot  # It picks a backend, which the page must never do.

        height = 4.2 if n_rows is None else 1.2 * height_for(n_rows)
        ax = pyplot.subplots(figsize=(6.4, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=GRID)
    return ax


def height_for(n_rows: int) -> float:
    """Inches for a plot with a named row per column."""
    return 1.1 + 0.175 * max(n_rows, 6)


def legend(ax: Axes, n_columns: int = 2) -> None:
    """Above the axes, where it hides nothing."""
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=n_columns,
        frameon=False,
        borderaxespad=0.2,
        columnspacing=1.2,
        handlelength=1.5,
    )


def count_axis(ax: Axes, label: str) -> None:
    """Whole numbers along x, on a log scale if those drawn so far span a wide range."""
    low, high = ax.dataLim.intervalx
    if low > 0 and high > 30 * low:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
        ax.xaxis.set_minor_locator(NullLocator())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel(label)


def name_ticks(axis: Axis, names: Sequence[str], **options: Any) -> None:
    """A tick per name, which is never read as mathematics or TeX."""
    labels = [shortened(name, _NAME_WIDTH) for name in names]
    families = [
        *rcParams["font.family"],
        *_fallback_fonts("".join(labels) * (not isinstance(axis.figure, BrowserFigure))),
    ]
    axis.set_ticks(
        range(len(labels)), labels, parse_math=False, usetex=False, family=families, **options
    )
    axis.set_tick_params(length=0)


def _fallback_fonts(text: str) -> list[str]:
    """Installed fonts with the characters that the current one lacks."""
    current = font_manager.findfont(font_manager.FontProperties())
    missing, families = set(map(ord, text)) - _characters(current), []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        if not missing:
            break
        is_plain = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
        if is_plain and (found := missing & _characters(font.fname)):
            missing -= found
            families.append(font.name)
    return families


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
