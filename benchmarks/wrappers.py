"""The speed of the subset searches against their peers: whole `fit`, the same 5 folds, all cores.

    python -m benchmarks.wrappers [--ours] [ROW ...]

`--ours` leaves the peers out. scikit-learn and mlxtend each run a short search on one core and
on all; only the quickest of the four then runs the whole one.
"""

import argparse
import sys
import time
import warnings
from functools import partial

import joblib
import numpy as np
import polars as pl
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, Peer, best_time, call_in, print_table
from featsift import GeneticSelector, LMNetworkRegressor, NSGA2Selector, SequentialSelector

PEERS = Peer("wrappers", ("mlxtend", "fastcan", "sklearn-genetic-opt", "pymoo"))
CORES = joblib.cpu_count()


def planted(n_rows, n_columns, n_true, seed=0):
    """Correlated normal columns, a noisy linear target, and the columns that it depends on."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns)) + 0.5 * rng.normal(size=(n_rows, 1))
    true = rng.choice(n_columns, n_true, replace=False)
    slopes = rng.uniform(0.5, 1.5, n_true) * rng.choice([-1, 1], n_true)
    return X, X[:, true] @ slopes + 2 * rng.normal(size=n_rows), true


def table(name, target, *dropped):
    frame = pl.read_csv(DATA / "tabular" / f"{name}.csv", infer_schema_length=None)
    y = frame[target].to_numpy()
    y = np.unique(y, return_inverse=True)[1] if y.dtype == object else y
    return frame.drop(target, *dropped).to_numpy().astype(float), y


def five_folds(X):
    return list(KFold(5, shuffle=True, random_state=0).split(X))


def sequential(model, X, y, k, scoring, with_peer, forward=True):
    folds, strategy = five_folds(X), "forward" if forward else "backward"
    selector = SequentialSelector(
        model, strategy=strategy, n_features_to_select=k, cv=folds, scoring=scoring
    )
    ours, _ = best_time(lambda: selector.fit(X, y))  # As for a peer, workers start off the clock.
    if not with_peer:
        return ours, None, ""

    def run(peer, n_jobs, size):
        return PEERS.call(peer, model, X, y, size, forward, folds, scoring, n_jobs)

    entrants = [(peer, n_jobs) for peer in ("scikit_learn", "mlxtend") for n_jobs in {1, CORES}]
    peer, n_jobs = min(entrants, key=lambda e: run(*e, 2 if forward else X.shape[1] - 1)[0])
    seconds, chosen = run(peer, n_jobs, k)
    shared = len(set(chosen) & set(selector.selected_))
    return ours, seconds, f"{peer}, n_jobs={n_jobs}; {shared} of {k} columns shared"


def ridge_forward(with_peer):
    return sequential(Ridge(), *planted(5000, 100, 15)[:2], 15, "r2", with_peer)


def ridge_backward(with_peer):
    return sequential(Ridge(), *planted(5000, 100, 15)[:2], 15, "r2", with_peer, forward=False)


def knn(with_peer):
    X, y, _ = planted(2000, 50, 10)
    return sequential(KNeighborsClassifier(), X, y > 0, 10, "accuracy", with_peer)


def logistic(with_peer):
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return sequential(model, *table("spambase", "class"), 10, "neg_log_loss", with_peer)


def refit_light(with_peer):
    return sequential(GaussianNB(), *table("sonar", "Class"), 5, "accuracy", with_peer)


def refit_heavy(with_peer):
    X, y, _ = planted(3000, 25, 10)
    return sequential(DecisionTreeClassifier(random_state=0), X, y > 0, 5, "accuracy", with_peer)


def first_search(ours, n_jobs):
    """Seconds of a search in a process that has not started any workers."""
    X, y, _ = planted(3000, 25, 10)
    search = (SequentialSelector if ours else SequentialFeatureSelector)(
        DecisionTreeClassifier(random_state=0),
        n_features_to_select=5,
        cv=five_folds(X),
        scoring="accuracy",
        n_jobs=n_jobs,
    )
    return best_time(lambda: search.fit(X, y > 0), repeats=1)[0]


def refit_first(with_peer):
    run = partial(call_in, sys.executable, "benchmarks.wrappers", "first_search")
    if not with_peer:
        return run(True, None), None, ""
    seconds, n_jobs = min((run(False, n_jobs), n_jobs) for n_jobs in {1, CORES})
    return run(True, None), seconds, f"scikit_learn, n_jobs={n_jobs}"


def least_squares(with_peer):
    X, y, _ = planted(10_000, 1000, 50)
    selector = SequentialSelector(LinearRegression(), n_features_to_select=50)
    ours, _ = best_time(lambda: selector.fit(X, y))
    if not with_peer:
        return ours, None, ""
    seconds, chosen = PEERS.call("fastcan", X, y, 50)
    return ours, seconds, f"fastcan; {len(set(chosen) & set(selector.selected_))} of 50 shared"


def genetic(with_peer):
    """Seconds per distinct subset; the size is fixed at half, where the peer's subsets are."""
    X, y, _ = planted(5000, 100, 15)
    selector = GeneticSelector(Ridge(), n_features_to_select=50, cv=five_folds(X))
    ours = best_time(lambda: selector.fit(X, y))[0] / selector.n_evaluations_
    selector.set_params(n_features_to_select="auto")
    free = best_time(lambda: selector.fit(X, y))[0] / selector.n_evaluations_
    note = f"per subset; {1 / ours:,.0f} a second, {1 / free:,.0f} with the size free"
    if not with_peer:
        return ours, None, note
    runs = [PEERS.call("genetic", Ridge(), X, y, five_folds(X), "r2", n) for n in {1, CORES}]
    return ours, min(seconds / count for seconds, count in runs), note


