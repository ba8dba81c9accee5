"""The linear forward search against ridge regression solved anew for every candidate."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from featsift.data.dataset import Dataset
from featsift.selectors.auto.forward import forward_order
from featsift.selectors.candidates import Candidates


def order_of(X, y, depth, required=(), **options):
    data = Dataset.build(X, y, **options)
    units = np.arange(data.n_columns)
    return forward_order(data, Candidates(units, np.isin(units, required), None), depth).tolist()


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("has_classes", [False, True])
def test_picks_are_those_of_brute_force(container, has_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 40)) @ (np.eye(40) + 0.2 * rng.normal(size=(40, 40)))
    y, weights = X[:, :9] @ rng.normal(size=9) + rng.normal(size=80), rng.integers(1, 4, 80)
    y = np.digitize(y, [-1, 1]) if has_classes else y
    Z, Y = np.repeat(X, weights, 0), np.repeat(np.eye(3)[y] if has_classes else y, weights, 0)
    Z, Y = (Z - Z.mean(axis=0)) / Z.std(axis=0), Y - Y.mean(axis=0)

    def explained(columns):
        A = Z[:, columns]
        return np.sum(A.T @ Y * np.linalg.solve(A.T @ A + 40 * np.eye(len(columns)), A.T @ Y))

    picks = [30]
    while len(picks) < 25:
        picks.append(max(set(range(40)) - set(picks), key=lambda c: explained([*picks, c])))
    order = order_of(container(X), y, 25, [30], sample_weight=weights)
    assert order[:25] == picks
    assert sorted(order) == list(range(40))


def test_a_category_counts_by_its_levels_and_many_levels_earn_nothing():
    rng = np.random.default_rng(1)
    colour, weak = np.tile(list("abc"), 100), rng.normal(size=300)
    X = pd.DataFrame({"town": rng.choice(list("abcdefghijkl"), 300), "weak": weak, "c": colour})
    y = 2 * (colour == "b") + 0.15 * weak + rng.normal(size=300)
    assert order_of(X, y, 3) == [2, 1, 0]
