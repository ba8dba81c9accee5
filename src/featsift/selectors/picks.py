"""What a fitted selector chose, read in one way from ours and from others."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from featsift.arrays import BoolArray, FloatArray, IntArray


class Pick(NamedTuple):
    """One run of a selector.

    `order` lists all columns, the selected ones first and then best first; it is None if the
    selector does not rank them.
    """

    support: BoolArray
    order: IntArray | None
    seconds: float


def check_selector(selector: Any) -> None:
    """Refuse anything that cannot be cloned and fitted, or cannot say which columns it kept."""
    tells = hasattr(selector, "get_support") or hasattr(selector, "get_feature_names_out")
    if isinstance(selector, type) or not (tells and hasattr(selector, "get_params")):
        raise TypeError(
            "selector must be an instance of a scikit-learn selector, with fit and get_support, "
            f"or a pipeline that ends in one, not {selector!r}."
        )


def read_pick(selector: Any, names: list[str], seconds: float) -> Pick:
    """The choice of a fitted selector among columns with these names."""
    if hasattr(selector, "get_support"):
        support = np.asarray(selector.get_support(), dtype=bool)
    else:
        kept = list(selector.get_feature_names_out())
        if not hasattr(selector, "feature_names_in_"):
            names = [f"x{column}" for column in range(len(names))]
        if made := [name for name in kept if name not in set(names)]:
            raise ValueError(
                f"{type(selector).__name__} makes new columns, such as {made[0]!r}, so it is no "
                "selector of the columns of X. Encode X first, or put the encoder in the estimator."
            )
        support = np.isin(names, kept)
    last = selector[-1] if isinstance(selector, Pipeline) else selector
    merits = _merits(last)
    if merits is None or merits.shape != support.shape or _drops_earlier(selector, last, support):
        return Pick(support, None, seconds)
    return Pick(support, np.lexsort((-np.nan_to_num(merits, nan=-np.inf), ~support)), seconds)


def _drops_earlier(selector: Any, last: Any, support: BoolArray) -> bool:
    """Whether the last step of a pipeline saw the columns in other places."""
    return last is not selector and not np.array_equal(last.get_support(), support)


def _merits(selector: Any) -> FloatArray | None:
    """One value per column, greater for a better one."""
    if hasattr(selector, "ranking_"):
        return -np.asarray(selector.ranking_, dtype=float)
    if hasattr(selector, "scores_"):
        return np.asarray(selector.scores_, dtype=float)
    model = getattr(selector, "estimator_", None)
    if hasattr(model, "feature_importances_"):
        return np.asarray(getattr(model, "feature_importances_"), dtype=float)  # noqa: B009
    weights = getattr(model, "coef_", None)
    return np.abs(np.atleast_2d(weights)).sum(axis=0) if isinstance(weights, np.ndarray) else None


def stability(supports: BoolArray) -> float | None:
    """Nogueira's measure over runs, one a row; None for one run, or if all kept all or nothing."""
    share = supports.mean() if supports.size else 0
    if len(supports) < 2 or share in (0, 1):
        return None
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))