def hypervolume(points, n_columns):
    """The area of the unit square of (share of columns, 1 - R^2) that the points dominate."""
    best = np.zeros(n_columns + 1)
    for size, score in points:
        best[size] = max(best[size], score)
    return np.maximum.accumulate(best)[:-1].mean()


def nsga2(with_peer):
    X, y, _ = planted(1000, 100, 15)
    selector = NSGA2Selector(Ridge(), cv=five_folds(X))
    ours, _ = best_time(lambda: selector.fit(X, y))
    volume = hypervolume([(p.n_features, p.score) for p in selector.pareto_front_], 100)
    if not with_peer:
        return ours, None, f"hypervolume {volume:.4f}"
    seconds, seen = PEERS.call("nsga2", Ridge(), X, y, five_folds(X), 100, CORES)
    note = f"hypervolume {volume:.4f} against {hypervolume(seen, 100):.4f}"
    return ours, seconds, f"{note}; {selector.n_evaluations_} subsets against {len(seen)}"


def network(with_peer):
    """The peer gets standardised data for free, and its quickest setting that matches our error."""
    X, y = table("bodyfat", "BodyFat", "Density")
    X, y = StandardScaler().fit_transform(X), (y - y.mean()) / y.std()

    def measure(model):
        seconds, errors = [], []
        for seed in range(30):
            X_fit, X_test, y_fit, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)
            start = time.perf_counter()
            model.set_params(random_state=seed).fit(X_fit, y_fit)
            seconds.append(time.perf_counter() - start)
            errors.append(np.mean((model.predict(X_test) - y_test) ** 2))
        return np.median(seconds), np.mean(errors)

    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        ours, error = measure(LMNetworkRegressor())
        peer = MLPRegressor(hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs")
        limits = (5, 10, 15, 20, 30, 50, 200) if with_peer else ()
        runs = {limit: measure(peer.set_params(max_iter=limit)) for limit in limits}
    if not with_peer:
        return ours, None, f"test error {error:.3f}"
    limit = min(runs, key=lambda limit: (max(runs[limit][1], 1.02 * error), runs[limit][0]))
    notes = [f"max_iter={n}: {runs[n][1]:.3f} in {runs[n][0] * 1e3:.1f} ms" for n in (limit, 200)]
    return ours, runs[limit][0], f"test error {error:.3f}; " + "; ".join(notes)


ROWS = {
    ridge_forward: ("Forward, Ridge, 5,000 x 100, k = 15", 200),
    ridge_backward: ("Backward, Ridge, 5,000 x 100, k = 15", 200),
    knn: ("Forward, kNN, 2,000 x 50, k = 10", 20),
    logistic: ("Forward, scaler and logistic regression, spambase, k = 10", 20),
    least_squares: ("Forward, least squares, 10,000 x 1,000, k = 50", 2),
    refit_light: ("Forward, naive Bayes (refitted), sonar, k = 5", 1),
    refit_heavy: ("Forward, a tree (refitted), 3,000 x 25, k = 5", 1),
    refit_first: ("The same, as the first search of a process", 1),
    genetic: ("GA, Ridge, 5,000 x 100, against sklearn-genetic-opt", 200),
    nsga2: ("NSGA-II, Ridge, 1,000 x 100, against pymoo", 20),
    network: ("One network on bodyfat, against an L-BFGS MLP", 3),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(row.__name__ for row in ROWS))
    parser.add_argument("--ours", action="store_true")
    arguments = parser.parse_args()

    def lines():
        for row, (title, target) in ROWS.items():
            if row.__name__ in arguments.rows or not arguments.rows:
                ours, peer, note = row(not arguments.ours)
                against = ("", "") if peer is None else (f"{peer:.3g} s", f"{peer / ours:.1f}x")
                yield title, f"{ours:.3g} s", *against, f"{target}x", note

    print_table(["Work", "featsift", "Peer", "Ratio", "Target", "Note"], lines())


if __name__ == "__main__":
    main()
