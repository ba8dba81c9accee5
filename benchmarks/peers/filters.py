"""The Python peers of the filters. Each function returns seconds and a result."""

import pandas as pd

from benchmarks.harness import best_time


def mrmr_selection(X, y, k, n_jobs):
    from mrmr import mrmr_classif

    X, y = pd.DataFrame(X), pd.Series(y)
    return best_time(lambda: mrmr_classif(X, y, k, n_jobs=n_jobs, show_progress=False), 2, 4)


def feature_engine(X, y, k, n_jobs):
    from feature_engine.selection import MRMR

    X, y = pd.DataFrame(X).add_prefix("x"), pd.Series(y)
    selector = MRMR(method="FCQ", max_features=k, n_jobs=n_jobs)
    return best_time(lambda: selector.fit(X, y).get_support(indices=True).tolist(), 2, 4)


def fast_select(X, y, n_jobs):
    from fast_select import ReliefF

    selector = ReliefF(n_features_to_select=10, n_neighbors=10, backend="cpu", n_jobs=n_jobs)
    selector.fit(X[:100, :20], y[:100])  # Compiles.
    return best_time(lambda: selector.fit(X, y).feature_importances_)
