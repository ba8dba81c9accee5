"""Boruta's verdicts, its tests and its shadows."""

from dataclasses import replace
from math import comb

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from featsift import Boruta
from featsift.selectors.boosted.shadows import Shadows
from featsift.selectors.boosted.tally import VERDICTS, Tally
from tests.selectors.boosted.support import (
    Watcher,
    chosen,
    fuse,
    linear,
    mixed,
    regressor,
    watcher,
)


def test_verdicts_are_those_of_the_binomial_tests():
    hits, n = np.arange(21), 20
    tally = replace(Tally.empty(21), rounds=np.full(21, n), hits=hits).judged(0.05, -np.inf)
    at_most = np.cumsum([comb(n, k) / 2**n for k in range(n + 1)])
    n_rejected = max(rank for rank, p in enumerate(at_most, 1) if p <= 0.05 * rank / 21)
    expected = np.where(at_most[::-1] <= 0.05 / 21, "confirmed", "tentative")
    expected[:n_rejected] = "rejected"
    assert VERDICTS[tally.verdicts].tolist() == expected.tolist()
    assert set(expected) == set(VERDICTS)


@pytest.mark.parametrize("n_columns", [8, 150])
def test_nothing_to_keep(n_columns):
    tables = [linear(150, n_columns, slopes=(0,), seed=seed) for seed in range(6)]
    selectors = [Boruta(regressor()).fit(X, y) for X, y in tables]
    empty = [selector for selector in selectors if not selector.support_.any()]
    assert len(empty) >= 5
    assert empty[0].transform(tables[0][0]).shape == (150, 0)


@pytest.mark.parametrize(("model", "n_columns"), [(regressor(n_estimators=40), 5), (Ridge(), 80)])
def test_every_column_matters(model, n_columns):
    assert Boruta(model).fit(*linear(900, n_columns, [1] * n_columns, noise=0.2)).confirmed_.all()


@pytest.mark.parametrize("n_columns", [15, 200])
def test_position_does_not_matter(n_columns):
    X, y = linear(400, n_columns)
    assert chosen(Boruta(regressor()).fit(X, y)) == [0, 1, 2]
    assert chosen(Boruta(regressor()).fit(X[:, ::-1], y)) == list(range(n_columns))[-3:]


def test_copies_and_near_copies_are_kept():
    X, y = linear(400, 14)
    X[:, 3], X[:, 4], X[:, 5] = X[:, 0], -2 * X[:, 1], X[:, 13]
    X[:, 6:10] = X[:, 2:3] + 0.25 * X[:, 6:10]
    assert chosen(Boruta(regressor()).fit(X, y)) == [0, 1, 2, 3, 4, 6, 7, 8, 9]


def test_shadows_keep_dtypes_and_do_not_dwindle():
    X, y = mixed()
    selector = Boruta(watcher(), patience=None).fit(X, y)
    assert chosen(selector) == [2, 4]
    for given, _, _, _ in Watcher.calls:
        shadows = [name for name in given if name.startswith("shadow")]
        assert len(shadows) == 20
        assert all(given[name].dtype == X[name.split("_")[-1]].dtype for name in given)
        assert sorted(given["shadow1_colour"]) == sorted(given["colour"])
        assert not given["shadow1_colour"].equals(given["colour"])
    assert Watcher.calls[-1][0].shape[1] < Watcher.calls[0][0].shape[1]


@pytest.mark.parametrize("percentile", [100, 97])
def test_thinning_leaves_the_bar_of_all_shadows(percentile):
    rng = np.random.default_rng(0)
    luck, shadows = rng.random(1000), Shadows(np.arange(1000), percentile, True, rng)
    while shadows.thin(luck[shadows.sources]) > -np.inf:
        assert shadows.bar(luck[shadows.sources]) == np.percentile(luck, percentile)
    assert len(shadows.sources) < 200


def test_sparse_input_stays_sparse():
    X, y = linear(300, 6)
    assert chosen(Boruta(watcher()).fit(sparse.csr_array(X * (X > 0)), y)) == [0, 1, 2]
    assert all(sparse.issparse(call[0]) for call in Watcher.calls)


def test_lower_percentile_confirms_more():
    X, y = linear(200, 40, slopes=np.linspace(1, 0, 15))
    strict, lax = (set(chosen(Boruta(Ridge(), percentile=p).fit(X, y))) for p in (100, 60))
    assert set() < strict < lax


def test_too_few_rounds_leave_columns_tentative():
    selector = Boruta(Ridge(), max_iter=6, keep=[11]).fit(*linear())
    assert (chosen(selector), selector.n_iter_) == ([11], 6)
    assert selector.tentative_[:3].all()
    assert (selector.confirmed_ + selector.tentative_.astype(int) + selector.rejected_ == 1).all()
    assert selector.summary().row(0, named=True)["verdict"] == "tentative"
    assert selector.summary()["hits"][:3].to_list() == [6, 6, 6]


def test_patience_ends_an_undecided_run():
    X, y = linear(200, 30, slopes=np.linspace(1, 0, 30))
    patient, hasty = (Boruta(Ridge(), patience=p).fit(X, y) for p in (None, 3))
    assert patient.tentative_.any()
    assert hasty.n_iter_ < patient.n_iter_ == 100


def test_column_that_names_the_subject_is_not_confirmed():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(20), 20)
    X = rng.normal(size=(400, 3))
    y = X[:, 1] + rng.normal(size=20)[subject]
    X[:, 0] = subject
    assert chosen(Boruta(regressor()).fit(X, y)) == [0, 1]
    assert chosen(Boruta(regressor(), max_iter=15).fit(X, y, groups=subject)) == [1]


def test_ctrl_c_and_time_budget_keep_the_tally():
    selector = Boruta(fuse(10))
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*linear(200, 40, slopes=np.linspace(3, 0, 30)))
    assert (selector.interrupted_, selector.n_iter_) == (True, 9)
    assert selector.scores_[0] == 1
    selector = Boruta(Ridge(), time_budget=1e-9).fit(*linear())
    assert (selector.timed_out_, selector.n_iter_) == (True, 1)


@pytest.mark.parametrize("name", ["percentile", "alpha", "max_iter", "patience", "time_budget"])
def test_bad_parameter_is_named(name):
    with pytest.raises(ValueError, match=name):
        Boruta(**{name: 0}).fit(*linear())
