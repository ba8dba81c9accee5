"""Reading a fitted selector, with an error that says what a plot cannot be drawn from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featsift.selectors.base import BaseSelector

SHARE = "Share of the importance"
#: What `scores_` holds, by a fitted attribute that only such methods have.
_MEANINGS = {
    "frequencies_": "Share of the resamples that selected it",
    "shadow_history_": "Share of its rounds in which it beat the shadows",
    "importance_": SHARE,
    "stop_reason_": "Stages survived and last confidence, from 0 to 1",
    "race_": "Place in the winning ranking, from 1 down to 0",
    "path_": "Best score with it, less the best without",
    "scores_std_": "Importance to the model",
    "pvalues_": "Relevance to the target",
}


def check_selector(selector: Any, purpose: str) -> None:
    if not isinstance(selector, BaseSelector):
        hint = " Pass its selection step." if hasattr(selector, "steps") else ""
        raise TypeError(
            f"{purpose} takes a fitted featsift selector, not {type(selector).__name__}.{hint}"
        )
    check_is_fitted(selector)


def layers(selector: Any) -> Iterator[Any]:
    """A selector, then the fitted ones that it wraps."""
    while selector is not None:
        yield selector
        selector = getattr(selector, "selector_", None)


def holder_of(selector: Any, attribute: str) -> Any:
    """The outermost layer that has this fitted attribute, or None."""
    found = (layer for layer in layers(selector) if getattr(layer, attribute, None) is not None)
    return next(found, None)


def require(selector: Any, attribute: str, plot: str, wanted: str) -> Any:
    """`holder_of`, or an error that names what the plot takes."""
    check_selector(selector, f"plot.{plot}")
    if (holder := holder_of(selector, attribute)) is None:
        raise TypeError(
            f"plot.{plot} takes {wanted}; {type(selector).__name__} has no {attribute}."
        )
    return holder


def size_label(selector: Any) -> str:
    return "Columns" if selector.feature_groups is None else "Groups of columns"


def score_meaning(selector: Any) -> str:
    """What a selector's `scores_` are, as the label of an axis."""
    for layer in layers(selector):
        if np.array_equal(layer.scores_, selector.scores_):
            for attribute, meaning in _MEANINGS.items():
                if hasattr(layer, attribute):
                    return meaning
    is_relevance = np.array_equal(selector._details.get("relevance", ()), selector.scores_)
    return _MEANINGS["pvalues_"] if is_relevance else "The method's own score"
