"""PG-GFE and ML-kNN on the eight multi-label sets.

python -m benchmarks.pggfe [quality] [ablation] [speed]

Targets. "No loss" is within 0.005 of all features, or within two standard errors of the folds.
- Half the features: no loss, above random halves on every set, 0.02 over all features on average.
- A quarter: no loss. "auto": no loss, and at most half kept on average.
- Against one fit and predict of scikit-multilearn-ng's MLkNN: ours 20x faster on enron and bibtex;
  a whole PG-GFE fit at most 4x that time on enron and 0.7x on bibtex; under 1 GB on delicious.
"""

import sys

import numpy as np

import featsift as fs
from benchmarks.harness import Peer, best_time, call_in, peak_memory, print_table
from benchmarks.multilabel_runs import SETS, folds, load, run

PEER = Peer("multilearn", ("scikit-multilearn-ng", "iterative-stratification"))
N_RANDOM_HALVES = 3
ABLATIONS = ["one pass", "no evolution", "no ridge", "untrained", "formula alone"]


def precision(method, name, **options):
    return run(method, "ML-kNN", name, n_jobs=-1, **options)["average_precision"]


def with_mean(rows, forms):
    """Format rows of a name and numbers, and add their mean."""
    numbers = []
    for name, *values in rows:
        numbers.append(values)
        yield [name, *map(str.format, forms, values)]
    yield ["Mean", *map(str.format, forms, np.mean(numbers, axis=0))]


def quality():
    losses = []

    def row(name):
        everything, cells = precision("all", name), []
        for method in ("PG-GFE", "PG-GFE quarter", "PG-GFE auto"):
            gains = precision(method, name) - everything
            if -gains.mean() > max(0.005, 2 * gains.std(ddof=1) / np.sqrt(len(gains))):
                losses.append(f"{method} on {name}")
            cells.append(gains.mean())
        random = np.mean([precision(f"random {draw}", name) for draw in range(N_RANDOM_HALVES)])
        kept = run("PG-GFE auto", "ML-kNN", name)["kept"].mean()
        return [name, everything.mean(), random - everything.mean(), *cells, kept]

    header = ["Set", "All", "Random half", "Half", "Quarter", '"auto"', 'Kept by "auto"']
    print_table(header, with_mean(map(row, SETS), ["{:.3f}", *["{:+.3f}"] * 4, "{:.0%}"]))
    print("Losses:", ", ".join(losses) or "none", end="\n\n")


def ablation():
    def row(name):
        whole = precision("PG-GFE", name, n_folds=3).mean()
        parts = [precision(f"PG-GFE {part}", name, n_folds=3).mean() - whole for part in ABLATIONS]
        return [name, whole, *parts]

    header = ["Set", "Whole", *map(str.capitalize, ABLATIONS)]
    print_table(header, with_mean(map(row, SETS), ["{:.3f}", *["{:+.3f}"] * len(ABLATIONS)]))


def speed():
    def row(name):
        (X, Y), (train, test) = load(name), folds(name, 0)[0]
        X, Y, X_new = X[train].astype(np.float32), Y[train], X[test].astype(np.float32)
        peer = PEER.call("time_mlknn", X, Y, X_new)
        knn = best_time(lambda: fs.MLkNN().fit(X, Y).predict(X_new))[0]
        half = best_time(lambda: fs.PGGFE(n_features_to_select=0.5).fit(X, Y))[0]
        return [name, f"{peer:.2f} s", f"{knn:.3f} s", f"{peer / knn:.0f}x", f"{half:.2f} s",
                f"{half / peer:.2f}x"]  # fmt: skip

    header = ["Set", "Peer's MLkNN", "Our MLkNN", "Faster", "PG-GFE to half", "Of the peer's time"]
    print_table(header, map(row, ["enron", "bibtex"]))
    _, Y = load("delicious")
    peer = PEER.call("time_splitter", Y)[0]
    ours = best_time(lambda: list(fs.IterativeStratifiedKFold(10).split(Y, Y)))[0]
    print(f"Splitting delicious: {ours:.2f} s, iterative-stratification {peer:.2f} s")
    memory = call_in(sys.executable, "benchmarks.pggfe", "memory_of_a_fit", "delicious")
    print(f"Peak memory of a process that fits PG-GFE on delicious: {memory:.0f} MB")


def memory_of_a_fit(name):
    fs.PGGFE(n_features_to_select=0.5).fit(*load(name))
    return peak_memory()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, ablation, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
