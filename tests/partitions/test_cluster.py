"""Two worker processes on loopback."""

import os
import signal

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone
from sklearn.linear_model import Ridge

import featsift as fs
from featsift.data.folder import open_folder
from tests.partitions.support import assert_same_fit, numbers, raw_frame, targets


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    options |= {"local_directory": tmp_path_factory.mktemp("workers")}
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, timeout=300) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def _scheduler(client):
    """Takes the place of the fixture that keeps tasks in this thread."""


@pytest.mark.parametrize(
    ("selector", "task"),
    [
        (fs.MRMR(relevance="mutual_info"), "classification"),
        (fs.SequentialSelector(Ridge()), "regression"),
        (fs.PGGFE(n_features_to_select=8, n_steps=2, n_generations=2), "multilabel"),
    ],
    ids=["mrmr", "search", "pggfe"],
)
def test_a_folder_on_a_cluster_gives_the_local_result(client, tmp_path, selector, task):
    X, y = raw_frame()
    X = X[list("abcdef")] if task == "regression" else X
    y = pd.DataFrame(targets(y)[task]).add_prefix("y")
    for part, start in enumerate(range(0, len(X), 150)):
        X.join(y).iloc[start : start + 150].to_parquet(tmp_path / f"{part}.parquet")
    n_before = client.cluster.scheduler.n_tasks
    actual = clone(selector).fit(*open_folder(tmp_path, list(y)))
    assert client.cluster.scheduler.n_tasks > n_before
    assert_same_fit(actual, clone(selector).fit(X, y))


def test_a_worker_that_is_killed_changes_nothing(tmp_path):
    X, y = numbers()

    def read(block, block_id):
        """The worker that is third to read block 7, in mid-pass and holding results, dies."""
        if block_id[0] == 7:
            with (tmp_path / "readers").open("a") as log:
                log.write(f"{os.getpid()}\n")
            if len((tmp_path / "readers").read_text().split()) == 3:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    lazy = da.from_array(X, chunks=(75, -1))
    unbroken = fs.MRMR().fit(lazy, y)
    broken = fs.MRMR().fit(lazy.map_blocks(read, meta=X[:0]), y)
    readers = (tmp_path / "readers").read_text().split()
    assert len(readers) >= 5  # Four passes, and the read that was lost.
    assert readers[2] not in readers[3:]
    np.testing.assert_array_equal(broken.scores_, unbroken.scores_)
    assert_same_fit(broken, unbroken)
