"""Data that several test modules use."""

import os
from pathlib import Path

import numpy as np
import pytest

DATA = Path(os.environ.get("FEATSIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))
NAMES = [f"x{column}" for column in range(7)]


def data_file(name):
    """The path of a public data set; skips the test where it is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in $FEATSIFT_DATA")
    return DATA / name


def basic():
    """Seven normal columns, of which x2 and x4 decide a binary target."""
    X = np.random.default_rng(0).normal(size=(200, 7))
    return X, (signal(X) > 0).astype(int)


def signal(X):
    return 1.3 * X[:, 2] + X[:, 4]


def basic_labels():
    """The same columns, with three labels that x2 and x4 decide."""
    X, y = basic()
    return X, np.column_stack([y, X[:, 2] > 0.3, X[:, 4] < -0.2]).astype(int)
