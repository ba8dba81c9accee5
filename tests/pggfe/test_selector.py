from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import TimeSeriesSplit, train_test_split

from featsift import PGGFE, MLkNN, metrics
from featsift.selectors.pggfe import elimination, training
from tests.support import basic_labels, data_file


def planted(n_rows=600, n_columns=40, seed=0):
    """Each of four labels needs one of the last four columns."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, -4:] + rng.normal(0, 0.3, (n_rows, 4)) > 0.3


def test_history_describes_each_stage():
    selector = PGGFE(n_features_to_select=4).fit(*planted())
    history = selector.history_
    assert set(selector.selected_) == {36, 37, 38, 39}
    assert (history[0].n_features, history[-1].n_features, selector.stop_reason_) == (40, 4, "size")
    for before, after in pairwise(history):
        gone = np.isnan(after.confidence) & ~np.isnan(before.confidence)
        assert after.removed.tolist() == np.flatnonzero(gone).tolist()
        assert 1 <= len(after.removed) == before.n_features - after.n_features
        assert len(after.removed) <= max(1, 0.2 * before.n_features)
        assert after.drift == pytest.approx(
            np.nanmean(np.abs(after.confidence - before.confidence))
        )
    assert history[-1].loss < history[0].loss


@pytest.mark.parametrize("seed", range(2))
def test_auto_stops_before_it_loses_a_label(seed):
    selector = PGGFE().fit(*planted(n_columns=20, seed=seed))
    assert {16, 17, 18, 19} <= set(selector.selected_)
    assert len(selector.selected_) <= 6
    assert selector.stop_reason_ == "performance"
    assert selector.history_[-1].score > selector.history_[0].score


def test_auto_keeps_all_when_every_column_helps():
    assert PGGFE().fit(*planted(n_columns=4)).support_.all()


def test_auto_stops_when_confidence_settles():
    selector = PGGFE(confidence_tolerance=0.5).fit(*planted())
    assert (selector.stop_reason_, len(selector.history_)) == ("confidence", 2)


def test_held_out_score_is_not_fitted_to_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 200)), rng.integers(2, size=150)
    # With two classes a guess has average precision 0.75; selecting on scored rows gives over 0.85.
    history = PGGFE(performance_tolerance=1, elimination_rate=(0.5, 0.5)).fit(X, y).history_
    assert len(history) > 3
    assert np.mean([stage.score for stage in history[1:]]) < 0.79


@pytest.mark.parametrize("size", [4, "auto"])
def test_column_that_serves_only_a_rare_label(size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 12))
    Y = np.column_stack([X[:, :3] > 0, X[:, 7] > np.quantile(X[:, 7], 0.99)])
    assert {0, 1, 2, 7} <= set(PGGFE(n_features_to_select=size).fit(X, Y).selected_)


def test_columns_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(800, 12))
    assert set(PGGFE(n_features_to_select=2).fit(X, X[:, 3] * X[:, 8] > 0).selected_) == {3, 8}


def test_wide_sparse_table():
    rng = np.random.default_rng(0)
    words = sparse.random_array((1000, 5000), density=0.002, rng=rng) > 0
    Y = rng.random((1000, 3)) < 0.3
    X = sparse.hstack([words, sparse.coo_array(Y & (rng.random(Y.shape) < 0.7))])
    selector = PGGFE(n_features_to_select=10, elimination_rate=(0.8, 0.8), n_steps=4).fit(X, Y)
    assert {5000, 5001, 5002} <= set(selector.selected_)


@pytest.mark.parametrize("size", [2, "auto"])
def test_no_row_is_predicted_from_its_group_or_from_later_rows(monkeypatch, size):
    batches, gradients = [], training._gradients

    def spy(*arguments):
        batches.append(arguments[-1])
        return gradients(*arguments)

    monkeypatch.setattr(training, "_gradients", spy)
    selector = PGGFE(n_features_to_select=size, n_steps=2)
    selector.fit(*basic_labels(), groups=np.arange(200) % 20)
    assert batches
    assert all(set(references % 20).isdisjoint(queries % 20) for references, queries in batches)
    batches.clear()
    selector.set_params(cv=TimeSeriesSplit(3)).fit(*basic_labels())
    assert batches
    assert all(references.max() < queries.min() for references, queries in batches)


def test_mutation_decays(monkeypatch):
    rates, evolve = [], elimination.evolve_mask
    monkeypatch.setattr(elimination, "evolve_mask", lambda *a: rates.append(a[3]) or evolve(*a))
    PGGFE(n_features_to_select=2, n_steps=1).fit(*planted())
    assert rates[0] == 0.3
    assert rates == sorted(set(rates), reverse=True)
    assert 0.1 <= rates[-1] < 0.14


def test_time_budget_still_gives_the_size():
    selector = PGGFE(n_features_to_select=4, time_budget=1e-9).fit(*planted())
    assert (selector.stop_reason_, set(selector.selected_)) == ("time", {36, 37, 38, 39})


@pytest.mark.parametrize(
    "bad",
    [{"alpha": -1}, {"elimination_rate": 0.2}, {"elimination_rate": (0.3, 0.1)}, {"n_steps": 0}],
)
def test_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        PGGFE(**bad).fit(*basic_labels())


def test_half_of_enron_beats_all_of_it():
    data = np.load(data_file("multilabel/enron.npz"))
    X, X_new, Y, Y_new = train_test_split(data["X"], data["Y"], test_size=0.4, random_state=0)
    support = PGGFE(n_features_to_select=0.5).fit(X, Y).support_
    half, whole = (
        metrics.average_precision(Y_new, MLkNN().fit(X[:, s], Y).predict_proba(X_new[:, s]))
        for s in (support, slice(None))
    )
    assert half > whole
