"""The models of our own choice: quick to fit, and steady from one subset to the next."""

from collections.abc import Mapping
from typing import Any, Self

from sklearn.pipeline import make_pipeline

from featsift.data.dataset import Dataset
from featsift.data.numeric import NumericEncoder
from featsift.models.mlknn import MLkNN

#: About a quarter of the work of LightGBM's own settings, and nearly their score. Such short fits
#: gain nothing from threads of their own.
_LIGHT = {"n_estimators": 30, "learning_rate": 0.25, "num_leaves": 20, "max_bin": 63, "n_jobs": 1}
#: Without a penalty on their leaves, such steep steps fit the noise, and a noise column can move
#: the score by more than a weak true one.
_MOST_PENALTY, _ROWS_PER_PENALTY = 20, 10


def default_judge(data: Dataset) -> Any:
    """Light trees, or ML-kNN for a label matrix."""
    if data.task != "multilabel":
        return light_trees(data, {})
    if data.has_words or data.has_gaps:
        return make_pipeline(NumericEncoder(), _UnweightedMLkNN())
    return _UnweightedMLkNN()


def light_trees(data: Dataset, of_judge: Mapping[str, Any]) -> dict[str, Any]:
    """Settings of the default model. Those of a judge that is lighter still are followed."""
    # Each class has trees of its own, which learn from its share of the rows.
    n_rivals = data.target.n_outputs - 1 if data.task == "classification" else 1
    penalty = min(_MOST_PENALTY / max(1, n_rivals), data.n_rows / _ROWS_PER_PENALTY)
    light = _LIGHT | {"reg_lambda": penalty}
    own = {"n_estimators": 100, "num_leaves": 31, **of_judge}
    if own["n_estimators"] * own["num_leaves"] >= light["n_estimators"] * light["num_leaves"]:
        return light
    return {name: own.get(name, value) for name, value in light.items()}


class _UnweightedMLkNN(MLkNN):
    """Row weights count in the scores. A warning about a model of our choice would only confuse."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(X, y)
