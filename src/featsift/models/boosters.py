"""How each boosting library is copied, kept quiet and stopped early.

Models are told apart by their classes' homes, so none of the libraries has to be imported.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from featsift.arrays import Array, FloatArray

_STOPPING_SETTINGS = {
    "lightgbm": (
        "early_stopping_round",
        "early_stopping_rounds",
        "early_stopping",
        "n_iter_no_change",
    ),
    "xgboost": ("early_stopping_rounds",),
    "catboost": ("early_stopping_rounds", "od_wait", "od_pval", "od_type", "use_best_model"),
}
#: Above this many rows, scikit-learn's histogram boosting stops early unless told otherwise.
_AUTOMATIC_STOPPING_ROWS = 10_000


def is_default(model: Any) -> bool:
    """Whether an `estimator` stands for the default model: None, or a mapping of its settings."""
    return model is None or isinstance(model, Mapping)


def library_of(model: Any) -> str | None:
    """One of "lightgbm", "xgboost", "catboost" and "histogram"; None for any other model."""
    for kind in type(model).__mro__:
        if (package := kind.__module__.partition(".")[0]) in _STOPPING_SETTINGS:
            return package
        if kind.__name__.startswith("HistGradientBoosting"):
            return "histogram"
    return None


def for_boosters(X: Any) -> Any:
    """LightGBM predicts from sparse matrices of floats, but not from other sparse containers."""
    return (
        sparse.csr_matrix(X, dtype=np.result_type(X.dtype, np.float32)) if sparse.issparse(X) else X
    )


def unfitted_copy(model: Any) -> Any:
    """`clone`, which refuses a CatBoost model that has a list among its settings."""
    return type(model)(**model.get_params()) if library_of(model) == "catboost" else clone(model)


def quiet_catboost(model: Any, n_threads: int) -> Any:
    """A copy that, unless asked to, prints no line per tree and writes no folder."""
    settings = {"allow_writing_files": False, "thread_count": n_threads, **model.get_params()}
    if not settings.keys() & {"verbose", "silent", "logging_level"}:
        settings["logging_level"] = "Silent"
    if n_threads == 1:
        settings["thread_count"] = 1
    return type(model)(**settings)


def rows_to_stop_early(model: Any) -> float:
    """From how many training rows the model's settings ask for early stopping; inf for never."""
    if isinstance(model, Pipeline):
        return rows_to_stop_early(model[-1])
    library = library_of(model)
    if library is None:
        return math.inf
    settings = model.get_params()
    if library != "histogram":
        callbacks = [type(callback).__name__ for callback in settings.get("callbacks") or []]
        stops = "EarlyStopping" in callbacks or any(map(settings.get, _STOPPING_SETTINGS[library]))
        return 0 if stops else math.inf
    # Without `X_val`, which came with scikit-learn 1.7, it draws the rows itself.
    if not (settings["validation_fraction"] and has_fit_parameter(model, "X_val")):
        return math.inf
    return {"auto": _AUTOMATIC_STOPPING_ROWS + 1, True: 0}.get(settings["early_stopping"], math.inf)


def fit_watching(
    model: Any, X: Any, y: Any, seen: tuple[Any, ...], options: dict[str, Any]
) -> None:
    """Fit, stopping early on `seen`: the X, y and weights of some other rows.

    A pipeline is fitted in two parts, or its booster would get those rows untransformed.
    """
    if not isinstance(model, Pipeline):
        model.fit(X, y, **options, **_watch(model, *seen))
        return
    prefix = f"{model.steps[-1][0]}__"
    of_last = {
        k.removeprefix(prefix): options.pop(k) for k in list(options) if k.startswith(prefix)
    }
    if len(model) > 1:
        head = model[:-1]
        X, seen = head.fit_transform(X, y, **options), (head.transform(seen[0]), *seen[1:])
        model.steps[:-1] = head.steps
    fit_watching(model[-1], X, y, seen, of_last)


def _watch(model: Any, X: Any, y: Array, weights: FloatArray | None) -> dict[str, Any]:
    """The options of `fit` that make the model stop early on these rows."""
    library, in_list = library_of(model), None if weights is None else [weights]
    if library == "xgboost":
        return {"eval_set": [(X, y)], "sample_weight_eval_set": in_list, "verbose": False}
    if library == "histogram":
        model.set_params(early_stopping=True)  # "auto" would count the rows that are left.
        return {"X_val": X, "y_val": y, "sample_weight_val": weights}
    if library == "catboost":
        from catboost import Pool

        kinds = {name: model.get_param(name) for name in ("cat_features", "text_features")}
        return {"eval_set": Pool(X, y, weight=weights, **kinds)}
    return {"eval_X": (X,), "eval_y": (y,), "eval_sample_weight": in_list}
