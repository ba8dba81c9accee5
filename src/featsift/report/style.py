"""The look that all plots share. It is set on the axes, never on Matplotlib's global state."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import bidirectional

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from featsift.report.fonts import fonts_for
from featsift.report.names import labels_for

#: These stay apart for colour-blind readers, and in grey print.
KEPT, DROPPED, MARK, INK, GRID = "#1f6fb2", "#b4bcc6", "#d9730d", "#48525e", "#e6e9ed"
_NAME_WIDTH = 25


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
    else:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel(label)


def name_rows(
    ax: Axes, names: Sequence[str], columns: Iterable[int], numbered: bool = False
) -> None:
    """A row per name from the top down. A name is never read as mathematics or TeX.

    One that no installed font can write gives way to its column's index; names that look the same
    once shortened get the index too.
    """
    labels = labels_for(names, _NAME_WIDTH)
    families, missing = fonts_for("" if isinstance(ax.figure, BrowserFigure) else "".join(labels))
    counts = Counter(labels)
    for row, (label, column) in enumerate(zip(labels, columns, strict=True)):
        if not missing.isdisjoint(label):
            labels[row] = f"column {column}"
        elif counts[label] > 1 and not numbered:
            labels[row] = f"{_closed(label)} [{column}]"
    if numbered:
        labels = [f"{_closed(label)} ({row + 1})" for row, label in enumerate(labels)]
    as_text = {"parse_math": False, "usetex": False, "family": rcParams["font.family"] + families}
    ax.set_yticks(range(len(labels)), labels, **as_text)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(labels) - 0.4, -0.6)


def _closed(label: str) -> str:
    """What follows a name that runs right to left must not be drawn into it."""
    mark = "\N{LEFT-TO-RIGHT MARK}" * any(bidirectional(each) in ("R", "AL") for each in label)
    return f"{mark}{label}{mark}"
