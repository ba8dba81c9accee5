"""Recursive feature elimination."""

from dataclasses import dataclass

from featsift.selectors.boosted.improvement import shrink_while_better
from featsift.selectors.boosted.path import shrink
from featsift.selectors.boosted.recursive import RecursiveSelector
from featsift.selectors.boosted.walk import Step, Walk


@dataclass(kw_only=True, eq=False, repr=False)
class RecursiveElimination(RecursiveSelector):
    """Fit a model, drop the columns that it relies on least, and fit again.

    Parameters
    ----------
    estimator : estimator, optional
        The model; LightGBM by default. Early stopping is asked for in its own settings.
    rule : {"path", "improvement"}, default="path"
        "path" scores a range of sizes and takes the smallest within one paired standard error of
        the best. "improvement" takes a step only if the score does not fall.
    step : "adaptive", int or float, default="adaptive"
        The columns dropped at a time: a number, or a share of all. "adaptive" halves them, then
        takes small steps near the size to be chosen.
    min_features_to_select : int, default=1
        No smaller subset is tried.
    importance : {"auto", "gain", "split", "coefficient", "shap", "permutation"}, default="auto"
        "auto" is gain for trees and the standardised coefficient for linear models. It is
        permutation for any other model. When `fit` gets `groups`, it is the loss on held-out
        groups from averaging a column out of the predictions.
    importance_rows : {"auto", "training", "held_out"}, default="auto"
        Where SHAP values and permutations are measured; "auto" holds rows out for permutation
        only. They are set apart from a fold's training rows, so none of them scores it.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" leaves the number to `rule`.
    cv, scoring, time_budget, checkpoint, keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    path_ : list of points
        One per size tried, with `n_features`, `support`, `score` and `std`.
    history_ : sequence of points
        The steps in the order taken.
    search_score_ : float
        The validation score at the chosen size. It is optimistic, since it chose that size.
    scores_ : array
        Each column's share of the importance in the last model that ranked it.
    fold_supports_ : array of shape (n_folds, n_columns), or None
        With "path", the columns that each fold chose from its own training rows.
    importance_ : str
        The kind of importance used.
    n_fits_ : int
        The number of models that the search fitted.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from featsift import RecursiveElimination
    >>> X, y = make_friedman1(500, 20, random_state=0)
    >>> RecursiveElimination(cv=3).fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    def _walk(self, walk: Walk, floor: int, stride: int | None) -> Step | None:
        size = walk.candidates.size
        if self.rule == "improvement":
            return shrink_while_better(walk, size or floor, stride, size is not None)
        shrink(walk, size or floor, stride, size is not None)
        return None
