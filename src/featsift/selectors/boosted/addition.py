"""Recursive feature addition."""

from dataclasses import dataclass

from featsift.selectors.boosted.improvement import grow_while_better
from featsift.selectors.boosted.path import grow
from featsift.selectors.boosted.recursive import RecursiveSelector
from featsift.selectors.boosted.walk import Step, Walk


@dataclass(kw_only=True, eq=False, repr=False)
class RecursiveAddition(RecursiveSelector):
    """Rank the columns by a model of them all, then add them in that order.

    Parameters
    ----------
    rule : {"path", "improvement"}, default="path"
        "path" scores a range of sizes and takes the smallest within one paired standard error of
        the best. "improvement" keeps an addition only if the score rises, so it can skip a column
        that repeats an earlier one.
    step : "adaptive", int or float, default="adaptive"
        The columns added at a time: a number, or a share of all. "adaptive" doubles them, then
        takes small steps near the size to be chosen.
    min_features_to_select : int, default=1
        The size of the first subset.
    estimator, importance, importance_rows, n_features_to_select
        As in `RecursiveElimination`, which also lists the fitted attributes.
    cv, scoring, time_budget, checkpoint, keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import RecursiveAddition
    >>> X, y = make_friedman1(600, 20, random_state=0)
    >>> selector = RecursiveAddition().fit(X[:400], y[:400], eval_set=(X[400:], y[400:]))
    >>> selector.get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    def _walk(self, walk: Walk, floor: int, stride: int | None) -> Step | None:
        size = walk.candidates.size
        ceiling = size or walk.candidates.n_units
        if self.rule == "improvement":
            return grow_while_better(walk, floor, ceiling, stride, size is not None)
        grow(walk, floor, ceiling, stride, size is not None)
        return None
