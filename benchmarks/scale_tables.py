"""Generated tables for the scale benchmarks. Each function gives X and its targets by name."""

import numpy as np
from scipy import sparse

N_TRUE = 20


def tall(n_rows, n_columns, n_labels=100, seed=0):
    """Float32 columns in correlated pairs. The first 20 decide a number, a class and the labels."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, n_columns), dtype=np.float32)
    X[:, n_columns // 2 :] += 0.8 * X[:, : n_columns // 2]
    number = X[:, :N_TRUE] @ np.linspace(1, 0.3, N_TRUE) + rng.normal(size=n_rows)
    # From 16% of the rows down to 0.1%: about three labels a row.
    causes, bars = np.ascontiguousarray(X[:, :N_TRUE].T), np.linspace(1.5, 4.6, n_labels)
    labels = np.empty((n_labels, n_rows), np.uint8)
    for label, bar in enumerate(bars):
        first, second = label % N_TRUE, (label + 1 + label // N_TRUE) % N_TRUE
        noise = rng.standard_normal(n_rows, dtype=np.float32)
        labels[label] = causes[first] + causes[second] + noise / 2 > bar
    return X, {"number": number, "class": number > 0, "labels": np.ascontiguousarray(labels.T)}


def wide():
    X = np.random.default_rng(0).normal(size=(200, 100_000))
    return X, {"class": X[:, :5].sum(axis=1) > 0}


def scattered():
    rng = np.random.default_rng(0)
    X = sparse.random_array((100_000, 50_000), density=0.001, rng=rng, format="csr")
    return X, {"class": X[:, :500].sum(axis=1) > 0}


def classes():
    rng = np.random.default_rng(0)
    y = rng.permutation(46_000) % 4600
    X = rng.normal(size=(46_000, 200))
    X[:, :20] += rng.normal(size=(4600, 20))[y]
    return X, {"class": y.astype(str)}


def labels():
    rng = np.random.default_rng(0)
    X = (rng.random((16_000, 500)) < 0.04).astype(np.uint8)
    Y = rng.random((16_000, 983)) < 0.015 + 0.1 * X[:, np.arange(983) % 100]
    return X, {"class": Y.astype(np.uint8)}
