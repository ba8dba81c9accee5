"""Plots of fitted selectors and assessments.

Each takes `ax=`, makes a new pyplot figure without it, and returns the Matplotlib axes.

>>> from matplotlib.figure import Figure
>>> from sklearn.datasets import load_diabetes
>>> from featsift import MRMR, plot
>>> X, y = load_diabetes(return_X_y=True, as_frame=True)
>>> ax = plot.importances(MRMR().fit(X, y), top=2, ax=Figure().subplots())
>>> [label.get_text() for label in ax.get_yticklabels()]
['bmi', 's5']
"""

from typing import Any

from matplotlib.axes import Axes

from featsift.measures.kept import redundancy_among_kept
from featsift.report import overlap
from featsift.report.columns import TOP, boruta, frequencies, importances
from featsift.report.curves import convergence, pareto_front, score_curve, stages
from featsift.report.race import race
from featsift.report.results import check_selector

__all__ = [
    "boruta",
    "convergence",
    "frequencies",
    "importances",
    "pareto_front",
    "race",
    "redundancy",
    "score_curve",
    "stages",
]


def redundancy(
    selector: Any, X: Any, *, measure: Any = "pearson", top: int = TOP, ax: Axes | None = None
) -> Axes:
    """How much each pair of the `top` best kept columns repeats each other in X.

    `measure` is "pearson", "spearman", "mutual_info" or a function, as in `MRMR`; all are drawn on
    the scale of |r|.
    """
    check_selector(selector, "plot.redundancy")
    return overlap.redundancy(redundancy_among_kept(selector, X, measure=measure, top=top), ax=ax)
