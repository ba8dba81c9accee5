"""A user's estimator, or the default one, tied to a `Dataset`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier

from featsift.arrays import Index
from featsift.data.dataset import Dataset
from featsift.parallel import core_count


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits seeded clones of one model on chosen rows and columns.

    A user's estimator receives the original columns with their dtypes. The default model,
    LightGBM, receives the encoded ones, so that it also takes text and dates.
    """

    estimator: Any
    data: Dataset
    seed: int

    def inputs(self, rows: Index, columns: Index) -> Any:
        """What the model takes as X."""
        if self.estimator is None:
            return self.data.numbers(rows, columns).astype(np.float64, copy=False)
        return self.data.table.take(rows, columns)

    def new_model(self, n_rows: int) -> Any:
        """An unfitted model for `n_rows` training rows, with every unset seed set."""
        if self.estimator is None:
            return self._default_model(n_rows)
        model = clone(self.estimator)
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        return model.set_params(**dict.fromkeys(unseeded, self.seed)) if unseeded else model

    def fit(self, rows: Index, columns: Index, **options: Any) -> Any:
        """A new model fitted on these rows and columns; `options` go to its `fit`."""
        data = self.data
        y = data.target.original[rows]
        if data.weights is not None:
            options["sample_weight"] = data.weights[rows]
        if self.estimator is None and data.is_category[columns].any():
            options["categorical_feature"] = np.flatnonzero(data.is_category[columns]).tolist()
        model = self.new_model(len(y))
        model.fit(self.inputs(rows, columns), y, **options)
        return model

    def _default_model(self, n_rows: int) -> Any:
        from lightgbm import LGBMClassifier, LGBMRegressor

        kind = LGBMRegressor if self.data.task == "regression" else LGBMClassifier
        model = kind(
            # LightGBM's own 20 rows a leaf allow no split at all on 38 rows.
            min_child_samples=int(np.clip(n_rows // 10, 2, 20)),
            random_state=self.seed,
            n_jobs=core_count(),
            deterministic=True,
            force_col_wise=True,
            verbose=-1,
        )
        return OneVsRestClassifier(model) if self.data.task == "multilabel" else model
