"""AutoSelector against its peers: python -m benchmarks.auto [PART ...]

The parts are fixed, automatic, others, labels, tiny, speed and scale.
Picks and scores are kept in benchmarks/results/auto; ours are in its folder `ours`, which must go
when the selector changes.
"""

import sys
import time

import joblib
import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.stats import rankdata

from benchmarks import auto_cases as cases
from benchmarks import multilabel_runs
from benchmarks.harness import call_in, peak_memory, print_table
from featsift import AutoSelector, RecursiveElimination

remembered = joblib.Memory(cases.RESULTS / "ours", verbose=0).cache


@remembered
def our_pick(name, kind, fold, size):
    """At "auto", LightGBM's columns are chosen by the default model, as a new user would."""
    is_default = size == "auto" and kind == "LightGBM"
    selector = AutoSelector(
        None if is_default else cases.model(name, kind),
        n_features_to_select=size,
        task="regression" if name in cases.REGRESSION else "classification",
        n_jobs=1,
    )
    return selector.fit(*cases.training(name, fold))


def our_picks(name, kind, size):
    return [our_pick(name, kind, fold, size).selected_ for fold in range(len(cases.folds(name)))]


def mean_scores(name, kind, picks):
    """Accuracy and AUC, or R^2 twice."""
    return np.mean([cases.held_out(name, kind, *pick) for pick in enumerate(picks)], axis=0)


def fixed(names=cases.FILES):
    for kind in cases.MODELS:
        print_table([kind, "Size", "AutoSelector", *cases.PEERS], _fixed_rows(names, kind))


def _fixed_rows(names, kind):
    scores = []
    for name in names:
        picks = [our_picks(name, kind, cases.size(name))]
        picks += [cases.peer_picks(peer, name, kind) for peer in cases.PEERS]
        scores.append([mean_scores(name, kind, of_method) for of_method in picks])
        yield name, cases.size(name), *(f"{score[0]:.3f}" for score in scores[-1])
    for suffix, table in zip(("", " by AUC"), np.moveaxis(np.round(scores, 9), 2, 0), strict=True):
        shortfalls = table[:, 1:].max(axis=1, keepdims=True) - table
        yield f"Mean rank{suffix}", "", *(f"{r:.2f}" for r in rankdata(-table, axis=1).mean(axis=0))
        yield f"Mean shortfall{suffix}", "", *(f"{gap:.4f}" for gap in shortfalls.mean(axis=0))


def automatic(names=cases.FILES):
    header = [part for kind in cases.MODELS for part in (f"Kept for {kind}", "Score", "With all")]
    print_table(["Data", "Columns", *header], _automatic_rows(names))


def _automatic_rows(names):
    figures = []
    for name in names:
        n_columns, row = cases.table(name)[0].shape[1], []
        for kind in cases.MODELS:
            picks = our_picks(name, kind, "auto")
            kept, score = np.mean(list(map(len, picks))), mean_scores(name, kind, picks)[0]
            of_all = mean_scores(name, kind, [range(n_columns)] * len(picks))[0]
            figures.append([kept / n_columns, score, of_all])
            row += [f"{kept:.1f}", f"{score:.3f}", f"{of_all:.3f}"]
        yield name, n_columns, *row
    means = np.reshape(figures, (len(names), -1, 3)).mean(axis=0)
    yield "Mean", "", *(cell for m in means for cell in (f"{m[0]:.1%}", *m[1:].round(4)))


def others():
    """Tables other than those that the design was tried on."""
    fixed(cases.OTHERS)
    automatic(cases.OTHERS)


def labels():
    """The first three folds of the study's sets, scored by ML-kNN's average precision."""

    def cells(method, name):
        of = multilabel_runs.run(method, "ML-kNN", name, n_folds=3)
        score = f"{of['average_precision'].mean():.3f}"
        if method == "all":
            return [score]
        return score, f"{of['kept'].mean():.0%}", f"{of['seconds'].mean():.0f}"

    header = ["Data", "AutoSelector", "Kept", "CPU seconds", "PG-GFE", "Kept", "CPU seconds", "All"]
    methods, names = ("AutoSelector", "PG-GFE auto", "all"), multilabel_runs.SETS
    print_table(header, ([n, *(c for m in methods for c in cells(m, n))] for n in names))


@remembered
def elimination_pick(name, fold):
    return RecursiveElimination(n_jobs=1).fit(*cases.training(name, fold)).selected_


def tiny():
    """The size rule that AutoSelector shares with RecursiveElimination, on 62 rows."""
    folds = range(len(cases.folds("colon")))
    picks = {
        "RecursiveElimination": [elimination_pick("colon", fold) for fold in folds],
        "AutoSelector": our_picks("colon", "LightGBM", "auto"),
        "All columns": [range(2000) for _ in folds],
    }
    rows = [
        (name, np.median(list(map(len, of))), *mean_scores("colon", "LightGBM", of).round(3))
        for name, of in picks.items()
    ]
    print_table(["colon", "Median columns", "Accuracy", "AUC"], rows)


def speed():
    header = ["Data", "Judge", "Size", "CPU seconds", "One default LightGBM fit", "Fits"]
    print_table(header, _speed_rows())


def _speed_rows():
    def seconds(model):
        start = time.process_time()
        model.fit(X, y)
        return time.process_time() - start

    for name, booster in (("madelon", LGBMClassifier), ("house_prices", LGBMRegressor)):
        (X, y), plain = cases.table(name), booster(n_jobs=1, verbose=-1)
        AutoSelector(cv=2, n_jobs=1).fit(X[:100, :10], y[:100])  # Loads the compiled kernels.
        one_fit = min(seconds(plain) for _ in range(2))
        for judge, size in ((None, "auto"), (None, 10), (plain, "auto")):
            ours = seconds(AutoSelector(judge, n_features_to_select=size, n_jobs=1))
            figures = f"{ours:.1f}", f"{one_fit:.2f}", f"{ours / one_fit:.1f}"
            yield name, "default" if judge is None else booster.__name__, size, *figures


def scale():
    header = ["Rows", "Input, MB", "Peak beyond the input, MB", "CPU seconds", "Kept"]
    runs = (call_in(sys.executable, "benchmarks.auto", "large_run", n) for n in (10**5, 10**6))
    print_table(header, runs)


def large_run(n_rows):
    """200 float32 columns, of which the first five decide the class."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, 200), dtype=np.float32)
    y = X[:, 0] + X[:, 1] * X[:, 2] + np.abs(X[:, 3]) + X[:, 4] / 2 > rng.logistic(1, 0.5, n_rows)
    start = time.process_time()
    kept = AutoSelector().fit(X, y).get_support(indices=True).tolist()
    size, seconds = X.nbytes / 1e6, time.process_time() - start
    return f"{n_rows:,}", round(size), round(peak_memory() - size), f"{seconds:.1f}", kept


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fixed, automatic, others, labels, tiny, speed, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()
