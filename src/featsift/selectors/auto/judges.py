"""The models of our own choice: quick to fit, and steady from one subset to the next."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.pipeline import make_pipeline

from featsift.data.dataset import Dataset
from featsift.data.numeric import NumericEncoder
from featsift.models.bare_booster import DEFAULT_ROUNDS
from featsift.models.mlknn import MLkNN

#: About a quarter of the work of LightGBM's own settings, and nearly their score. Such short fits
#: gain nothing from threads of their own.
_LIGHT = {"n_estimators": 30, "learning_rate": 0.25, "num_leaves": 20, "max_bin": 63, "n_jobs": 1}
#: Without a penalty on their leaves, such steep steps fit the noise, and a noise column can move
#: the score by more than a weak true one.
_MOST_PENALTY, _ROWS_PER_PENALTY = 20, 10
#: A class is rare with less than this part of an even share.
_RARE = 0.4
_DEFAULT_LEAVES = 31


def default_judge(data: Dataset) -> Any:
    """Light trees, or ML-kNN for a label matrix."""
    if data.task != "multilabel":
        return light_trees(data, {})
    if data.has_words or data.has_gaps:
        return make_pipeline(NumericEncoder(), _UnweightedMLkNN())
    return _UnweightedMLkNN()


def light_trees(data: Dataset, of_judge: Mapping[str, Any]) -> dict[str, Any]:
    """Settings of the default model. Those of a judge that is lighter still are followed."""
    light = _LIGHT | {"reg_lambda": _penalty(data)}
    own = {name: of_judge[name] for name in light if of_judge.get(name) is not None}
    n_leaves = own.get("n_estimators", DEFAULT_ROUNDS) * own.get("num_leaves", _DEFAULT_LEAVES)
    return light | own if n_leaves < light["n_estimators"] * light["num_leaves"] else light


def _penalty(data: Dataset) -> float:
    if data.task != "classification":
        return min(_MOST_PENALTY, data.n_rows / _ROWS_PER_PENALTY)
    # Each class has trees of its own, which a penalty would keep from learning a rare one.
    shares = np.bincount(data.target.values, data.share)
    shares = shares[shares > 0]
    balance = min(1.0, float(shares.min()) * len(shares) / _RARE) ** 2
    return balance * min(_MOST_PENALTY / max(1, len(shares) - 1), data.n_rows / _ROWS_PER_PENALTY)


class _UnweightedMLkNN(MLkNN):
    """Row weights count in the scores. A warning about a model of our choice would only confuse."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(X, y)
