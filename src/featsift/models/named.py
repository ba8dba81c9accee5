"""Models by name, ready for raw tables. No library is imported until one is asked for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from featsift.extras import import_optional
from featsift.parameters import suggest


class _Kind(NamedTuple):
    module: str
    classifier: str | None
    regressor: str
    #: What a search over its parameters tries by default; each model takes the names it has.
    space: dict[str, list[Any]]
    is_scaled: bool = False
    settings: Mapping[str, Any] = {}


_POWERS = [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]
_BOOSTING: dict[str, list[Any]] = {
    "learning_rate": [0.03, 0.1, 0.3],
    "n_estimators": [50, 100, 200],
}
MODELS = {
    "lightgbm": _Kind(
        "lightgbm", "LGBMClassifier", "LGBMRegressor", _BOOSTING | {"num_leaves": [7, 15, 31]}
    ),
    "linear": _Kind(
        "sklearn.linear_model",
        "LogisticRegression",
        "Ridge",
        {"C": _POWERS, "alpha": _POWERS},
        is_scaled=True,
        settings={"max_iter": 1000},
    ),
    "forest": _Kind(
        "sklearn.ensemble",
        "RandomForestClassifier",
        "RandomForestRegressor",
        {"min_samples_leaf": [1, 3, 10], "max_features": [0.1, 0.3, 0.6]},
    ),
    "knn": _Kind(
        "sklearn.neighbors",
        "KNeighborsClassifier",
        "KNeighborsRegressor",
        {"n_neighbors": [3, 5, 10, 20]},
        is_scaled=True,
    ),
    "network": _Kind("featsift", None, "LMNetworkRegressor", {"n_hidden": [2, 5, 10]}),
    "xgboost": _Kind("xgboost", "XGBClassifier", "XGBRegressor", _BOOSTING | {"max_depth": [3, 6]}),
}


def named_model(
    name: str, task: str, settings: Mapping[str, Any], *, is_sparse: bool = False
) -> Any:
    """What a selector takes as `estimator`: for LightGBM None or its settings, else a pipeline."""
    model = _bare_model(name, task)
    known = model.get_params()
    for setting in settings:
        if setting not in known:
            hint = suggest(setting, known)
            raise ValueError(f"{type(model).__name__} has no parameter {setting!r}.{hint}")
    if name == "lightgbm":
        return dict(settings) or None

    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    from featsift.data.numeric import NumericEncoder
    from featsift.models.per_label import PerLabel

    model.set_params(**settings)
    steps = [("numbers", NumericEncoder())]
    if MODELS[name].is_scaled and not _labels_at_once(name, task):
        steps.append(("scaler", StandardScaler(with_mean=not is_sparse)))
    is_per_label = task == "multilabel" and not _labels_at_once(name, task)
    return Pipeline([*steps, ("model", PerLabel(model) if is_per_label else model)])


def search_space(name: str, task: str, given: Any = None) -> Any:
    """A `param_space` for `named_model`: the default one, or `given` with the model's own names."""
    known = _bare_model(name, task).get_params()
    if given is None:
        current = {key for key, value in known.items() if value != "deprecated"}
        given = {key: values for key, values in MODELS[name].space.items() if key in current}
    if name == "lightgbm" or not isinstance(given, Mapping):
        return given
    is_per_label = task == "multilabel" and not _labels_at_once(name, task)
    path = "estimator__model__" + "estimator__" * is_per_label
    return {path + key if key in known else key: values for key, values in given.items()}


def _labels_at_once(name: str, task: str) -> bool:
    return task == "multilabel" and name in ("forest", "knn")


def _bare_model(name: str, task: str) -> Any:
    kind = MODELS[name]
    library = import_optional(kind.module, f"model={name}")
    if task == "regression":
        return getattr(library, kind.regressor)()
    if kind.classifier is None:
        raise ValueError(f"model={name} does regression only, and the task is {task}.")
    if name == "knn" and task == "multilabel":
        from featsift.models.mlknn import MLkNN

        return MLkNN()
    return getattr(library, kind.classifier)(**kind.settings)
