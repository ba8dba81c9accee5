"""The plot of the methods that an `AutoSelector` raced."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from featsift.report.results import require
from featsift.report.scores import Scale
from featsift.report.style import DROPPED, INK, KEPT, MARK, legend, name_rows, start

_COLORS = {"won": MARK, "merged": KEPT, "lost": INK, "dropped early": DROPPED}


def race(selector: Any, *, ax: Axes | None = None) -> Axes:
    """How far each method of an `AutoSelector` trailed the winner, with a paired standard error."""
    auto = require(selector, "race_", "race", "an AutoSelector")
    if not (entries := auto.race_):
        raise ValueError("plot.race has nothing to draw: this AutoSelector compared no methods.")
    ax = start(ax, len(entries), grid="x")
    for outcome, color in _COLORS.items():
        rows = [row for row, entry in enumerate(entries) if entry.outcome == outcome]
        if rows:
            gaps, errors = zip(*[(entries[r].behind, entries[r].error) for r in rows], strict=True)
            ax.errorbar(gaps, rows, xerr=errors, fmt="none", ecolor=color, elinewidth=1.5)
            ax.plot(gaps, rows, "o", ms=8, color=color, mec="white", label=outcome.capitalize())
    name_rows(ax, [entry.method for entry in entries], range(len(entries)))
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.set_xlabel(f"Behind the winner, in {Scale.of(auto.scoring_).label}")
    legend(ax, 4)
    return ax
