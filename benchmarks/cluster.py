"""A search on a Dask cluster of one and of two worker processes on loopback.

python -m benchmarks.cluster [speed] [traffic]
"""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import joblib
import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import featsift
from benchmarks.harness import print_table

SEARCH = {"n_features_to_select": 3, "cv": 3}


@contextmanager
def loopback_cluster(n_workers):
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its health page needs a port.
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client:
        yield client


@contextmanager
def counting_bytes():
    """Counts the bytes of data and of tasks that this process's client writes to its sockets."""
    from distributed.comm import tcp

    sent, to_frames = SimpleNamespace(total=0, data=0), tcp.to_frames

    async def counted(message, **options):
        frames = await to_frames(message, **options)
        parts = message if isinstance(message, list | tuple) else [message]
        operations = {part.get("op") for part in parts if isinstance(part, dict)}
        if operations & {"scatter", "update-graph"}:
            size = sum(memoryview(frame).nbytes for frame in frames)
            sent.total += size
            sent.data += size * ("scatter" in operations)
        return frames

    with patch.object(tcp, "to_frames", counted):
        yield sent


def forest_search():
    """Returns the seconds, and every subset's fold scores."""
    X, y = make_friedman1(1000, 12, noise=1, random_state=0)
    search = featsift.SequentialSelector(RandomForestRegressor(25), n_jobs=1, **SEARCH)
    start = time.perf_counter()
    search.fit(X, y)
    return time.perf_counter() - start, [point.fold_scores.tolist() for point in search.history_]


def import_everything():
    import sklearn.ensemble  # noqa: F401

    import featsift.models.cluster
    import featsift.selectors.wrappers.sequential  # noqa: F401


def speed():
    def rows():
        seconds, expected = forest_search()
        yield "No cluster, one core", f"{seconds:.1f}", "", ""
        for n_workers, kills in (1, False), (2, False), (2, True):
            with loopback_cluster(n_workers) as client, joblib.parallel_config(backend="dask"):
                client.run(import_everything)
                if kills:
                    victim = min(client.run(os.getpid).values())
                    threading.Timer(seconds / 2, os.kill, (victim, signal.SIGKILL)).start()
                seconds, found = forest_search()
            if n_workers == 1:
                single = seconds
            title = f"Workers: {n_workers}" + ", one killed halfway" * kills
            yield title, f"{seconds:.1f}", f"{single / seconds:.2f}", found == expected

    print_table(["Forward, a forest", "Seconds", "Against one worker", "Same scores"], rows())


def traffic():
    X, y = make_friedman1(25_000, 50, noise=1, random_state=0)
    tree = DecisionTreeRegressor(max_depth=2, max_features=2)
    genetic = featsift.GeneticSelector(tree, population_size=10, **SEARCH)
    elimination = featsift.RecursiveElimination(tree, **SEARCH)
    tuned = featsift.TunedSelector(elimination, {"min_samples_leaf": range(1, 31)})
    calls = {
        "GA, 3 generations": lambda: genetic.set_params(n_iterations=3).fit(X, y),
        "GA, 30 generations": lambda: genetic.set_params(n_iterations=30).fit(X, y),
        "Tuning, 30 trials": lambda: tuned.fit(X, y),
        "assess, 5 folds": lambda: featsift.assess(elimination, X, y),
    }

    def from_peers(client):
        """How often a worker has had to fetch data again, which Dask took from it while idle."""
        counts = client.run(lambda dask_worker: dask_worker.state.transfer_incoming_count_total)
        return sum(counts.values())

    def rows(client):
        scheduler = client.cluster.scheduler
        for title, call in calls.items():
            n_tasks, copied, start = scheduler.n_tasks, from_peers(client), time.process_time()
            with joblib.parallel_config(backend="dask"), counting_bytes() as sent:
                call()
            seconds, n_tasks = time.process_time() - start, scheduler.n_tasks - n_tasks
            copied = from_peers(client) - copied
            per_task = (sent.total - sent.data) / 1e3 / n_tasks, 1e3 * seconds / n_tasks
            yield title, f"{sent.data / 1e6:.1f}", copied, n_tasks, *np.round(per_task, 1)

    header = [f"X is {X.nbytes / 1e6:.0f} MB", "MB of data sent", "Fetched again", "Tasks"]
    with loopback_cluster(2) as client:
        client.run(import_everything)
        print_table([*header, "kB a task", "Client and scheduler, CPU ms a task"], rows(client))


if __name__ == "__main__":
    for check in (speed, traffic):
        if check.__name__ in sys.argv or len(sys.argv) == 1:
            check()
