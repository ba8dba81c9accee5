"""Which plots a page shows, and what their captions say."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from featsift.assessment.result import Assessment
from featsift.measures.kept import KeptRedundancy
from featsift.report import columns, curves, overlap
from featsift.report.drawing import HEIGHT, draw
from featsift.report.race import race
from featsift.report.results import holder_of
from featsift.report.style import height_for

#: More named rows than this make a plot hard to read; the table has them all.
_TOP = 15
_OPTIMISTIC = "These scores chose the columns, so they are optimistic."


class Plot(NamedTuple):
    key: str
    title: str
    caption: str
    svg: Markup


def cost_plot(selector: Any, assessment: Assessment | None) -> Plot | None:
    """The held-out curve, or else the search's own if it has one."""
    if assessment is None:
        return _own_curve(selector) if curves.has_score_curve(selector) else None
    caption = (
        "Each fold ranked the columns on its training rows alone and was scored on the rest. "
        "The band is the 95% interval."
    )
    title = "Held-out score by number of columns"
    return _plot("curve", title, caption, partial(curves.score_curve, assessment))


def method_plots(
    selector: Any, assessment: Assessment | None, redundancy: KeptRedundancy | None
) -> list[Plot]:
    """The method's own plot, the columns' scores and the overlap among the kept."""
    height = height_for(min(_TOP, len(selector.support_)))
    plots = _own_plots(selector, height)
    if assessment is not None and curves.has_score_curve(selector) and len(selector.support_) > 1:
        plots += [] if {"pareto", "stages"} & _keys(plots) else [_own_curve(selector)]
    if holder_of(selector, "race_") or "stages" in _keys(plots):  # Their scores are only places.
        if assessment is not None:
            caption = "A column that few folds chose has stand-ins, or was chosen by luck."
            plots.append(_frequencies(assessment, caption, height))
    elif not {"boruta", "frequencies"} & _keys(plots):
        caption = "In the order of their rank. A column can score well and still add nothing new."
        importances = partial(columns.importances, selector, top=_TOP)
        plots.append(_plot("importances", "The leading columns", caption, importances, height))
    if redundancy is not None and (count := len(redundancy.names)) > 1:
        caption = "A dark cell marks two kept columns that say nearly the same."
        if count < redundancy.n_kept:
            caption += f" These are the best {count} of {redundancy.n_kept:,}."
        title, cells = "Overlap among the kept columns", partial(overlap.redundancy, redundancy)
        plots.append(_plot("redundancy", title, caption, cells, height_for(max(count, 10))))
    return plots


def _own_plots(selector: Any, height: float) -> list[Plot]:
    if holder_of(selector, "frequencies_"):
        caption = "The selector was fitted again on each resample of the rows."
        return [_frequencies(selector, caption, height)]
    if (auto := holder_of(selector, "race_")) and auto.race_:
        caption = (
            "In each fold every method ranked the columns, and the model scored its leaders. "
            "A line is one standard error."
        )
        return [_plot("race", "The race between methods", caption, partial(race, selector))]
    if holder_of(selector, "shadow_history_"):
        caption = (
            "A column is confirmed when it keeps beating shuffled copies, the shadows. "
            "A dot is the median over the rounds, and a bar the middle half."
        )
        ranges = partial(columns.boruta, selector, top=_TOP)
        return [_plot("boruta", "Columns against their shadows", caption, ranges, height)]
    if holder_of(selector, "stop_reason_"):
        caption = (
            "Each point is a stage. The band holds the middle half of the survivors; "
            "drift is how far their confidence moved in that stage."
        )
        return [_plot("stages", "PG-GFE's stages", caption, partial(curves.stages, selector))]
    if holder_of(selector, "pareto_front_"):
        caption = f"The subsets that no smaller one matches. {_OPTIMISTIC}"
        return [_plot("pareto", "Pareto front", caption, partial(curves.pareto_front, selector))]
    if (search := holder_of(selector, "path_")) is not None and hasattr(search, "max_evaluations"):
        caption = f"A line that still improves at its end asks for a longer search. {_OPTIMISTIC}"
        progress = partial(curves.convergence, selector)
        return [_plot("convergence", "How the search converged", caption, progress)]
    return []


def _keys(plots: list[Plot]) -> set[str]:
    return {plot.key for plot in plots}


def _frequencies(result: Any, caption: str, height: float) -> Plot:
    bars = partial(columns.frequencies, result, top=_TOP)
    return _plot("frequencies", "How often each was selected", caption, bars, height)


def _own_curve(selector: Any) -> Plot:
    band = ", ± 1 s.d. over the folds" if holder_of(selector, "path_") else ""
    caption = f"The best subset that the search saw at each size{band}. {_OPTIMISTIC}"
    title = "The search's own score by number of columns"
    return _plot("path", title, caption, partial(curves.score_curve, selector))


def _plot(
    key: str, title: str, caption: str, plot: Callable[..., object], height: float = HEIGHT
) -> Plot:
    return Plot(key, title, caption, draw(plot, key, height))
