"""One selection and one classifier on one fold of a multi-label set, each kept on disk.

Delete a method's folder under `benchmarks/results/multilabel/` to run it anew.
"""

import time
from functools import cache

import numpy as np
from joblib import Memory, Parallel, delayed
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

import featsift as fs
from benchmarks.harness import DATA, ROOT

SMALL_SETS = ["emotions", "scene", "yeast", "enron"]
SETS = [*SMALL_SETS, "corel5k", "bibtex", "delicious", "mediamill_part"]
N_FOLDS = 10

HALF = {"n_features_to_select": 0.5}
SELECTORS = {
    "PG-GFE": lambda: fs.PGGFE(**HALF),
    "mRMR": lambda: fs.MRMR(**HALF),
    "JointSparse": lambda: fs.JointSparseSelector(**HALF),
    "MLACO": lambda: fs.MLACO(**HALF),
    "PG-GFE quarter": lambda: fs.PGGFE(n_features_to_select=0.25),
    "PG-GFE auto": lambda: fs.PGGFE(),
    "AutoSelector": lambda: fs.AutoSelector(),
    "PG-GFE one pass": lambda: fs.PGGFE(**HALF, elimination_rate=(1, 1)),
    "PG-GFE no evolution": lambda: fs.PGGFE(**HALF, n_generations=0),
    "PG-GFE no ridge": lambda: fs.PGGFE(**HALF, linear_weight=0),
    "PG-GFE untrained": lambda: fs.PGGFE(**HALF, learning_rate=0),
    "PG-GFE formula alone": lambda: fs.PGGFE(**HALF, alpha=1, beta=1, gamma=0, n_generations=0),
}


@cache
def load(name):
    with np.load(DATA / "multilabel" / f"{name}.npz") as file:
        return file["X"], file["Y"]


@cache
def folds(name, repeat):
    return list(fs.IterativeStratifiedKFold(N_FOLDS, random_state=repeat).split(*load(name)))


def run(method, classifier, name, repeats=1, n_jobs=1, n_folds=N_FOLDS):
    """Each metric, the share kept and the seconds of selection, as arrays over the folds.

    Beside the keys of `SELECTORS`, a method is "all", or "random" and the number of a draw.
    """
    rows = Parallel(n_jobs)(
        delayed(_outcome)(method, classifier, name, repeat, fold)
        for repeat in range(repeats)
        for fold in range(n_folds)
    )
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def _outcome(method, classifier, *place):
    memory = Memory(ROOT / "benchmarks" / "results" / "multilabel" / method, verbose=0)
    support, seconds = memory.cache(_select)(method, *place)
    scores = memory.cache(_classify)(classifier, support, *place)
    return {**scores, "kept": support.mean(), "seconds": seconds}


def _select(method, name, repeat, fold):
    (X, Y), (train, _), seed = load(name), folds(name, repeat)[fold], N_FOLDS * repeat + fold
    if method == "all":
        return np.ones(X.shape[1], bool), 0.0
    if method.startswith("random"):
        rng = np.random.default_rng([seed, int(method.split()[1])])
        return rng.permutation(X.shape[1]) < X.shape[1] // 2, 0.0
    selector = SELECTORS[method]().set_params(random_state=seed, n_jobs=1)
    start = time.process_time()
    return selector.fit(X[train], Y[train]).support_, time.process_time() - start


def _classify(classifier, support, name, repeat, fold):
    (X, Y), (train, test) = load(name), folds(name, repeat)[fold]
    X = X[:, support]
    if classifier == "ML-kNN":
        scores = fs.MLkNN(n_jobs=1).fit(X[train], Y[train]).predict_proba(X[test])
        return fs.metrics.multilabel_report(Y[test], scores)
    is_binary = X.dtype == np.uint8
    X = (
        sparse.csr_matrix(X, dtype=float)
        if is_binary
        else MinMaxScaler().fit(X[train]).transform(X)
    )
    # The tolerance is LIBLINEAR's own default for this solver.
    model = fs.PerLabel(LinearSVC(dual=False, tol=0.01)).fit(X[train], Y[train])
    return fs.metrics.multilabel_report(Y[test], model.decision_function(X[test]), threshold=0)
