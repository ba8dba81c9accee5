"""Recursive selection, Boruta and joint tuning against shap-hypetune, RFECV and BorutaPy.

    python -m benchmarks.boosted [--splits N] [ROW ...]

Both sides get the same LightGBM model on one thread, and times are process CPU seconds. The peers
take about 20 minutes; their results are kept in benchmarks/results/boosted/ until you delete it.
"""

import argparse
import time

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks import boosted_cases as cases
from benchmarks.boosted_cases import MADELON_TRUE, MODEST, SPACE, Case
from benchmarks.harness import print_table
from featsift import Boruta, RecursiveAddition, RecursiveElimination, TunedSelector

HEADER = ["Data", "Ours", "Peer", "Seconds", "Ratio", "Columns", "Held-out score"]


def timed(selector, *data, **options):
    start = time.process_time()
    selector.set_params(n_jobs=1).fit(*data, **options)
    return time.process_time() - start, selector.selected_


def on_validation_set(selector, case):
    train, validation = case.train_and_validation
    return timed(selector, *train, eval_set=validation)


def figures(case, model, seconds, columns):
    return seconds, len(columns), case.held_out_score(model, columns)


def line(titles, ours, peers):
    """Means over the splits, as "ours / the peer's"."""
    ours, peers = np.mean(ours, axis=0), np.mean(peers, axis=0)
    forms = (".2f", ".0f", ".4f")
    pairs = [f"{a:{form}} / {b:{form}}" for a, b, form in zip(ours, peers, forms, strict=True)]
    return *titles, pairs[0], f"{peers[0] / ours[0]:.1f}x", *pairs[1:]


def splits_of(n_splits):
    """madelon takes the peers 15 minutes a split, so it gets one."""
    yield "madelon", [Case("madelon")]
    for name in ("spambase", "house_prices"):
        yield name, [Case(name, seed) for seed in range(n_splits)]


def recursive(n_splits):
    """Our defaults against step 1, each peer on its own kind of validation. Target: 10x."""
    for name, splits in splits_of(n_splits):
        model = splits[0].model(**MODEST)
        for kind, rival in [(RecursiveElimination, "BoostRFE"), (RecursiveAddition, "BoostRFA")]:
            fixed = [figures(c, model, *on_validation_set(kind(model), c)) for c in splits]
            folded = [figures(c, model, *timed(kind(model, cv=c.folds), *c.seen)) for c in splits]
            peers = [figures(c, model, *cases.hypetune(c, rival, 1, MODEST)) for c in splits]
            yield line((name, f"{kind.__name__}, eval_set", rival), fixed, peers)
            yield line((name, f"{kind.__name__}, 5 folds", rival), folded, peers)
            peers = [figures(c, model, *cases.rfecv(c)) for c in splits]
            yield line((name, f"{kind.__name__}, 5 folds", "RFECV"), folded, peers)


def step10(n_splits):
    """LightGBM's own settings. Target: 3x."""
    case = Case("madelon")
    ours = figures(case, case.model(), *on_validation_set(RecursiveElimination(case.model()), case))
    peer = figures(case, case.model(), *cases.hypetune(case, "BoostRFE", 10, {}))
    yield line(("madelon", "RecursiveElimination, eval_set", "BoostRFE, step 10"), [ours], [peer])


def boruta(n_splits):
    """LightGBM's own settings, all rows. Target: 4x, 19 true columns, at most 1 false."""
    peer_seconds, peers = cases.boruta_py()
    for seed in range(n_splits):
        selector = Boruta(Case("madelon").model(), random_state=seed)
        seconds, ours = timed(selector, *cases.table("madelon"))
        true, false = (
            " / ".join(str(len(compare(set(columns), MADELON_TRUE))) for columns in (ours, peers))
            for compare in (set.intersection, set.difference)
        )
        times = f"{seconds:.2f} / {peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}x"
        yield (
            "madelon",
            f"Boruta, seed {seed}",
            "BorutaPy",
            *times,
            f"true {true}; false {false}",
            "",
        )


def noise(n_splits):
    """The default model on random labels. Target: nothing confirmed in 18 seeds of 20."""
    for shape in [(300, 10), (300, 50), (300, 200)]:
        n_empty = 0
        for seed in range(20):
            rng = np.random.default_rng(seed)
            X, y = rng.normal(size=shape), rng.integers(2, size=shape[0])
            n_empty += not len(timed(Boruta(random_state=seed), X, y)[1])
        yield "noise, {} x {}".format(*shape), "Boruta", "", "", "", f"none in {n_empty} of 20", ""


def tuning(n_splits):
    """30 random trials from one space; the peer steps by a tenth of the columns. Target: 5x."""
    for name, splits in splits_of(n_splits):
        model, peers = splits[0].model(**MODEST), []
        for case in splits:
            *run, params = cases.hypetune_search(case)
            peers.append(figures(case, clone(model).set_params(**params), *run))
        for search in ("random", "bayes"):
            ours = []
            for case in splits:
                tuned = TunedSelector(RecursiveElimination(model), SPACE, search=search)
                run = on_validation_set(tuned.set_params(random_state=case.seed), case)
                ours.append(figures(case, clone(model).set_params(**tuned.best_params_), *run))
            yield line((name, f"TunedSelector, {search}", "BoostRFE, 30 trials"), ours, peers)


ROWS = {row.__name__: row for row in (recursive, step10, boruta, noise, tuning)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    X, y = cases.table("spambase")
    Boruta(max_iter=1, n_jobs=1).fit(X[::20], y[::20])  # Imports and compiles, as the peers have.
    with threadpool_limits(1):
        for name in arguments.rows or ROWS:
            print(ROWS[name].__doc__, end="\n\n")
            print_table(HEADER, ROWS[name](arguments.splits))


if __name__ == "__main__":
    main()
