"""A user's estimator, or the default one, tied to a `Dataset`."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from featsift.arrays import Array, FloatArray, Index, IntArray
from featsift.data.dataset import Dataset
from featsift.models.bare_booster import BareClassifier, BareRegressor, suits_bare_booster
from featsift.models.boosters import (
    fit_watching,
    for_boosters,
    library_of,
    quiet_catboost,
    rows_to_stop_early,
)
from featsift.models.column_settings import narrowed_settings
from featsift.models.per_label import PerLabel
from featsift.models.targets import CodedClassifier, classes_to_code, suits_single_precision
from featsift.parallel import model_threads

#: About a sixth of the work of LightGBM's own settings, for methods that fit thousands of models.
_QUICK_SETTINGS = {"n_estimators": 25, "learning_rate": 0.25, "num_leaves": 12, "max_bin": 63}
#: With less, LightGBM's threads mostly wait for each other, and on a busy machine for very long.
_CELLS_PER_THREAD = 200_000


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits seeded clones of one model on chosen rows and columns.

    A user's estimator receives the original columns with their dtypes. The default model,
    LightGBM, receives the encoded ones, so that it also takes text and dates; `quick` makes it
    smaller. A mapping in place of the estimator is the default model with these `settings`.
    It is one of LightGBM's own estimators only where `is_for_user` or its settings ask for that.
    """

    estimator: Any
    data: Dataset
    seed: int
    quick: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    is_for_user: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if isinstance(self.estimator, Mapping):
            object.__setattr__(self, "settings", self.estimator)
            object.__setattr__(self, "estimator", None)
        if self.estimator is not None and not hasattr(self.estimator, "fit"):
            raise TypeError(f"estimator must be None or have a fit method, not {self.estimator!r}.")
        if self.data.weights is not None and not self._weight_options:
            warnings.warn(
                f"{type(self.estimator).__name__} takes no sample_weight, so it is fitted "
                "unweighted; rows are still weighed in its scores.",
                UserWarning,
                stacklevel=2,
            )

    @property
    def is_booster(self) -> bool:
        """Whether it is LightGBM, XGBoost or CatBoost, which report gain and release the GIL."""
        return self.estimator is None or library_of(self.estimator) not in (None, "histogram")

    def blind(self, scoring: str = "") -> "Learner":
        """One for the best constant under the score of this name. It ignores its columns."""
        model = DummyClassifier()
        if self.data.task == "regression":
            model = DummyRegressor(strategy="median" if "absolute_error" in scoring else "mean")
        elif self.data.task == "multilabel":
            model = PerLabel(model)
        return replace(self, estimator=model, settings={})

    def stops_early(self, n_rows: int) -> bool:
        """Whether a model for this many training rows needs rows to watch."""
        return n_rows >= self._rows_to_stop_early

    def check_task(self) -> None:
        """Refuse a classifier for regression, and a regressor for anything else."""
        model, task = self.estimator, self.data.task
        is_unfit = is_classifier if task == "regression" else is_regressor
        if hasattr(model, "__sklearn_tags__") and is_unfit(model):
            raise ValueError(f"The estimator {type(model).__name__} cannot do {task}.")

    def inputs(self, rows: Index, columns: Index) -> Any:
        """What the model takes as X."""
        if self.estimator is None:
            block = self.data.numbers(rows, columns)
            # LightGBM reads float32 as it is, and a wider copy would be twice the input.
            dtype = np.float32 if block.dtype == np.float32 else np.float64
            return for_boosters(block.astype(dtype, copy=False))
        X = self.data.table.take(rows, columns)
        return for_boosters(X) if self.is_booster else X

    def new_model(self, n_rows: int) -> Any:
        """An unfitted model for `n_rows` training rows, with every unset seed set.

        Where only one core may be used, as inside a parallel job, the model is held to it.
        """
        if self.estimator is None:
            return self._default_model(n_rows)
        if library_of(self.estimator) == "catboost":
            return quiet_catboost(self.estimator, model_threads())
        return clone(self._serial_template if model_threads() == 1 else self._template)

    def fit(
        self, rows: Index, columns: Index, watched: IntArray | None = None, **options: Any
    ) -> Any:
        """A new model fitted on these rows and columns; `options` go to its `fit`.

        A model for which `stops_early` holds needs `watched`, the rows to stop on.
        """
        data = self.data
        y, columns = data.target.original[rows], np.arange(data.n_columns)[columns]
        X, model = self.inputs(rows, columns), self.new_model(len(y))
        if self.estimator is None:
            if len(categories := np.flatnonzero(data.is_category[columns])):
                options["categorical_feature"] = categories.tolist()
        elif settings := narrowed_settings(model, data, columns):
            model.set_params(**settings)
        if (weights := self._weights) is not None:
            options |= dict.fromkeys(self._weight_options, weights[rows])
        classes = classes_to_code(model, y) if data.task == "classification" else None

        def coded(y: Array) -> Array:
            return y if classes is None else np.searchsorted(classes, y)

        with config_context(enable_metadata_routing=False):  # Options are addressed by step.
            if watched is None:
                model.fit(X, coded(y), **options)
            else:
                if data.task == "classification":  # The boosters refuse a new class.
                    watched = watched[np.isin(data.target.original[watched], y)]
                seen = self.inputs(watched, columns), coded(data.target.original[watched])
                of_seen = None if weights is None else weights[watched]
                fit_watching(model, X, coded(y), (*seen, of_seen), options)
        return model if classes is None else CodedClassifier(model, classes)

    @cached_property
    def _weights(self) -> FloatArray | None:
        """LightGBM's limits and penalties count rows, so it gets shares scaled to a mean of 1."""
        weights = self.data.weights
        is_shares = self.estimator is None and weights is not None and (weights % 1).any()
        return weights / weights.mean() if weights is not None and is_shares else weights

    @cached_property
    def _needs_scaled_target(self) -> bool:
        target = self.data.target
        return target.task == "regression" and not suits_single_precision(target.values)

    @cached_property
    def _rows_to_stop_early(self) -> float:
        return rows_to_stop_early(self.new_model(self.data.n_rows))

    @cached_property
    def _weight_options(self) -> list[str]:
        return ["sample_weight"] if self.estimator is None else _weight_options(self.estimator)

    @cached_property
    def _template(self) -> Any:
        model = clone(self.estimator)
        unseeded = [name for name, value in _settings(model, "random_state") if value is None]
        return model.set_params(**dict.fromkeys(unseeded, self.seed)) if unseeded else model

    @cached_property
    def _serial_template(self) -> Any:
        model = clone(self._template)
        parts = {"": model, **model.get_params()}
        threaded = [
            name
            for name, value in _settings(model, "n_jobs")
            # To the boosters, None means every core.
            if value is not None or hasattr(type(parts[name[:-8]]), "feature_importances_")
        ]
        return model.set_params(**dict.fromkeys(threaded, 1)) if threaded else model

    def _default_model(self, n_rows: int) -> Any:
        settings: dict[str, Any] = {
            # LightGBM's own 20 rows a leaf allow no split at all on 38 rows.
            "min_child_samples": int(np.clip(n_rows // 10, 2, 20)),
            # Nor do its 100 rows a group allow a split on a category of four levels on 200.
            "min_data_per_group": int(np.clip(n_rows // 20, 2, 100)),
            "random_state": self.seed,
            "n_jobs": min(model_threads(), 1 + n_rows * self.data.n_columns // _CELLS_PER_THREAD),
            "deterministic": True,
            "force_col_wise": True,
            "verbose": -1,
            **(_QUICK_SETTINGS if self.quick else {}),
            **self.settings,
        }
        is_regression = self.data.task == "regression"
        if self.is_for_user or not suits_bare_booster(settings):
            from lightgbm import LGBMClassifier, LGBMRegressor

            model = (LGBMRegressor if is_regression else LGBMClassifier)(**settings)
        else:
            model = (BareRegressor if is_regression else BareClassifier)(settings)
        if self._needs_scaled_target:
            return TransformedTargetRegressor(model, transformer=StandardScaler())
        return PerLabel(model) if self.data.task == "multilabel" else model


def _settings(model: Any, parameter: str) -> list[tuple[str, Any]]:
    """A parameter's full name and value in the model and in each of its parts."""
    return [item for item in model.get_params().items() if item[0].split("__")[-1] == parameter]


def _weight_options(model: Any) -> list[str]:
    """The options of `fit` that carry row weights; none unless the final step takes them."""
    if not isinstance(model, Pipeline):
        return ["sample_weight"] if has_fit_parameter(model, "sample_weight") else []
    if not _weight_options(model[-1]):
        return []
    steps = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
    return [f"{name}__{option}" for name, step in steps for option in _weight_options(step)]
