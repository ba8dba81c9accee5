"""The plot of redundancy among the kept columns."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from featsift.measures.kept import KeptRedundancy
from featsift.report.style import INK, KEPT, name_rows, start

_BLUES = LinearSegmentedColormap.from_list("blues", ["#f1f5f9", "#8dbbe0", KEPT, "#0c3557"], 10)
#: Up to this many columns, each cell has room for its value, and no key is needed.
_MOST_WITH_VALUES = 8


def redundancy(measured: KeptRedundancy, *, ax: Axes | None = None) -> Axes:
    """A cell for each pair of columns, darker the more they repeat each other.

    Names stand on the left with a number, and only the numbers along the bottom.
    """
    if (count := len(measured.names)) < 2:
        raise ValueError(f"plot.redundancy needs two kept columns or more, not {count}.")
    ax, places = start(ax, count, grid=None), np.arange(count)
    below = np.ma.masked_where(places[:, None] <= places, measured.values)[:, :-1]
    edges = np.arange(count + 1) - 0.5
    cells = ax.pcolormesh(edges[:-1], edges, below, cmap=_BLUES, vmin=0, vmax=1, ec="white", lw=0.5)
    name_rows(ax, measured.names, measured.columns, numbered=True)
    ax.set_xticks(places[:-1], map(str, places[1:]), size="small")
    ax.tick_params(axis="x", length=0)
    ax.spines[:].set_visible(False)
    ax.set_xlabel("Redundancy, on the scale of |r|")
    if count > _MOST_WITH_VALUES:
        key = ax.inset_axes((0.55, 0.95, 0.4, 0.03))
        ax.figure.colorbar(cells, key, orientation="horizontal", ticks=[0, 0.5, 1], format="%g")
        key.spines[:].set_visible(False)
        return ax
    for (row, column), value in np.ma.ndenumerate(below):
        color = "white" if value >= 0.5 else INK
        ax.text(column, row, f"{value:.2f}", ha="center", va="center", color=color, size="small")
    return ax
