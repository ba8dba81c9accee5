"""The default model, fitted without LightGBM's scikit-learn layer, against that layer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from featsift.data.dataset import Dataset
from featsift.measures.importance import model_importance
from featsift.models.learner import Learner


def table(task, form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 5))
    signal = X[:, :3] + X[:, [3]] * X[:, [4]]
    y = {
        "number": signal[:, 0],
        "two": np.where(signal[:, 0] > 0, "up", "down"),
        "three": 10 * signal.argmax(axis=1),
        "labels": signal > 0.5,
    }[task]
    if form == "sparse":
        return Dataset.build(sparse.csr_array(X * (X > -0.5)), y)
    frame = pd.DataFrame(X).mask(rng.random(X.shape) < 0.1)
    frame[1] = pd.qcut(X[:, 1], 4, labels=list("bdac"))
    return Dataset.build(frame, y, sample_weight=rng.random(300))


@pytest.mark.parametrize("form", ["sparse", "weighted frame"])
@pytest.mark.parametrize("task", ["number", "two", "three", "labels"])
def test_predictions_and_importances_equal_those_of_lightgbms_estimators(task, form):
    bare = Learner({"n_estimators": 12, "colsample_bytree": 0.7}, table(task, form), 3)
    train, test, columns = np.arange(200), np.arange(200, 300), np.arange(5)
    ours, theirs = (each.fit(train, columns) for each in (bare, replace(bare, is_for_user=True)))
    assert "LGBM" in repr(theirs)
    assert "LGBM" not in repr(ours)
    X = bare.inputs(test, columns)
    for method in ["predict"] + ["predict_proba"] * (task != "number"):
        np.testing.assert_array_equal(getattr(ours, method)(X), getattr(theirs, method)(X))
    for kind in ("gain", "split", "shap"):
        found, expected = (model_importance(m, bare, test, columns, kind) for m in (ours, theirs))
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "settings",
    [{"class_weight": "balanced"}, {"n_jobs": -1}, {"random_state": np.random.default_rng(0)}],
)
def test_a_setting_that_only_the_estimators_know_gets_one_of_them(settings):
    model = Learner(settings, table("two", "sparse"), 0).new_model(300)
    assert type(model).__name__ == "LGBMClassifier"
    assert settings.items() <= model.get_params().items()
