"""A user's estimator, or the default one, tied to a `Dataset`."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from featsift.arrays import Index
from featsift.data.dataset import Dataset
from featsift.models.per_label import PerLabel
from featsift.parallel import core_count

#: About a sixth of the work of LightGBM's own settings, for methods that fit thousands of models.
_QUICK_SETTINGS = {"n_estimators": 25, "learning_rate": 0.25, "num_leaves": 12, "max_bin": 63}


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits seeded clones of one model on chosen rows and columns.

    A user's estimator receives the original columns with their dtypes. The default model,
    LightGBM, receives the encoded ones, so that it also takes text and dates; `quick` makes it
    smaller. A mapping in place of the estimator is the default model with these `settings`.
    """

    estimator: Any
    data: Dataset
    seed: int
    quick: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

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

    def inputs(self, rows: Index, columns: Index) -> Any:
        """What the model takes as X."""
        if self.estimator is None:
            return self.data.numbers(rows, columns).astype(np.float64, copy=False)
        return self.data.table.take(rows, columns)

    def new_model(self, n_rows: int) -> Any:
        """An unfitted model for `n_rows` training rows, with every unset seed set.

        Where only one core may be used, as inside a parallel job, the model is held to it.
        """
        if self.estimator is None:
            return self._default_model(n_rows)
        return clone(self._serial_template if core_count() == 1 else self._template)

    def fit(self, rows: Index, columns: Index, **options: Any) -> Any:
        """A new model fitted on these rows and columns; `options` go to its `fit`."""
        data = self.data
        y = data.target.original[rows]
        if self.estimator is None and data.is_category[columns].any():
            options["categorical_feature"] = np.flatnonzero(data.is_category[columns]).tolist()
        model = self.new_model(len(y))
        if data.weights is None:
            model.fit(self.inputs(rows, columns), y, **options)
        else:
            options |= dict.fromkeys(self._weight_options, data.weights[rows])
            with config_context(enable_metadata_routing=False):  # Weights are addressed by step.
                model.fit(self.inputs(rows, columns), y, **options)
        return model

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
        from lightgbm import LGBMClassifier, LGBMRegressor

        kind = LGBMRegressor if self.data.task == "regression" else LGBMClassifier
        settings: dict[str, Any] = _QUICK_SETTINGS if self.quick else {}
        model = kind(
            # LightGBM's own 20 rows a leaf allow no split at all on 38 rows.
            min_child_samples=int(np.clip(n_rows // 10, 2, 20)),
            # Nor do its 100 rows a group allow a split on a category of four levels on 200.
            min_data_per_group=int(np.clip(n_rows // 20, 2, 100)),
            random_state=self.seed,
            n_jobs=core_count(),
            deterministic=True,
            force_col_wise=True,
            verbose=-1,
            **settings,
        ).set_params(**self.settings)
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
