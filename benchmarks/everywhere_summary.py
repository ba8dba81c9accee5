"""The tables and the plot of benchmarks/everywhere.py."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.everywhere_cells import CONTAINERS, SHAPES
from benchmarks.harness import print_table


def join(wanted, ours, peers):
    """A row per cell. `lead` is the peer's time over ours; `spread` is ours over the cheapest
    container's."""
    results = pd.DataFrame(wanted)
    results["ms"] = [1000 * ours[cell][0] for cell in wanted]
    seconds, results["stopped"] = zip(*(peers.get(c, (np.nan, False)) for c in wanted), strict=True)
    results["peer_ms"] = 1000 * np.array(seconds)
    results["lead"] = results.peer_ms / results.ms
    alike = results[results.container.isin(CONTAINERS)].groupby(["path", "table", "task"]).ms
    results["cheapest_ms"] = alike.transform("min").where(alike.transform("size") > 1)
    results["spread"] = results.ms / results.cheapest_ms
    return results


def figure(value):
    """Two significant digits, but every digit before the point."""
    if np.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def print_cells(results):
    rows = (
        [*row[:4], figure(row.ms), ">" * row.stopped + figure(row.peer_ms), figure(row.lead)]
        for row in results.itertuples(index=False)
    )
    print_table(["Path", "Table", "Task", "Container", "ms", "Peer, ms", "Lead"], rows)


def print_paths(results):
    """Per path and table: the median time, and in brackets the smallest lead over the peer."""

    def of_table(own):
        if own.lead.isna().all():
            return figure(own.ms.median())
        worst = own.loc[own.lead.idxmin()]
        lead = ">" * bool(worst.stopped) + figure(worst.lead)
        return f"{figure(own.ms.median())} ({f'**{lead}**' if worst.lead < 1 else lead})"

    def of_path(name, own):
        tables = [of_table(own[own.table == table]) for table in SHAPES]
        if own.spread.isna().all():
            return name, *tables, ""
        worst = own.loc[own.spread.idxmax()]
        where = f"**{figure(worst.spread)}** {worst.table} {worst.container}"
        return name, *tables, where if worst.spread > 2 else figure(worst.spread)

    rows = (of_path(name, own) for name, own in results.groupby("path", sort=False))
    print_table(["Path", *(table.title() for table in SHAPES), "Containers"], rows)
    targets = {
        "No slower than the peer": results.ms - results.peer_ms,
        "Within twice the cheapest container": results.ms - 2 * results.cheapest_ms,
    }
    rows = (
        [name, excess.count(), (excess <= 0).sum(), excess.between(0, 2, "right").sum()]
        for name, excess in targets.items()
    )
    print_table(["Target", "Cells", "Met", "Missed by under 2 ms"], rows)


def draw(results, path):
    """A dot for each cell that has a peer."""
    shown = results.dropna(subset="lead")
    names = shown.groupby("path").lead.median().sort_values().index
    canvas = Figure(figsize=(7.5, 1.2 + 0.19 * len(names)), layout="constrained")
    axes = canvas.subplots()
    for offset, (table, marker) in enumerate(zip(SHAPES, "os^", strict=True), start=-1):
        for is_stopped in (False, True):
            own = shown[(shown.table == table) & (shown.stopped == is_stopped)]
            rows, colour = names.get_indexer(own.path) + offset / 5, f"C{offset + 1}"
            style = {"mfc": "none"} if is_stopped else {"label": table}
            axes.plot(own.lead, rows, marker, color=colour, markersize=3.5, alpha=0.8, **style)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", ylim=(-0.7, len(names) - 0.3))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Peer's time / featsift's (hollow: the peer was stopped, so at least)")
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.grid(axis="y", alpha=0.25)
    axes.legend(loc="lower right", fontsize=8)
    canvas.savefig(path, dpi=100)
