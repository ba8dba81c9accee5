"""The filters against their fastest peers: python -m benchmarks.filters [ROW ...].

Every time is a whole `fit`, after a first one has compiled the kernels. praznik needs micromamba.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import ROOT, Peer, best_time, print_table
from featsift import MRMR, InformationSelector, UnivariateSelector
from featsift.parallel import core_count

PEER = Peer("filters", ("mrmr_selection", "feature-engine", "fast-select"))
K = 50


def table(n_rows=10_000, n_columns=1000):
    return make_classification(n_rows, n_columns, n_informative=30, n_redundant=20, random_state=0)


def five_levels(X):
    return (X[:, :, None] > np.quantile(X, [0.2, 0.4, 0.6, 0.8], axis=0).T).sum(axis=2)


def fit_time(selector, X, y):
    selector.fit(X, y)
    return best_time(lambda: selector.fit(X, y), repeats=5)


def line(work, ours, peer, theirs, target, agreement):
    return work, f"{ours:.3f}", peer, f"{theirs:.2f}", f"{theirs / ours:.1f}x", target, agreement


def same_picks(selector, picks):
    differences = np.flatnonzero(selector.selected_[: len(picks)] != picks)
    return f"same first {differences[0]}" if len(differences) else f"same {len(picks)}, in order"


def mrmr():
    X, y = table()
    ours, selector = fit_time(MRMR(n_features_to_select=K), pd.DataFrame(X).add_prefix("x"), y)
    work = "F/Pearson mRMR, 10,000 x 1,000 frame, k = 50"
    theirs, picks = PEER.call("mrmr_selection", X, y, K, core_count())
    yield line(work, ours, "mrmr_selection", theirs, "100x", same_picks(selector, picks))
    theirs, kept = PEER.call("feature_engine", X, y, K, core_count())
    shared = f"{selector.support_[kept].sum()} of {K} shared"
    yield line(work, ours, "feature-engine", theirs, "100x", shared)


def praznik(X, y):
    """Seconds and picks by criterion."""
    prefix = ROOT / ".peers" / "praznik"
    if not prefix.exists():
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "r-praznik"]
        subprocess.run(create, check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        path.write_bytes(np.column_stack([X, y]).astype(np.uint8).tobytes(order="F"))
        script = [prefix / "bin" / "Rscript", ROOT / "benchmarks" / "peers" / "praznik.R"]
        output = subprocess.check_output([*script, path, str(len(y)), str(K)], text=True)
    lines = map(str.split, output.splitlines())
    return {name: (float(seconds), list(map(int, picks))) for name, seconds, *picks in lines}


def information():
    X, y = table()
    X = five_levels(X)
    peer, frame = praznik(X, y), pd.DataFrame(X).add_prefix("x")
    for name, target, selector in [
        (
            "MRMR",
            "5x",
            MRMR(relevance="mutual_info", redundancy="mutual_info", combine="difference"),
        ),
        ("JMI", "5x", InformationSelector(criterion="jmi")),
        ("JMIM", "", InformationSelector(criterion="jmim")),
        ("CMIM", "2x", InformationSelector(criterion="cmim")),
    ]:
        ours, selector = fit_time(selector.set_params(n_features_to_select=K, n_jobs=1), frame, y)
        theirs, picks = peer[name]
        work = f"Information {name}, same size, 5 levels, one thread"
        yield line(work, ours, "praznik", theirs, target, same_picks(selector, picks))


def ranking():
    X, y = table()
    ours, selector = fit_time(UnivariateSelector(relevance="mutual_info"), X, y)
    theirs, scores = best_time(lambda: mutual_info_classif(X, y, n_jobs=-1, random_state=0), 1)
    shared = np.intersect1d(np.argsort(-scores)[:20], selector.selected_[:20])
    work = "Mutual-information ranking, 10,000 x 1,000 continuous"
    yield line(work, ours, "scikit-learn", theirs, "50x", f"{len(shared)} of the top 20 shared")


def relieff():
    for shape in [(5000, 500), (500, 20_000)]:
        X, y = table(*shape)
        ours, selector = fit_time(UnivariateSelector(relevance="relieff"), X, y)
        theirs, scores = PEER.call("fast_select", X, y, core_count())
        gap = f"scores within {np.abs(selector.scores_ - scores).max():.0e}"
        yield line("ReliefF, {:,} x {:,}".format(*shape), ours, "fast-select", theirs, "2x", gap)


ROWS = {row.__name__: row for row in (mrmr, information, ranking, relieff)}

if __name__ == "__main__":
    header = ["Work", "featsift, s", "Peer", "Peer, s", "Ratio", "Target", "Agreement"]
    print_table(header, (found for name in sys.argv[1:] or ROWS for found in ROWS[name]()))
