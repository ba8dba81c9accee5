"""Time and memory on wide and sparse tables: python -m benchmarks.filters_scale [TABLE|METHOD ...].

Each fit has a fresh process (Linux). Its memory is the peak above what the process held before,
with the libraries loaded and the input made.
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse

import featsift
from benchmarks.harness import call_in, peak_memory, print_table

INFORMATION = {"relevance": "mutual_info", "redundancy": "mutual_info", "combine": "difference"}
METHODS = {
    "f": ("UnivariateSelector", {}),
    "chi2": ("UnivariateSelector", {"relevance": "chi2"}),
    "relieff": ("UnivariateSelector", {"relevance": "relieff"}),
    "mrmr": ("MRMR", {}),
    "mrmr-spearman": ("MRMR", {"relevance": "spearman", "redundancy": "spearman"}),
    "mrmr-information": ("MRMR", INFORMATION),
    "two-stage": ("TwoStageFilter", {}),
    "jmi": ("InformationSelector", {}),
    "cmim": ("InformationSelector", {"criterion": "cmim"}),
    "importance": ("ImportanceSelector", {}),
    "audit": ("audit", {}),
}


def wide(rng):
    X = rng.normal(size=(200, 100_000))
    return X, X[:, :5].sum(axis=1) > 0


def scattered(rng):
    X = sparse.random_array((100_000, 50_000), density=0.001, rng=rng, format="csr")
    return X, X[:, :500].sum(axis=1) > 0


def classes(rng):
    y = rng.permutation(46_000) % 4600
    X = rng.normal(size=(46_000, 200))
    X[:, :20] += rng.normal(size=(4600, 20))[y]
    return X, y.astype(str)


def labels(rng):
    X = (rng.random((16_000, 500)) < 0.04).astype(np.uint8)
    return X, (rng.random((16_000, 983)) < 0.015 + 0.1 * X[:, np.arange(983) % 100]).astype(
        np.uint8
    )


TABLES = {"wide": wide, "sparse": scattered, "classes": classes, "labels": labels}
#: The default model grows trees for each class or label, which takes minutes on these tables.
SKIPPED = {("classes", "importance"), ("labels", "importance")}


def measure(table, method):
    X, y = TABLES[table](np.random.default_rng(0))
    name, options = METHODS[method]
    work = getattr(featsift, name)
    if name != "audit":
        work = work(n_features_to_select=50, **options).fit
    work(X[:2000, :2000].copy(), y[:2000])  # Loads the kernels.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = peak_memory(), time.perf_counter()
    work(X, y)
    seconds, extra = time.perf_counter() - start, peak_memory() - before
    parts = (X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)
    size = sum(part.nbytes for part in parts) / 1e6
    return f"{X.shape[0]:,} x {X.shape[1]:,}", f"{seconds:.2f}", f"{extra:.0f}", f"{size + 300:.0f}"


if __name__ == "__main__":
    tables, methods = (
        [name for name in known if name in sys.argv] or known for known in (TABLES, METHODS)
    )
    print_table(
        ["Table", "Method", "Shape", "Seconds", "Extra MB", "Allowed MB"],
        (
            (
                table,
                method,
                *call_in(sys.executable, "benchmarks.filters_scale", "measure", table, method),
            )
            for table in tables
            for method in methods
            if (table, method) not in SKIPPED
        ),
    )
