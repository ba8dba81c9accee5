"""Two Dask worker processes on loopback."""

import os
import signal
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import featsift
from benchmarks.cluster import counting_bytes, loopback_cluster
from tests.resume.support import Counted, X, Y, outcome, searches, take_count

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with loopback_cluster(2) as client:
        yield client


class Elsewhere(Counted):
    """Refuses to be scored in the process `home`. A fit from `fatal` on kills its worker, once."""

    def __init__(self, tally, alpha=1.0, home=None, fatal=None):
        super().__init__(tally, alpha)
        self.home, self.fatal = home, fatal

    def predict(self, X):
        assert os.getpid() != self.home or len(X) == len(Y)
        if self.fatal and os.path.getsize(self.tally) >= self.fatal:
            try:
                Path(f"{self.tally}.killed").touch(exist_ok=False)
            except FileExistsError:
                return super().predict(X)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().predict(X)


@pytest.mark.parametrize("name", ["genetic", "addition", "tuned"])
def test_the_cluster_does_the_scoring_and_finds_the_same(client, name, tmp_path):
    tally = str(tmp_path / "tally")
    search = searches(tally)[name]
    expected, count = outcome(search.fit(X, Y)), take_count(tally)
    getattr(search, "selector", search).estimator = Elsewhere(tally, home=os.getpid())
    search.checkpoint = tmp_path / "checkpoint"
    with joblib.parallel_config(backend="dask"):
        search.fit(X, Y)
    assert (outcome(search), take_count(tally)) == (expected, count)
    assert outcome(search.fit(X, Y)) == expected  # The cluster's scores resume a local run.


def test_outer_folds_run_on_the_cluster(client, tmp_path):
    def assess(**settings):
        model = Elsewhere(str(tmp_path / "tally"), **settings)
        selector = featsift.SequentialSelector(model, n_features_to_select=2, cv=2)
        return featsift.assess(selector, X, Y, cv=3).fold_scores

    with joblib.parallel_config(backend="dask"):
        found = assess(home=os.getpid())
    assert found == assess()


def test_a_search_inside_a_task_does_not_wait_for_the_workers_that_it_fills(client, tmp_path):
    pipeline = make_pipeline(searches(tmp_path / "tally")["genetic"], Ridge())
    with joblib.parallel_config(backend="dask"):
        found = cross_val_score(pipeline, X, Y, cv=4, n_jobs=-1, error_score="raise")
    assert found.tolist() == cross_val_score(pipeline, X, Y, cv=4).tolist()


@pytest.mark.parametrize("call", ["fit", "tune", "assess"])
def test_the_data_is_sent_once_and_freed(client, call, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8000, 30))).add_prefix("x")
    y, size = table["x3"] + table["x7"], table.memory_usage().sum()
    model = Counted(str(tmp_path / "tally"))
    search = featsift.GeneticSelector(model, cv=2, population_size=2, n_iterations=8)
    with joblib.parallel_config(backend="dask"), counting_bytes() as sent:
        if call == "fit":
            search.fit(table, y)
        elif call == "tune":
            elimination = featsift.RecursiveElimination(model, importance="coefficient", cv=2)
            featsift.TunedSelector(elimination, {"alpha": [1, 10, 100, 1000]}).fit(table, y)
        else:
            featsift.assess(search, table, y, cv=2, curve=False)
    assert size < sent.total < 2.6 * size  # The frame, its numbers, and the folds.
    for _ in range(1200):
        if not any(client.has_what().values()):
            return
        time.sleep(0.1)
    pytest.fail("The cluster still holds data.")


def test_a_models_error_is_heard(client):
    with joblib.parallel_config(backend="dask"), pytest.raises(FileNotFoundError, match="nowhere"):
        featsift.SequentialSelector(Counted("nowhere/tally")).fit(X, Y)


def test_a_worker_that_is_killed_with_the_only_copy_of_the_data_changes_nothing(client, tmp_path):
    tally = str(tmp_path / "tally")
    search = searches(tally)["floating"]
    expected, count = outcome(search.fit(X, Y)), take_count(tally)
    client.cluster.scale(1)
    while len(client.nthreads()) > 1:
        time.sleep(0.05)
    with joblib.parallel_config(backend="dask"):
        search.set_params(estimator=Elsewhere(tally, fatal=count // 2)).fit(X, Y)
    assert Path(f"{tally}.killed").exists()
    assert outcome(search) == expected
