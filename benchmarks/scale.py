"""Time and memory on one machine: python -m benchmarks.scale [TABLE|METHOD ...].

Each fit has a process of its own (Linux). Its memory is the peak above what the process held
before, with the libraries loaded and the input made. The allowance is the input's size again, plus
1 GB on the tall tables and 300 MB on the hard shapes.
"""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge

import featsift as fs
from benchmarks import scale_tables
from benchmarks.harness import peak_memory, print_table

INFORMATION = {"relevance": "mutual_info", "redundancy": "mutual_info", "combine": "difference"}
#: The selector and the kind of its target.
METHODS = {
    "f": (fs.UnivariateSelector, "class"),
    "chi2": (partial(fs.UnivariateSelector, relevance="chi2"), "class"),
    "relieff": (partial(fs.UnivariateSelector, relevance="relieff"), "class"),
    "mrmr": (fs.MRMR, "class"),
    "mrmr-spearman": (partial(fs.MRMR, relevance="spearman", redundancy="spearman"), "class"),
    "mrmr-information": (partial(fs.MRMR, **INFORMATION), "class"),
    "two-stage": (fs.TwoStageFilter, "class"),
    "jmi": (fs.InformationSelector, "class"),
    "cmim": (partial(fs.InformationSelector, criterion="cmim"), "class"),
    "importance": (fs.ImportanceSelector, "class"),
    "audit": (None, "class"),
    "forward": (partial(fs.SequentialSelector, LinearRegression()), "number"),
    "backward": (partial(fs.SequentialSelector, Ridge(), strategy="backward"), "number"),
    "genetic": (partial(fs.GeneticSelector, Ridge()), "number"),
    "pggfe": (fs.PGGFE, "labels"),
    "auto": (fs.AutoSelector, "number"),
}
TALL = {
    "10k": partial(scale_tables.tall, 10_000, 200),
    "100k": partial(scale_tables.tall, 100_000, 200),
    "1m": partial(scale_tables.tall, 1_000_000, 200),
    "100k-wide": partial(scale_tables.tall, 100_000, 2000),
    "mediamill": partial(scale_tables.tall, 43_907, 120, 101),
}
HARD = {
    "wide": scale_tables.wide,
    "sparse": scale_tables.scattered,
    "classes": scale_tables.classes,
    "labels": scale_tables.labels,
}
#: These take minutes: trees for each class or label, and a search that is not linear in columns.
SKIPPED = {("classes", "importance"), ("labels", "importance"), ("100k-wide", "backward")}


@lru_cache(maxsize=1)
def load(table):
    return (TALL | HARD)[table]()


def applies(table, method):
    if table == "mediamill":
        return method == "pggfe"
    return (table, method) not in SKIPPED and (table in TALL or METHODS[method][1] == "class")


def measure(table, method):
    (X, targets), (make, kind) = load(table), METHODS[method]
    y, size = targets[kind], scale_tables.N_TRUE if table in TALL else 50
    # Small fits load the kernels.
    fs.MRMR().fit(X[:2000, :2000].copy(), targets["class"][:2000])
    work = fs.audit if make is None else make(n_features_to_select=size).fit
    work(X[:200, : size + 2].copy(), y[:200])
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start, cpu = peak_memory(), time.perf_counter(), time.process_time()
    result = work(X, y)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    parts = (X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)
    allowed = sum(part.nbytes for part in parts) / 1e6 + (1000 if table in TALL else 300)
    found = (result.selected_ < size).sum() if table in TALL and make else ""
    return f"{seconds:.2f}", f"{cpu:.2f}", f"{peak_memory() - before:.0f}", f"{allowed:.0f}", found


def rows(tables, methods):
    for table in tables:
        for method in filter(partial(applies, table), methods):
            shape = "{:,} x {:,}".format(*load(table)[0].shape)
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
                yield table, method, shape, *process.submit(measure, table, method).result()


if __name__ == "__main__":
    chosen = (
        [name for name in known if name in sys.argv] or known for known in (TALL | HARD, METHODS)
    )
    figures = ["Seconds", "CPU seconds", "Extra MB", "Allowed MB", "True columns of 20"]
    print_table(["Table", "Method", "Shape", *figures], rows(*chosen))
