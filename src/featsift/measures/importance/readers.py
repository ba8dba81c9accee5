"""What each kind of fitted model can say about its own inputs.

Models are told apart by their attributes, so no library is imported that the user does not use.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from featsift.arrays import FloatArray, Matrix

#: From rows as the model takes them and their shares, which sum to 1, to one value per input.
Reader: TypeAlias = Callable[[Any, FloatArray], FloatArray]

#: The kinds that look at the rows; the others are stored in the model.
READS_ROWS = ("coefficient", "shap")


def readers_of(model: Any) -> dict[str, Reader]:
    """The kinds of importance that a model offers, the preferred one first."""
    if hasattr(model, "booster_"):
        return _lightgbm(model)
    if hasattr(model, "coef_"):
        return {"coefficient": lambda X, share: _coefficients(model.coef_, X, share)}
    if hasattr(model, "get_booster"):
        return _xgboost(model)
    if hasattr(model, "get_cat_feature_indices"):
        return _catboost(model)
    if hasattr(model, "_predictors"):
        return _histogram_boosting(model)
    if not hasattr(model, "feature_importances_"):
        return {}
    readers: dict[str, Reader] = {"gain": lambda X, share: model.feature_importances_}
    members = getattr(model, "estimators_", [model])
    members = members.ravel() if isinstance(members, np.ndarray) else members
    if all(hasattr(member, "tree_") for member in members):
        used = np.concatenate([member.tree_.feature for member in members])
        readers["split"] = lambda X, share: np.bincount(
            used[used >= 0], minlength=model.n_features_in_
        ).astype(np.float64)
    return readers


def _lightgbm(model: Any) -> dict[str, Reader]:
    booster = model.booster_

    def shap(X: Any, share: FloatArray) -> FloatArray:
        values = booster.predict(X, pred_contrib=True, num_threads=_threads(model))
        per_class = values if isinstance(values, list) else [values]  # A list if X is sparse.
        return _mean_magnitude(per_class, share, booster.num_feature())

    return {
        "gain": lambda X, share: booster.feature_importance("gain"),
        "split": lambda X, share: booster.feature_importance("split"),
        "shap": shap,
    }


def _threads(model: Any) -> int:
    return max(0, model.n_jobs or 0)


def _xgboost(model: Any) -> dict[str, Reader]:
    from xgboost import DMatrix

    booster = model.get_booster()
    if hasattr(booster, "best_iteration"):  # Trees after the early stop make no prediction.
        booster = booster[: booster.best_iteration + 1]
    names = booster.feature_names or [f"f{column}" for column in range(booster.num_features())]

    def stored(kind: str) -> FloatArray:
        of_used = booster.get_score(importance_type=kind)
        return np.array([of_used.get(name, 0.0) for name in names])

    def shap(X: Any, share: FloatArray) -> FloatArray:
        rows = DMatrix(
            X, missing=model.missing, feature_types=model.feature_types, enable_categorical=True
        )
        return _mean_magnitude([booster.predict(rows, pred_contribs=True)], share, len(names))

    return {
        "gain": lambda X, share: stored("total_gain"),
        "split": lambda X, share: stored("weight"),
        "shap": shap,
    }


def _catboost(model: Any) -> dict[str, Reader]:
    from catboost import Pool

    def shap(X: Any, share: FloatArray) -> FloatArray:
        rows = Pool(
            X,
            cat_features=model.get_cat_feature_indices(),
            text_features=model.get_text_feature_indices() or None,
        )
        values = model.get_feature_importance(rows, type="ShapValues")
        return _mean_magnitude([values], share, len(model.feature_names_))

    return {
        "gain": lambda X, share: model.get_feature_importance(type="PredictionValuesChange"),
        "shap": shap,
    }


def _histogram_boosting(model: Any) -> dict[str, Reader]:
    """scikit-learn has no public view of these trees; without `_predictors` none is offered."""
    nodes = np.concatenate([tree.nodes for trees in model._predictors for tree in trees])
    splits = nodes[nodes["is_leaf"] == 0]
    columns, n_columns = splits["feature_idx"], model.n_features_in_
    if model.is_categorical_ is not None:  # The trees see the category columns first.
        columns = np.argsort(~model.is_categorical_, kind="stable")[columns]
    return {
        "gain": lambda X, share: np.bincount(columns, splits["gain"], n_columns).astype(float),
        "split": lambda X, share: np.bincount(columns, minlength=n_columns).astype(float),
    }


def _mean_magnitude(parts: list[Matrix], share: FloatArray, n_columns: int) -> FloatArray:
    """Mean |SHAP value|, summed over classes; each class's last entry is the intercept."""
    total = np.zeros(n_columns)
    for part in parts:
        flat = part if sparse.issparse(part) else part.reshape(len(share), -1)
        total += (abs(flat).T @ share).reshape(-1, n_columns + 1).sum(axis=0)[:-1]
    return total


def _coefficients(coef: Matrix, X: Any, share: FloatArray) -> FloatArray:
    """The size of each coefficient had its column been standardised."""
    if sparse.issparse(X):
        variance = mean_variance_axis(X.tocsr().astype(np.float64), 0, weights=share)[1]
    else:
        X = np.asarray(X, dtype=np.float64)
        variance = share @ (X - share @ X) ** 2
    coef = coef.toarray() if sparse.issparse(coef) else np.atleast_2d(coef)
    return np.linalg.norm(coef, axis=0) * np.sqrt(variance)
