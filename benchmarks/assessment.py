"""How often `assess` is wrong, what it costs, and `StabilitySelector`'s false picks.

    python -m benchmarks.assessment [noise] [levels] [coverage] [stability] [cost]

Every figure but the cost is kept in benchmarks/results/, so that a second call goes on from there.
"""

import sys
from collections import Counter
from time import process_time
from timeit import timeit

import numpy as np
from joblib import Memory
from lightgbm import LGBMClassifier
from scipy.io import loadmat
from scipy.signal import lfilter
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

import featsift
from benchmarks.harness import DATA, ROOT, print_table

remembered = Memory(ROOT / "benchmarks" / "results" / "assessment", verbose=0).cache
N_SEEDS, N_TRIES = 20, 200

NOISE_SELECTORS = {
    "MRMR, 10 columns": lambda: featsift.MRMR(n_features_to_select=10),
    "SequentialSelector, logistic": lambda: featsift.SequentialSelector(LogisticRegression()),
    "AutoSelector, logistic": lambda: featsift.AutoSelector(LogisticRegression()),
    "AutoSelector": lambda: featsift.AutoSelector(),
}


def wide_table(seed, shift):
    """Balanced classes, whose means lie `shift` standard deviations apart in three columns."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(60, 2000)), rng.permutation(60) % 2
    X[:, rng.choice(2000, 3, replace=False)] += shift * y[:, None]
    return X, y


@remembered
def on_wide_table(name, seed, shift, scoring):
    X, y = wide_table(seed, shift)
    found = featsift.assess(NOISE_SELECTORS[name](), X, y, scoring=scoring, curve=False, n_jobs=1)
    return found.score, found.score_none, found.has_signal


@remembered
def select_then_validate(name, seed):
    X, y = wide_table(seed, 0)
    kept = NOISE_SELECTORS[name]().set_params(n_jobs=1).fit_transform(X, y)
    return cross_val_score(LogisticRegression(), kept, y).mean()


def noise(names=tuple(NOISE_SELECTORS)):
    def row(name):
        def runs(shift, scoring):
            return np.array([on_wide_table(name, s, shift, scoring) for s in range(N_SEEDS)]).T

        scoring = None if name == "AutoSelector" else "accuracy"
        score, none, claims = runs(0, scoring)
        naive = np.mean([select_then_validate(name, seed) for seed in range(N_SEEDS)])
        means = [f"{value:.3f}" for value in (naive, score.mean(), none.mean())]
        return name, scoring or "default", *means, int(claims.sum()), int(runs(2, None)[2].sum())

    header = ["Selector", "scoring", "Accuracy if selected first", "score", "score_none"]
    header += ["Signal on noise", "Signal when planted"]
    print_table(header, map(row, names))


def without_signal(case, seed):
    """Arguments of `assess` for 120 rows whose columns say nothing about the target."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(120, 6)), rng.normal(size=120)
    if case == "regression":
        return X, y, {"estimator": Ridge()}
    if case == "10% positives":
        return X, y > np.quantile(y, 0.9), {"estimator": GaussianNB()}
    if case == "four classes, three repeats":
        return X, rng.permutation(120) % 4, {"estimator": GaussianNB(), "n_repeats": 3}
    if case == "time order, autocorrelation 0.9":
        X, y = (lfilter([1], [1, -0.9], values, axis=0) for values in (X, y))
        return X, y, {"estimator": Ridge(), "cv": TimeSeriesSplit()}
    groups = np.arange(120) % {"30 groups": 30, "10 groups": 10}[case]
    return (
        X[groups] + 0.3 * rng.normal(size=X.shape),
        y[groups],
        {"estimator": Ridge(), "groups": groups},
    )


@remembered
def false_claims(case):
    selector = featsift.UnivariateSelector(n_features_to_select=2)
    tables = (without_signal(case, seed) for seed in range(N_TRIES))
    found = (
        featsift.assess(selector, X, y, curve=False, n_jobs=1, **more) for X, y, more in tables
    )
    return np.mean([each.has_signal for each in found])


