"""A Parquet set larger than memory on two workers: python -m benchmarks.partitions [METHOD ...].

Writes 6.2 GB to a temporary folder. With "small", the set has a tenth of the rows, and each fit is
compared with one in memory and with one that loses a worker.
"""

import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import cloudpickle
import dask
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from distributed.diagnostics.plugin import SchedulerPlugin

from benchmarks.harness import peak_memory, print_table
from benchmarks.scale import METHODS
from benchmarks.scale_tables import N_TRUE, tall
from featsift.data.folder import open_folder

N_FILES, FILE_ROWS, WORKER_MEMORY = 300, 25_000, 750e6
FEATURES = [f"x{column}" for column in range(200)]
TARGETS = {"class": "class", "number": "number", "labels": [f"y{label}" for label in range(100)]}


def write_file(folder, number):
    X, targets = tall(FILE_ROWS, len(FEATURES), seed=number)
    parts = pd.DataFrame(X, columns=FEATURES), pd.DataFrame(targets.pop("labels")).add_prefix("y")
    table = pd.concat([*parts, pd.DataFrame(targets)], axis=1)
    table.to_parquet(folder / f"{number}.parquet", use_dictionary=TARGETS["labels"])


@dataclass
class Meter:
    """Stands in for a client's `get`, and measures the graphs on their way."""

    get: Callable
    n_graphs: int = 0
    n_bytes: int = 0
    own_seconds: float = 0.0

    def __call__(self, graph, keys, **options):
        start = time.thread_time()
        self.n_graphs += 1
        self.n_bytes += len(cloudpickle.dumps(graph))
        self.own_seconds += time.thread_time() - start
        return self.get(graph, keys, **options)


class Watch(SchedulerPlugin):
    """Counts finished tasks, and kills the worker that finishes number `victim`."""

    def __init__(self, pids, victim=None):
        self.pids, self.victim, self.n_tasks = pids, victim, 0

    def transition(self, key, start, finish, *_, worker=None, **__):
        if (start, finish) == ("processing", "memory"):
            self.n_tasks += 1
            if self.n_tasks == self.victim:
                os.kill(self.pids[worker], signal.SIGKILL)


def usage(dask_worker):
    return time.process_time(), dask_worker.transfer_outgoing_bytes_total, peak_memory()


def fit(client, method, X, y, victim=None):
    """The fitted selector, its figures, and the number of its tasks."""
    meter, watch = Meter(client.get), Watch(client.run(os.getpid), victim)
    client.cluster.scheduler.add_plugin(watch, name="watch")
    Path("/proc/self/clear_refs").write_text("5")
    client.run(lambda: Path("/proc/self/clear_refs").write_text("5"))
    clocks = time.perf_counter, time.thread_time, time.process_time
    start, used, before = np.array([clock() for clock in clocks]), client.run(usage), peak_memory()
    with patch.object(client, "get", meter):
        selector = METHODS[method][0](n_features_to_select=N_TRUE, n_jobs=1).fit(X, y)
    seconds, own, total = [clock() for clock in clocks] - start
    client.cluster.scheduler.remove_plugin("watch")
    now = client.run(usage)
    assert (now.keys() == used.keys()) == (victim is None), "A worker's life went unexpectedly."
    busy, moved, _ = np.sum(list(now.values()), axis=0) - np.sum(list(used.values()), axis=0)
    figures = {
        "Seconds": f"{seconds - meter.own_seconds:.1f}",
        "Workers' CPU, s": f"{busy:.1f}",
        "Caller's CPU, s": f"{own - meter.own_seconds:.1f}",
        "Scheduler's CPU, s": f"{total - own:.1f}",
        "Graphs": meter.n_graphs,
        "Tasks": watch.n_tasks,
        "MB in graphs": f"{meter.n_bytes / 1e6:.0f}",
        "MB sent by workers": f"{moved / 1e6:.0f}",
        "Worker's peak MB": f"{max(peak for _, _, peak in now.values()):.0f}",
        "Caller's extra MB": f"{peak_memory() - before:.0f}",
        "True columns of 20": (selector.selected_ < N_TRUE).sum(),
    }
    return selector, figures, watch.n_tasks


def measure(client, folder, method, compare):
    make, kind = METHODS[method]
    X, y = open_folder(folder, TARGETS[kind])
    X = X[FEATURES]
    selector, figures, n_tasks = fit(client, method, X, y)
    if compare:
        whole = dask.compute(X, y, scheduler="synchronous")
        local = make(n_features_to_select=N_TRUE).fit(*whole)
        broken, cost, _ = fit(client, method, X, y, victim=n_tasks // 2)
        figures["Ranking as in memory"] = np.array_equal(selector.ranking_, local.ranking_)
        figures["Same scores after a kill"] = np.array_equal(selector.scores_, broken.scores_)
        figures["Seconds with the kill"] = cost["Seconds"]
    return figures


@contextmanager
def two_workers():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": WORKER_MEMORY}
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


if __name__ == "__main__":
    methods = [name for name in METHODS if name in sys.argv] or ["mrmr", "pggfe"]
    is_small, results = "small" in sys.argv, []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(N_FILES // 10 if is_small else N_FILES):
            write_file(Path(folder), number)
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
        print(f"{size / 1e9:.2f} GB, {size / (2 * WORKER_MEMORY):.1f}x the workers' memory\n")
        for method in methods:
            with two_workers() as client:
                results.append(measure(client, folder, method, is_small))
                print(method, results[-1], file=sys.stderr, flush=True)
    print_table(["", *methods], ([name, *(own[name] for own in results)] for name in results[0]))
