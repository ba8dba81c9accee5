"""Which fast scorer, if any, reproduces an estimator."""

from typing import Any

from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from featsift.data.numeric import NumericEncoder
from featsift.subsets.fast.base import FastScorer
from featsift.subsets.fast.linear import LinearScorer, is_least_squares
from featsift.subsets.fast.logistic import LogisticScorer
from featsift.subsets.fast.neighbors import MLkNNScorer, NeighborScorer
from featsift.subsets.fast.scaling import is_plain_scaler
from featsift.subsets.refit import Refitter

_SCORERS = (LinearScorer, LogisticScorer, NeighborScorer, MLkNNScorer)


def find_fast_scorer(refitter: Refitter) -> FastScorer | None:
    """Types must match exactly: a subclass may fit or predict in its own way."""
    if refitter.scoring.metric is None or refitter.train_weight:
        return None
    model, scaler = _model_and_scaler(refitter.learner.estimator)
    for scorer in _SCORERS:
        if scorer.reproduces(model, refitter):
            return scorer(refitter, model, scaler)
    return None


def limit_on_partitions(estimator: Any, scoring: Any, train_weight: float) -> str | None:
    """Why a search's scores do not follow from sums of products, if they do not."""
    model, scaler = _model_and_scaler(estimator)
    standardizes = type(scaler) is StandardScaler and scaler.with_std
    if not is_least_squares(model) or not (scaler is None or standardizes):
        return "its estimator is not LinearRegression or Ridge, bare or behind a StandardScaler"
    if scoring not in (None, "r2", "neg_mean_squared_error", "neg_root_mean_squared_error"):
        return f"scoring={scoring!r} needs all rows in memory, unlike R^2 and the squared errors"
    return "train_weight needs all rows in memory" if train_weight else None


def _model_and_scaler(estimator: Any) -> tuple[Any, Any]:
    """No model if any other step comes before it."""
    *steps, model = _steps(estimator)
    if steps and _only_fills_gaps(steps[0]):
        del steps[0]  # Subsets with gaps are refitted.
    if len(steps) > 1 or not all(map(is_plain_scaler, steps)):
        return None, None
    return model, steps[0] if steps else None


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if step not in (None, "passthrough")] or [None]


def _only_fills_gaps(step: Any) -> bool:
    if type(step) is NumericEncoder:
        return True
    return type(step) is SimpleImputer and str(step.missing_values) == "nan"