def levels():
    cases = ["regression", "10% positives", "four classes, three repeats", "30 groups", "10 groups"]
    cases.append("time order, autocorrelation 0.9")
    print_table(["Noise", "Signal claimed"], ((c, f"{false_claims(c):.1%}") for c in cases))


@remembered
def leads_over_all(size):
    """Ten columns with falling effects among 20, on 300 rows."""
    found = []
    for seed in range(N_TRIES):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 20))
        y = X[:, :10] @ 0.7 ** np.arange(10) + rng.normal(size=300)
        selector = featsift.UnivariateSelector(n_features_to_select=size)
        each = featsift.assess(selector, X, y, estimator=Ridge(), curve=False, n_jobs=1)
        found.append((each.versus_all, each.tolerance, each.outcome))
    return found


def coverage():
    def row(size):
        leads, tolerances, outcomes = zip(*leads_over_all(size), strict=True)
        mean, low, high = np.array(leads).T
        covered = np.mean((low <= mean.mean()) & (mean.mean() <= high))
        shares = [f"{name} {n / N_TRIES:.1%}" for name, n in Counter(outcomes).most_common()]
        return (
            size,
            f"{mean.mean():+.3f}",
            f"{np.mean(tolerances):.3f}",
            f"{covered:.1%}",
            ", ".join(shares),
        )

    header = ["Columns kept", "True lead", "Tolerance", "Intervals that hold it", "Outcomes"]
    print_table(header, map(row, [2, 3, 8]))


STABLE_CASES = {
    "UnivariateSelector(), 400 x 1,000, regression": (400, 1000, 0.0, False),
    "MRMR(), 400 x 1,000, regression, correlation 0.5": (400, 1000, 0.5, False),
    "SelectKBest(k=20), 1,000 x 200, classes": (1000, 200, 0.0, True),
    "The same with max_false_picks=2": (1000, 200, 0.0, True),
}


@remembered
def stable_picks(case, seed):
    """Eight true columns of equal effect, which explain 80% of the variance."""
    n_rows, n_columns, correlation, has_classes = STABLE_CASES[case]
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n_rows, n_columns))
    X = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise, axis=1)
    true = rng.choice(n_columns, 8, replace=False)
    y = X[:, true].sum(axis=1) + np.sqrt(2) * rng.normal(size=n_rows)
    inner = SelectKBest(k=20) if has_classes else getattr(featsift, case.partition("(")[0])()
    limit = 2 if "max_false_picks" in case else None
    selector = featsift.StabilitySelector(inner, max_false_picks=limit, n_jobs=1)
    selector.fit(X, y > 0 if has_classes else y)
    found = selector.support_[true].sum()
    return selector.false_pick_bound_, selector.support_.sum() - found, found / len(true)


def stability():
    def row(case):
        bound, false, recall = np.mean([stable_picks(case, s) for s in range(N_SEEDS)], axis=0)
        return case, f"{bound:.2f}", f"{false:.2f}", f"{recall:.0%}"

    print_table(["Case", "Bound", "False picks", "True columns found"], map(row, STABLE_CASES))


CPU_TIME = {"timer": process_time, "number": 1}


def cost():
    madelon = loadmat(DATA / "tabular" / "madelon.mat")
    X, y = madelon["X"], madelon["Y"].ravel()
    selector = featsift.UnivariateSelector(n_features_to_select=20)
    selector.fit(X, y)  # Compiles.
    one_fit = timeit(lambda: LGBMClassifier(n_jobs=1, verbose=-1).fit(X, y), **CPU_TIME)

    def row(curve):
        seconds = timeit(lambda: featsift.assess(selector, X, y, curve=curve, n_jobs=1), **CPU_TIME)
        return curve, f"{seconds:.1f}", f"{seconds / one_fit:.1f}"

    print_table(
        ["curve", "CPU seconds", "In LightGBM fits on all columns"], map(row, [True, False])
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (noise, levels, coverage, stability, cost)}
    for name in sys.argv[1:] or parts:
        parts[name]()
