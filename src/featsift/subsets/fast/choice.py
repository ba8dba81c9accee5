"""Which fast scorer, if any, reproduces an estimator."""

from typing import Any

from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from featsift.data.numeric import NumericEncoder
from featsift.subsets.fast.base import FastScorer
from featsift.subsets.fast.linear import LinearScorer
from featsift.subsets.fast.logistic import LogisticScorer
from featsift.subsets.fast.neighbors import MLkNNScorer, NeighborScorer
from featsift.subsets.fast.scaling import is_plain_scaler
from featsift.subsets.refit import Refitter

_SCORERS = (LinearScorer, LogisticScorer, NeighborScorer, MLkNNScorer)


def find_fast_scorer(refitter: Refitter) -> FastScorer | None:
    """Types must match exactly: a subclass may fit or predict in its own way."""
    if refitter.scoring.metric is None or refitter.train_weight:
        return None
    *steps, model = _steps(refitter.learner.estimator)
    if steps and _only_fills_gaps(steps[0]):
        del steps[0]  # Subsets with gaps are refitted.
    if len(steps) > 1 or not all(map(is_plain_scaler, steps)):
        return None
    for scorer in _SCORERS:
        if scorer.reproduces(model, refitter):
            return scorer(refitter, model, steps[0] if steps else None)
    return None


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if step not in (None, "passthrough")] or [None]


def _only_fills_gaps(step: Any) -> bool:
    if type(step) is NumericEncoder:
        return True
    return type(step) is SimpleImputer and str(step.missing_values) == "nan"
