"""Plots of a search or an assessment as it went."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from featsift.arrays import Array
from featsift.assessment.result import Assessment
from featsift.report.results import check_selector, holder_of, require, size_label
from featsift.report.scores import Scale
from featsift.report.style import DROPPED, INK, KEPT, MARK, count_axis, legend, start

_SEARCHES = "a search, such as SequentialSelector or RecursiveElimination"
_MAX_DOTS, _MAX_MARKERS, _MAX_TICKS = 600, 40, 8


def score_curve(result: Any, *, ax: Axes | None = None) -> Axes:
    """The score against the number of columns.

    `result` is an `Assessment`, whose scores are held out, or a fitted search, whose own scores
    are optimistic. Both can share one `ax`.
    """
    if isinstance(result, Assessment):
        return _held_out_curve(result, start(ax))
    check_selector(result, "plot.score_curve")
    if has_score_curve(result) and holder_of(result, "path_") is None:
        return _staged_curve(holder_of(result, "stop_reason_"), start(ax))
    search = require(result, "path_", "score_curve", f"an Assessment, or {_SEARCHES}")
    ax, scale = start(ax), Scale.of(search.scoring_)
    sizes, scores, spread = _gather(search.path_, "n_features", "score", "std")
    scores = scale.shown(scores)
    _line(ax, sizes, scores, "Search's own (optimistic)", color=INK, linestyle="--")
    ax.fill_between(sizes, scores - spread, scores + spread, color=INK, alpha=0.12, linewidth=0)
    _mark_choice(ax, search, "n_features", scale)
    return _finish(ax, size_label(search), scale, "optimistic")


def has_score_curve(selector: Any) -> bool:
    """Whether it scored subsets of its own. PG-GFE does so only to choose a size."""
    staged = holder_of(selector, "stop_reason_")
    return bool(holder_of(selector, "path_") or (staged and staged.history_[0].score is not None))


def pareto_front(selector: Any, *, ax: Axes | None = None) -> Axes:
    """The subsets of an `NSGA2Selector` that no smaller one matches, among all that it scored."""
    search = require(selector, "pareto_front_", "pareto_front", "an NSGA2Selector")
    ax, scale = start(ax), Scale.of(search.scoring_)
    sizes, _, scores = _scored(search)
    _dots(ax, sizes, scale.shown(scores))
    sizes, scores = _gather(search.pareto_front_, "n_features", "score")
    _line(ax, sizes, scale.shown(scores), "Pareto front", color=KEPT, drawstyle="steps-post")
    _mark_choice(ax, search, "n_features", scale)
    return _finish(ax, size_label(search), scale, "optimistic", 3)


def convergence(selector: Any, *, ax: Axes | None = None) -> Axes:
    """The best score that a search had seen, of any size, against the subsets it had scored."""
    search = require(selector, "n_evaluations_", "convergence", _SEARCHES)
    ax, scale = start(ax), Scale.of(search.scoring_)
    _, numbers, scores = _scored(search)
    _dots(ax, numbers, scale.shown(scores))
    best = np.maximum.accumulate(scores)
    turns = np.append(np.flatnonzero(np.diff(best, prepend=-np.inf)), len(best) - 1)
    counts = np.append(numbers[turns[:-1]], search.n_evaluations_ - 1)
    ax.step(counts, scale.shown(best[turns]), where="post", color=KEPT, label="Best so far")
    _mark_choice(ax, search, "evaluation", scale)
    # A few hopeless subsets would flatten the line.
    if (worst := min(best[0], np.percentile(scores, 10))) < best[-1]:
        margin = 0.06 * (best[-1] - worst)
        ax.set_ylim(*sorted(scale.shown(np.array([worst - margin, best[-1] + margin]))))
    return _finish(ax, "Subsets scored", scale, "optimistic", 3)


def stages(selector: Any, *, ax: Axes | None = None) -> Axes:
    """PG-GFE's stages: the size after each, the survivors' confidence, and its drift.

    The band holds the middle half of the survivors. Drift has an axis of its own on the right.
    """
    staged = require(selector, "stop_reason_", "stages", "a PGGFE")
    ax = start(ax)
    sizes, confidence, drift = _gather(staged.history_, "n_features", "confidence", "drift")
    low, median, high = np.nanpercentile(confidence, [25, 50, 75], axis=1)
    _line(ax, sizes, median, "Confidence", color=KEPT)
    ax.fill_between(sizes, low, high, color=KEPT, alpha=0.15, linewidth=0)
    right = ax.twinx()
    for axes, count in [(right, len(sizes)), (ax, 0)]:  # The empty line stands in the legend.
        _line(axes, sizes[1:count], drift[1:count], "Drift", color=MARK, linestyle=":")
    right.spines[["top", "left", "bottom"]].set_visible(False)
    right.set(ylabel="Drift of the confidence", ylim=(0, 1.1 * drift.max() or 1))
    ax.set_ylabel("Survivors' confidence (median)")
    # A stage removes a share of the survivors, so a log scale spaces the stages evenly.
    ax.set_xscale("log")
    count_axis(ax, f"{size_label(staged)} left, stage by stage")
    ax.set_xticks(sizes[:: -1 - len(sizes) // _MAX_TICKS])
    ax.set_xlim(1.08 * sizes[0], sizes[-1] / 1.08)
    legend(ax)
    return ax


def _held_out_curve(assessment: Assessment, ax: Axes) -> Axes:
    scale = Scale.of(assessment.scoring)
    sizes, *values = _gather(assessment.curve, "n_features", "score", "low", "high")
    scores, low, high = map(scale.shown, values)
    _line(ax, sizes, scores, "Held out", color=KEPT)
    ax.fill_between(sizes, low, high, color=KEPT, alpha=0.15, linewidth=0)
    ax.axhline(scale.shown(assessment.score_all), color=INK, lw=1, ls=":", label="All columns")
    if size := np.mean(assessment.n_selected):
        _mark(ax, size, scale.shown(assessment.score), "Selection", marker="D")
    return _finish(ax, "Columns", scale, "held out", 3)


def _staged_curve(selector: Any, ax: Axes) -> Axes:
    sizes, scores = _gather(selector.history_, "n_features", "score")
    _line(ax, sizes, scores, "Search's own (optimistic)", color=INK, linestyle="--")
    _mark(ax, sizes[-1], scores[-1], "Chosen")
    scale = Scale.of("label_ranking_average_precision")
    return _finish(ax, size_label(selector), scale, "optimistic")


def _gather(points: Any, *fields: str) -> list[Array]:
    return [np.array([getattr(point, field) for point in points]) for field in fields]


def _scored(search: Any) -> tuple[Array, Array, Array]:
    """Sizes, places in the search, and scores. A long log is a sample, which may lack the best."""
    runs = [(batch.sizes, at, folds.mean(axis=1)) for batch, at, folds in search.history_.runs]
    best = _gather(search.path_, "n_features", "evaluation", "score")
    sizes, numbers, scores = map(np.concatenate, zip(*runs, best, strict=True))
    rows = np.unique(numbers, return_index=True)[1]
    return sizes[rows], numbers[rows], scores[rows]


def _line(ax: Axes, x: Array, y: Array, label: str, **options: Any) -> None:
    ax.plot(x, y, marker="o" if len(x) <= _MAX_MARKERS else "", ms=3.5, label=label, **options)


def _dots(ax: Axes, x: Array, y: Array) -> None:
    stride = -(-len(x) // _MAX_DOTS)
    ax.plot(x[::stride], y[::stride], ".", ms=4, color=DROPPED, alpha=0.7, label="Subsets")


def _mark(ax: Axes, x: Any, y: float, label: str, marker: str = "o") -> None:
    ax.plot(x, y, marker, ms=8, color=MARK, markeredgecolor="white", label=label, zorder=5)


def _mark_choice(ax: Axes, search: Any, field: str, scale: Scale) -> None:
    """A search that was cut short may have chosen a subset that it never scored."""
    for point in search.path_:
        if np.array_equal(point.support, search.support_):
            _mark(ax, getattr(point, field), scale.shown(point.score), "Chosen")


def _finish(ax: Axes, x_label: str, scale: Scale, kind: str, n_entries: int = 2) -> Axes:
    """On axes that hold both kinds of score, only the legend tells them apart."""
    label, before = f"{scale.heading}, {kind}", ax.get_ylabel()
    metrics = dict.fromkeys([before.partition(", ")[0], scale.heading])
    ax.set_ylabel(label if before in ("", label) else " and ".join(metrics))
    count_axis(ax, x_label)
    legend(ax, n_entries)
    return ax
