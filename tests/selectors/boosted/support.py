"""Small tables and a model that records what it is given."""

from typing import ClassVar

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import Ridge

QUICK = {"n_estimators": 15, "learning_rate": 0.3, "num_leaves": 6, "n_jobs": 1, "verbose": -1}


def classifier(**settings):
    return LGBMClassifier(**QUICK | settings)


def regressor(**settings):
    return LGBMRegressor(**QUICK | settings)


def linear(n_rows=300, n_columns=12, slopes=(3, 2, 1.5), seed=0, noise=1.0):
    """The first columns decide the target, the first most."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, : len(slopes)] @ slopes + noise * rng.normal(size=n_rows)


def mixed(n_rows=500, seed=0):
    """A frame whose target depends on `colour`, a category, and on `size`, which has gaps."""
    rng = np.random.default_rng(seed)
    colour, size = rng.choice(["red", "green", "blue"], n_rows), rng.normal(size=n_rows)
    y = 2 * (colour == "green") + 1.5 * size + 0.3 * rng.normal(size=n_rows) > 0.7
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=n_rows),
            "town": pd.Categorical(rng.choice(list("abc"), n_rows)),
            "size": np.where(rng.random(n_rows) < 0.05, np.nan, size),
            "count": rng.integers(5, size=n_rows, dtype=np.int16),
            "colour": pd.Categorical(colour),
        }
    )
    return X, y.astype(int)


def chosen(selector):
    return selector.get_support(indices=True).tolist()


class Watcher(LGBMRegressor):
    """Records the X, y, watched X and watched y of each fit."""

    calls: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None, eval_X=(None,), eval_y=(None,), **options):
        self.calls.append((X, y, eval_X[0], eval_y[0]))
        if eval_X[0] is not None:
            options |= {"eval_X": eval_X, "eval_y": eval_y}
        return super().fit(X, y, sample_weight, **options)


def watcher(**settings):
    Watcher.calls.clear()
    return Watcher(**QUICK | settings)


class Fuse(Ridge):
    """Raises `error` once `left` fits are spent, and only once."""

    left, error = 0, KeyboardInterrupt

    def fit(self, X, y, sample_weight=None):
        Fuse.left -= 1
        if Fuse.left == -1:
            raise Fuse.error
        return super().fit(X, y, sample_weight)


def fuse(left, error=KeyboardInterrupt):
    Fuse.left, Fuse.error = left, error
    return Fuse()
