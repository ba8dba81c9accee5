"""Which fast scorer, if any, reproduces an estimator."""

from functools import partial
from typing import Any, TypeAlias

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from featsift.subsets.fast.base import FastScorer
from featsift.subsets.fast.encoded import EncodedScorer, is_plain_encoder
from featsift.subsets.fast.linear import LinearScorer, is_least_squares
from featsift.subsets.fast.logistic import LogisticScorer
from featsift.subsets.fast.neighbors import MLkNNScorer, NeighborScorer
from featsift.subsets.fast.scaling import is_plain_scaler
from featsift.subsets.refit import Refitter

Scorer: TypeAlias = FastScorer | EncodedScorer

_SCORERS = (LinearScorer, LogisticScorer, NeighborScorer, MLkNNScorer)


def find_fast_scorer(refitter: Refitter) -> Scorer | None:
    """Types must match exactly: a subclass may fit or predict in its own way."""
    if refitter.scoring.metric is None or refitter.train_weight:
        return None
    encoder, scaler, model = _parts(refitter.learner.estimator)
    kind = next((kind for kind in _SCORERS if kind.reproduces(model, refitter)), None)
    if kind is None:
        return None
    scorer_for = partial(kind, model=model, scaler=scaler)
    # Rows of one level are all equally near, and scikit-learn has its own way to choose among them.
    has_ties = kind is NeighborScorer and refitter.learner.data.levels
    if encoder is not None and not has_ties and EncodedScorer.suits(encoder, refitter):
        return EncodedScorer(kind.name, refitter, encoder, scorer_for)
    return scorer_for(refitter)


def limit_on_partitions(estimator: Any, scoring: Any, train_weight: float) -> str | None:
    """Why a search's scores do not follow from sums of products, if they do not."""
    _, scaler, model = _parts(estimator)
    standardizes = type(scaler) is StandardScaler and scaler.with_std
    if not is_least_squares(model) or not (scaler is None or standardizes):
        return "its estimator is not LinearRegression or Ridge, bare or behind a StandardScaler"
    if scoring not in (None, "r2", "neg_mean_squared_error", "neg_root_mean_squared_error"):
        return f"scoring={scoring!r} needs all rows in memory, unlike R^2 and the squared errors"
    return "train_weight needs all rows in memory" if train_weight else None


def _parts(estimator: Any) -> tuple[Any, Any, Any]:
    """The encoder, the scaler and the model; no model if any other step comes before it."""
    *steps, model = _steps(estimator)
    encoder = steps.pop(0) if steps and is_plain_encoder(steps[0]) else None
    if len(steps) > 1 or not all(map(is_plain_scaler, steps)):
        return None, None, None
    return encoder, steps[0] if steps else None, model


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if step not in (None, "passthrough")] or [None]
