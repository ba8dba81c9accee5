"""Plots with a row per column."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from featsift.arrays import Array, IntArray
from featsift.assessment.result import Assessment
from featsift.parameters import check_number
from featsift.report.results import SHARE, check_selector, holder_of, require, score_meaning
from featsift.report.scores import number_text
from featsift.report.style import DROPPED, INK, KEPT, MARK, legend, name_rows, start

TOP = 20
#: A score this many times the next, as a leak's can be, would flatten every other bar.
_OFF_THE_SCALE = 1e4


def importances(selector: Any, *, top: int = TOP, ax: Axes | None = None) -> Axes:
    """The scores of the `top` best-ranked columns, kept and dropped.

    Whiskers are one standard deviation over the folds, rounds or models, where there were several.
    """
    check_selector(selector, "plot.importances")
    rows, values, spread = _leaders(selector.ranking_, top), selector.scores_, None
    if (boruta := holder_of(selector, "importance_history_")) is not None:
        history = np.ma.masked_invalid(boruta.importance_history_)
        values, spread = history.mean(axis=0).filled(0), history.std(axis=0).filled(0)
    elif (holder := holder_of(selector, "scores_std_")) is not None:
        spread = holder.scores_std_
    ax, is_kept = start(ax, len(rows), grid="x"), selector.support_[rows]
    values = _within_scale(ax, values[rows])
    _bars(ax, values, {"Kept": (is_kept, KEPT), "Dropped": (~is_kept, DROPPED)})
    if spread is not None:
        whiskers = {"fmt": "none", "ecolor": INK, "elinewidth": 1, "label": "± 1 s.d."}
        ax.errorbar(values, range(len(rows)), xerr=spread[rows], **whiskers)  # type: ignore[arg-type]
    label = SHARE if boruta else score_meaning(selector)
    is_share = label == SHARE
    return _finish(ax, selector._names, rows, label, is_share)


def boruta(selector: Any, *, top: int = TOP, ax: Axes | None = None) -> Axes:
    """Each column's importance over the rounds of a `Boruta`, against the shadows that it met.

    A dot is the median, a bar the middle half, and a line the whole range. Up to a quarter of
    the `top` rows are saved for the best columns that were not confirmed.
    """
    fitted = require(selector, "shadow_history_", "boruta", "a Boruta")
    check_number("top", top, 1, whole=True)
    order = np.argsort(fitted.ranking_)
    order = order[np.isfinite(fitted.importance_history_[0, order])]
    confirmed, others = order[fitted.confirmed_[order]], order[~fitted.confirmed_[order]]
    rows = np.append(confirmed[: top - min(top // 4, len(others))], others)[:top]
    ax = start(ax, len(rows), grid="x")
    low, median, high = np.percentile(fitted.shadow_history_, [25, 50, 75])
    ax.axvspan(low, high, color=INK, alpha=0.15, linewidth=0)
    ax.axvline(median, color=INK, linewidth=1, linestyle="--", label="Shadows")
    for verdict, color in {"confirmed": KEPT, "tentative": MARK, "rejected": DROPPED}.items():
        if len(places := np.flatnonzero(getattr(fitted, f"{verdict}_")[rows])):
            shares = fitted.importance_history_[:, rows[places]]
            least, low, median, high, most = np.nanpercentile(shares, range(0, 101, 25), axis=0)
            ax.hlines(places, least, most, color=color, linewidth=1)
            ax.hlines(places, low, high, color=color, linewidth=4)
            ax.plot(median, places, "o", color=color, mec="white", ms=6, label=verdict.title())
    # The decisions are made near the shadows, far below the strongest columns.
    ax.set_xscale("symlog", linthresh=max(float(fitted.shadow_history_.mean()), 0.001))
    ax.xaxis.set_minor_locator(NullLocator())
    _finish(ax, fitted._names, rows, SHARE, True)
    legend(ax, 2 if len(ax.lines) > 3 else 3)
    ticks = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1])
    is_apart = (ticks == 0) | (ticks >= fitted.shadow_history_.mean() / 3)
    ax.set_xticks(ticks[is_apart & (ticks <= ax.get_xlim()[1])])
    ax.tick_params(axis="x", labelsize="small")
    return ax


def frequencies(result: Any, *, top: int = TOP, ax: Axes | None = None) -> Axes:
    """How often the `top` most often selected columns were selected.

    `result` is an `Assessment`, a `StabilitySelector`, or a recursive selector whose folds chose.
    """
    threshold = None
    if isinstance(result, Assessment):
        names, shares, is_kept, runs = result.names, np.array(result.frequencies), None, "folds"
    else:
        check_selector(result, "plot.frequencies")
        names, is_kept = result._names, result.support_
        if holder_of(result, "frequencies_") is None and (
            recursive := holder_of(result, "fold_supports_")
        ):
            shares, runs = recursive.fold_supports_.mean(axis=0), "folds"
        else:
            wanted = "an Assessment or a StabilitySelector"
            stable = require(result, "frequencies_", "frequencies", wanted)
            shares, runs = stable.frequencies_, "resamples"
            threshold = stable.threshold
    rows = _leaders(-shares, top)
    ax = start(ax, len(rows), grid="x")
    if is_kept is None:
        ax.barh(range(len(rows)), shares[rows], height=0.7, color=KEPT)
    else:
        groups = {"Kept": (is_kept[rows], KEPT), "Dropped": (~is_kept[rows], DROPPED)}
        _bars(ax, shares[rows], groups)
    if threshold is not None:
        ax.axvline(threshold, color=INK, linewidth=1, linestyle="--", label="Threshold")
    ax.set_xlim(0, 1.02)
    return _finish(ax, names, rows, f"Share of the {runs} that selected it", True)


def _leaders(ranks: Array, top: int) -> IntArray:
    check_number("top", top, 1, whole=True)
    return np.argsort(ranks, kind="stable")[:top]


def _within_scale(ax: Axes, values: Array) -> Array:
    """Bars that are off the scale are cut short, and carry their value."""
    sizes = np.unique(values[(values > 0) & np.isfinite(values)])
    jumps = np.flatnonzero(sizes[1:] / _OFF_THE_SCALE > sizes[:-1])
    jumps = jumps[sizes[jumps] > 1]  # Beside a score of zero, give or take rounding, all are large.
    end = 1.4 * (sizes[jumps[0]] if len(jumps) else sizes[-1] if len(sizes) else 1)
    for row in np.flatnonzero(values > end).tolist():
        text = f"{number_text(values[row])} \N{RIGHTWARDS ARROW}\N{NO-BREAK SPACE}"
        ax.text(end, row, text, ha="right", va="center_baseline", color="white", size="small")
    return np.where(values > -np.inf, np.minimum(values, end), np.nan)


def _bars(ax: Axes, values: Array, groups: dict[str, tuple[Array, str]]) -> None:
    for label, (is_member, color) in groups.items():
        if is_member.any():
            ax.barh(np.flatnonzero(is_member), values[is_member], 0.7, color=color, label=label)


def _finish(ax: Axes, names: list[str], rows: IntArray, label: str, is_share: bool) -> Axes:
    name_rows(ax, [names[row] for row in rows], rows)
    ax.set_xlabel(label)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
    if is_share:
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    if ax.get_legend_handles_labels()[0]:
        legend(ax, 3)
    return ax
