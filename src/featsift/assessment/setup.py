"""The task, model, metric and folds of an assessment, from the caller and else the selector."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from featsift.assessment.held_out import HeldOut
from featsift.data.dataset import Dataset
from featsift.data.numeric import NumericEncoder
from featsift.models.inner_split import is_in_time_order
from featsift.models.learner import Learner
from featsift.models.mlknn import MLkNN
from featsift.models.scoring import Scoring
from featsift.models.splits import Fold, make_folds
from featsift.models.workers import Workers
from featsift.parameters import check_number
from featsift.selectors.base import task_of_model
from featsift.selectors.rerun import has_gaps, has_words


def setting_of(selector: Any, name: str) -> Any:
    """A selector's parameter, else that of the selector inside it; None if neither sets it."""
    if isinstance(selector, Pipeline):
        return setting_of(selector[-1], name)
    value = getattr(selector, name, None)
    if value is not None and not (isinstance(value, str) and value == "auto"):
        return value
    return setting_of(selector.selector, name) if hasattr(selector, "selector") else None


def model_of(selector: Any) -> Any:
    """The selector's own model, if it has one that can be scored."""
    model = setting_of(selector, "estimator")
    if not (hasattr(model, "predict") or isinstance(model, Mapping)):
        return None
    # Earlier steps were written for all columns, and the model may not work without them.
    return None if isinstance(selector, Pipeline) and len(selector) > 1 else model


def build_data(X: Any, y: Any, task: str, model: Any, weights: Any, groups: Any) -> Dataset:
    """The task is settled here, once, so that no fold can take another view of y."""
    task = task_of_model(model, y) if task == "auto" else task
    return Dataset.build(X, y, task=task, sample_weight=weights, groups=groups)


def outer_folds(
    cv: Any, n_repeats: int, data: Dataset, seed: int, own_cv: Any = None
) -> list[Fold]:
    """Five folds by default, unless the selector's `own_cv` shows that time matters."""
    check_number("n_repeats", n_repeats, 1, whole=True)
    if cv is None and not _is_count(own_cv) and is_in_time_order(make_folds(own_cv, data, seed)):
        cv = own_cv
    if n_repeats > 1 and not _is_count(cv):
        raise ValueError("n_repeats reshuffles a number of folds; it cannot repeat a splitter.")
    folds = [fold for repeat in range(n_repeats) for fold in make_folds(cv, data, seed + repeat)]
    if any(np.isin(test, train).any() for train, test in folds):
        raise ValueError("A fold of cv holds out rows that it also trains on.")
    return folds


def time_gap(folds: list[Fold]) -> int | None:
    """How many rows the folds leave out before each cut; None unless they are in time order."""
    if not is_in_time_order(folds):
        return None
    return min(int(test.min() - train.max()) - 1 for train, test in folds)


def build_held_out(
    model: Any, data: Dataset, folds: list[Fold], scoring: Any, seed: int, on_numbers: bool = False
) -> HeldOut:
    """`on_numbers` puts an encoder before a model that takes no text, dates or gaps."""
    is_default = model is None or isinstance(model, Mapping)
    name = "LightGBM" if is_default else _name_of(model)
    if model is None and data.task == "multilabel":
        model, name, on_numbers = MLkNN(), "ML-kNN", True
    if on_numbers and name != "LightGBM" and (has_words(data) or has_gaps(data)):
        model = make_pipeline(NumericEncoder(), model)
    learner = Learner(model, data, seed)
    learner.check_task()
    metric = Scoring.resolve(scoring, learner, folds)
    workers = Workers(threads=learner.is_booster or name == "ML-kNN")
    return HeldOut(learner, metric.usable(folds), metric, workers=workers, model_name=name)


def _is_count(cv: Any) -> bool:
    return cv is None or isinstance(cv, Integral)


def _name_of(model: Any) -> str:
    return _name_of(model[-1]) if isinstance(model, Pipeline) else type(model).__name__
