"""Changes that say nothing about the target leave a selection as it was, on generated tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsift
from tests.contract.members import kept, sized

N_ROWS, N_COLUMNS, SIZE = 240, 12, 5
#: These draw nothing that depends on a column's place, so even their picks among noise must hold.
DETERMINISTIC = {
    **{
        f"univariate-{measure}": lambda _, measure=measure: featsift.UnivariateSelector(
            relevance=measure
        )
        for measure in ("f", "spearman", "mutual_info", "relieff")
    },
    "mrmr": lambda _: featsift.MRMR(),
    "mrmr-information": lambda _: featsift.MRMR(relevance="mutual_info", redundancy="mutual_info"),
    "two-stage": lambda _: featsift.TwoStageFilter(),
    "jmi": lambda _: featsift.InformationSelector(),
    "cmim": lambda _: featsift.InformationSelector(criterion="cmim"),
    "joint-sparse": lambda _: featsift.JointSparseSelector(),
    "forward": lambda model: featsift.SequentialSelector(model),
    "backward": lambda model: featsift.SequentialSelector(model, strategy="backward"),
}


def table(seed, task):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N_ROWS, N_COLUMNS)) + 0.5 * rng.normal(size=(N_ROWS, 1))
    X[:, ::3] = np.exp(X[:, ::3] / 2)
    total = X[:, rng.permutation(N_COLUMNS)[:3]] @ [1.5, -1, 1] + rng.normal(size=N_ROWS)
    y = total if task == "regression" else np.digitize(total, np.quantile(total, [0.3, 0.7]))
    return X, y, rng


def variants(X, y, rng, task):
    """By name: X and y changed, and each new column's place in the original."""
    same, order = np.arange(X.shape[1]), rng.permutation(X.shape[1])
    recoded = 7 + 1e3 * y if task == "regression" else np.array(["c", "a", "b"])[y]
    constants = np.tile([0, 0.1, -3e7], (len(X), 1))
    return {
        "permuted": (X[:, order], y, order),
        "rescaled": (X * 10 ** rng.uniform(-4, 4, len(same)), y, same),
        "shifted": (X + rng.uniform(-1e3, 1e3, len(same)), y, same),
        "recoded": (X, recoded, same),
        "constants": (np.hstack([constants, X]), y, np.r_[-1, -1, -1, same]),
        "pandas": (pd.DataFrame(X), pd.Series(y), same),
        "polars": (pl.DataFrame(X), pl.Series(y), same),
        "column-major": (np.asfortranarray(X), y, same),
        "sparse": (sparse.csc_array(X), y, same),
    }


@pytest.mark.parametrize("name", DETERMINISTIC)
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("seed", range(2))
def test_deterministic_picks_hold(name, task, seed):
    X, y, rng = table(seed, task)
    last = LinearRegression() if task == "regression" else LogisticRegression()

    def picks(X, y):
        model = make_pipeline(StandardScaler(with_mean=not sparse.issparse(X)), last)
        return DETERMINISTIC[name](model).set_params(n_features_to_select=SIZE).fit(X, y).selected_

    expected = set(picks(X, y))
    for change, (other, target, origin) in variants(X, y, rng, task).items():
        assert set(origin[picks(other, target)]) == expected, change


@sized
def test_every_method_keeps_clear_winners(make):
    rng = np.random.default_rng(7)
    X = rng.normal(size=(N_ROWS, 6))
    y = np.digitize(X[:, 1] + X[:, 4], [-0.6, 0.6])
    changes = variants(X, y, rng, "classification")
    for change in ("permuted", "rescaled", "recoded", "constants"):
        other, target, origin = changes[change]
        assert set(origin[list(kept(make().fit(other, target)))]) == {1, 4}, change
