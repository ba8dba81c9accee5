"""What both sides of benchmarks/everywhere.py share: the tables, the settings and the clock."""

import gc
import json
import math
import signal
import sys
import tempfile
import time
import warnings
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from benchmarks.harness import ROOT

RESULTS = ROOT / "benchmarks" / "results" / "everywhere"
TASKS = ("classes", "number", "labels")
CONTAINERS = ("pandas", "array", "polars", "sparse")
#: Rows and columns for paths that fit no model, and for those that do.
SHAPES = {
    "tiny": [(90, 11), (90, 11)],
    "tall": [(70_001, 23), (7001, 23)],
    "wide": [(173, 7919), (173, 601)],
}
K, FOLDS, N_SUBSETS, N_ROUNDS, N_RESAMPLES = 3, 3, 20, 10, 20
TREES = {"n_estimators": 10, "num_leaves": 7, "learning_rate": 0.3, "min_child_samples": 10}
GRID = {"num_leaves": [4, 7, 10]}
_PATIENCE, _MAX_REPEATS = 0.06, 30


class Cell(NamedTuple):
    path: str
    table: str
    task: str
    container: str
    is_cut: bool


class Case(NamedTuple):
    X: Any
    y: Any
    task: str


@cache
def columns_and_targets(table, is_cut):
    """A pandas frame, and a target for each task that depends on its first six columns."""
    rng, shape = np.random.default_rng(0), SHAPES[table][is_cut]
    X = rng.normal(size=shape)
    if table == "wide":
        X[:, 6:] *= rng.random((shape[0], shape[1] - 6)) < 0.1
    signals = X[:, :6] @ rng.normal(size=(6, 4)) + rng.normal(size=(shape[0], 4))
    targets = {
        "classes": signals[:, :3].argmax(axis=1),
        "number": signals[:, 0],
        "labels": (signals > 0.8).astype(np.int64),
    }
    frame = pd.DataFrame(X).add_prefix("x")
    if table == "tall":
        for name, n_levels in zip(frame.columns[3::4], [2, 5, 12, 40, 300], strict=True):
            frame[name] = "level " + pd.qcut(frame[name], n_levels, labels=False).astype(str)
        for name in frame.columns[::3]:
            frame[name] = frame[name].mask(rng.random(shape[0]) < 0.07)
    return frame, targets


def hold(frame, container):
    """The same values in another container; with text, an array holds Python objects."""
    if container == "sparse":
        return sparse.csr_array(frame.to_numpy())
    if container == "array":
        return np.ascontiguousarray(frame.to_numpy())
    return pl.from_pandas(frame) if container == "polars" else frame.copy()


@lru_cache(maxsize=8)
def _held(table, is_cut, container):
    frame, targets = columns_and_targets(table, is_cut)
    if container in CONTAINERS:
        return hold(frame, container)
    path = scratch(f"{table}-{is_cut}.{container}")
    labels = {f"label{place}": label for place, label in enumerate(targets["labels"].T)}
    whole = hold(frame.round(5), "polars").with_columns(
        classes=targets["classes"], number=targets["number"], **labels
    )
    getattr(whole, f"write_{container}")(path)
    return path


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def scratch(name):
    """A path in a folder that goes when the process ends."""
    return Path(_folder().name) / name


def case_of(cell):
    """For the containers "csv" and "parquet", X is a file that also holds all the targets."""
    y = columns_and_targets(cell.table, cell.is_cut)[1][cell.task]
    return Case(_held(cell.table, cell.is_cut, cell.container), y, cell.task)


def predictions(case):
    """For the metrics: true labels, scores and predicted labels; only X's shape and kind count."""
    n_rows, n_columns = case.X.shape
    rng, shape = np.random.default_rng(0), (n_rows // 10 + 80, n_columns // 10 + 5)
    scores = rng.random(shape)
    truth, predicted = scores + rng.normal(0, 0.1, shape) > 0.9, scores > 0.9
    kind = {pd.DataFrame: "pandas", pl.DataFrame: "polars", np.ndarray: "array"}
    container = kind.get(type(case.X), "sparse")

    def held(values, container):
        return hold(pd.DataFrame(values).add_prefix("y"), container)

    truth, predicted = (held(labels.astype(np.int64), container) for labels in (truth, predicted))
    return truth, held(scores, container.replace("sparse", "array")), predicted


class _Stopped(BaseException):
    """No `Exception`, which cross-validation would swallow."""


def cpu_time(work, limit=math.inf, n_loaded=lambda: 0):
    """The least CPU time of some runs, and whether a run was stopped at `limit` seconds.

    A run does not count if it imported a module, or if `n_loaded` changed during it.
    """

    def check(*_):
        if time.process_time() - start > limit and loaded[0] == len(sys.modules):
            raise _Stopped

    signal.signal(signal.SIGALRM, check)
    times = []
    while sum(times) < _PATIENCE and len(times) < _MAX_REPEATS:
        loaded, start = (len(sys.modules), n_loaded()), time.process_time()
        # A timer of CPU time would make Linux round `process_time` to its ticks.
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        gc.disable()  # As `timeit` does: a full collection outlasts most cells.
        try:
            work()
        except _Stopped:
            return limit, True
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            gc.enable()
        if loaded == (len(sys.modules), n_loaded()):
            times.append(time.process_time() - start)
    return min(times), False


def load(side):
    """The seconds of each cell measured so far, and whether its run was stopped."""
    file = RESULTS / f"{side}.jsonl"
    lines = file.read_text().splitlines() if file.exists() else []
    return {Cell(*cell): tuple(result) for cell, result in map(json.loads, lines)}


def record(side, cells, measure):
    """Append each cell's result at once, so that a broken run loses none."""
    warnings.simplefilter("ignore")
    RESULTS.mkdir(parents=True, exist_ok=True)
    for cell in sorted(cells, key=lambda cell: (cell.table, cell.is_cut)):
        line = json.dumps([cell, measure(cell)])
        with open(RESULTS / f"{side}.jsonl", "a") as file:
            print(line, file=file)
