"""The caller's `scoring`, or the default one, tied to a `Dataset`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from featsift.arrays import Array, FloatArray, IntArray
from featsift.data.blocks import dense
from featsift.data.dataset import Dataset
from featsift.models.bare_booster import model_name
from featsift.models.batch_metrics import METRICS, Metric, Response
from featsift.models.learner import Learner
from featsift.models.splits import Fold
from featsift.parameters import suggest

_FEW_ROWS = 1000
_TEMPERED = "neg_tempered_log_loss"


@dataclass(frozen=True, eq=False)
class Scoring:
    """Scores a fitted model on rows of `data`; greater is better.

    One of `metric` and `scorer` is set: a formula of ours, which also takes a fold that lacks a
    class, or a scikit-learn scorer.
    """

    name: str
    data: Dataset
    metric: Metric | None = None
    scorer: Any = None

    @classmethod
    def resolve(cls, scoring: Any, learner: Learner, folds: list[Fold] | None = None) -> "Scoring":
        """None is log loss (balanced accuracy without probabilities), R^2, or label-ranking
        average precision; R^2 gives way to squared error where `folds` hold out single rows."""
        data = learner.data
        if callable(scoring):
            return cls("custom", data, scorer=scoring)
        name = _default_name(learner, folds) if scoring is None else scoring
        if not isinstance(name, str):
            raise ValueError(f"scoring must be None, a name or a callable, not {scoring!r}.")
        metric = METRICS[data.task].get(name)
        if metric is not None and (not metric.is_binary or _second_is_positive(name, data)):
            return cls(name, data, metric)
        if name not in get_scorer_names():
            hint = suggest(name, [*get_scorer_names(), *METRICS[data.task]])
            raise ValueError(f"scoring={name!r} is no known metric for {data.task}.{hint}")
        return cls(name, data, scorer=get_scorer(name))

    def steadied(self, n_rows: int) -> "Scoring":
        """On few rows, the tempered log loss in place of the plain one.

        There a model is the more overconfident the more columns it has, and the plain log loss
        would prefer one column to the many that tell the classes apart better. With groups,
        overconfidence is what exposes a column that names the group, so it is not forgiven.
        """
        if self.name != "neg_log_loss" or n_rows >= _FEW_ROWS or self.data.groups is not None:
            return self
        return Scoring(_TEMPERED, self.data, METRICS["classification"][_TEMPERED])

    @property
    def best_possible(self) -> float | None:
        """The score of a perfect model; None where that is unknown."""
        if self.name in ("custom", "mutual_info_score", "positive_likelihood_ratio"):
            return None
        return 0.0 if self.name.startswith("neg_") else 1.0

    @cached_property
    def classes(self) -> Array:
        """All classes, sorted as scikit-learn sorts them."""
        return np.unique(self.data.target.original)

    @cached_property
    def truth(self) -> Array:
        """The target, with classes as positions in `classes`."""
        y = self.data.target.original
        return np.searchsorted(self.classes, y) if self.data.task == "classification" else y

    def __call__(self, model: Any, X: Any, rows: IntArray) -> float:
        """The score of `model` on X, which holds these rows of the data."""
        data = self.data
        if self.metric is not None:
            score = self.measure(self.respond(model, X, self.metric.response)[None], rows)[0]
        else:
            options = {} if data.weights is None else {"sample_weight": data.weights[rows]}
            score = self.scorer(model, X, data.target.original[rows], **options)
        if not np.isfinite(score):
            raise ValueError(
                f"scoring={self.name!r} gave {score} for {model_name(model)} on {len(rows)} "
                "rows, so subsets cannot be compared."
            )
        return float(score)

    def measure(self, outputs: Array, rows: IntArray) -> FloatArray:
        """One score per model, from their stacked outputs of the kind that `metric` takes."""
        assert self.metric is not None
        return self.metric.measure(self.truth[rows], outputs, self.shares(rows))

    def shares(self, rows: IntArray) -> FloatArray:
        """The weights of these rows, scaled to sum to 1."""
        weights = np.ones(len(rows)) if self.data.weights is None else self.data.weights[rows]
        return weights / weights.sum()

    def usable(self, folds: list[Fold]) -> list[Fold]:
        """The folds on which a model can be fitted and this score is defined."""
        kept = [fold for fold in folds if self.is_usable(*fold)]
        if not kept:
            raise ValueError(
                f"No fold of cv can be scored with {self.name!r}: each has too few rows, or one "
                "class only, on one of its sides."
            )
        return kept

    def is_usable(self, train: IntArray, test: IntArray) -> bool:
        """Whether a model can be fitted on `train` and this score is defined on `test`."""
        if (weights := self.data.weights) is not None:
            train, test = train[weights[train] > 0], test[weights[test] > 0]
        if not len(train) or len(test) < 1 + (self.name == "r2"):
            return False
        if self.data.task != "classification":
            return True
        ranks = self.name.startswith(("roc_auc", "average_precision"))
        return bool(np.ptp(self.truth[train]) and (np.ptp(self.truth[test]) or not ranks))

    def respond(self, model: Any, X: Any, response: Response) -> Array:
        """The model's output on X, in the form that `measure` takes."""
        task = self.data.task
        if response == "prediction":
            predicted = model.predict(X)
            if task == "multilabel":
                return dense(predicted)
            predicted = np.ravel(predicted)
            return predicted if task == "regression" else np.searchsorted(self.classes, predicted)
        if task == "multilabel":
            return label_scores(model, X)
        if response == "ranking" and hasattr(model, "decision_function"):
            return np.asarray(model.decision_function(X))
        known = np.asarray(model.predict_proba(X))
        probabilities = np.zeros((len(known), len(self.classes)))
        probabilities[:, np.searchsorted(self.classes, model.classes_)] = known
        return probabilities[:, 1] if response == "ranking" else probabilities


def label_scores(model: Any, X: Any) -> FloatArray:
    """One value per row and label from any multi-label model; greater is likelier."""
    methods = ("predict_proba", "decision_function", "predict")
    values = getattr(model, next(name for name in methods if hasattr(model, name)))(X)
    if isinstance(values, list):  # One array per label, with one column if the label is constant.
        pairs = zip(values, model.classes_, strict=True)
        return np.column_stack([part @ (np.asarray(classes) == 1) for part, classes in pairs])
    return dense(values)


def _second_is_positive(name: str, data: Dataset) -> bool:
    """scikit-learn takes the class 1 for the positive one, except in AUC, where either will do."""
    classes = np.unique(data.target.original).tolist()
    return len(classes) == 2 and (name == "roc_auc" or classes[1] == 1)


def _default_name(learner: Learner, folds: list[Fold] | None) -> str:
    if learner.data.task == "multilabel":
        return "label_ranking_average_precision"
    if learner.data.task == "regression":
        has_single_rows = any(len(test) < 2 for _, test in folds or [])
        return "neg_mean_squared_error" if has_single_rows else "r2"
    has_probabilities = learner.estimator is None or hasattr(learner.estimator, "predict_proba")
    return "neg_log_loss" if has_probabilities else "balanced_accuracy"
