"""The peers of the subset searches. Each function returns its seconds first."""

import time
import warnings

import numpy as np


def _timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _wake_workers(n_jobs):
    """Starting joblib's processes and their imports is not charged to a peer."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_score

    cross_val_score(Ridge(), np.eye(40), np.arange(40), cv=10, n_jobs=n_jobs)


def scikit_learn(model, X, y, k, forward, folds, scoring, n_jobs):
    from sklearn.feature_selection import SequentialFeatureSelector

    selector = SequentialFeatureSelector(
        model,
        n_features_to_select=k,
        direction="forward" if forward else "backward",
        scoring=scoring,
        cv=folds,
        n_jobs=n_jobs,
    )
    _wake_workers(n_jobs)
    return _timed(lambda: selector.fit(X, y).get_support(indices=True).tolist())


def mlxtend(model, X, y, k, forward, folds, scoring, n_jobs, floating=False):
    from mlxtend.feature_selection import SequentialFeatureSelector

    selector = SequentialFeatureSelector(
        model, k, forward=forward, floating=floating, scoring=scoring, cv=folds, n_jobs=n_jobs
    )
    _wake_workers(n_jobs)
    return _timed(lambda: sorted(selector.fit(X, y).k_feature_idx_))


def mlxtend_floating(cases):
    return [mlxtend(*case, n_jobs=1, floating=True)[1] for case in cases]


def fastcan(X, y, k):
    from fastcan import FastCan

    runs = [
        _timed(lambda eta=eta: FastCan(k, eta=eta, verbose=0).fit(X, y).indices_.tolist())
        for eta in (False, True, False)
    ]
    return min(runs)


def genetic(model, X, y, folds, scoring, n_jobs):
    """Seconds, and the number of distinct subsets scored."""
    from sklearn_genetic import GAFeatureSelectionCV

    search = GAFeatureSelectionCV(
        model,
        cv=folds,
        scoring=scoring,
        population_size=30,
        generations=6,
        n_jobs=n_jobs,
        verbose=False,
    )
    _wake_workers(n_jobs)
    seconds, _ = _timed(lambda: search.fit(X, y))
    return seconds, len({tuple(mask) for mask in search.cv_results_["features"]})


def nsga2(model, X, y, folds, n_generations, n_jobs):
    """Seconds, and the size and R^2 of every subset scored."""
    from joblib import Parallel, delayed
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize
    from sklearn.model_selection import cross_val_score

    seen = []

    def score(mask):
        return cross_val_score(model, X[:, mask], y, cv=folds).mean() if mask.any() else 0.0

    class Subsets(Problem):
        def _evaluate(self, masks, out, *args, **kwargs):
            scores = np.array(Parallel(n_jobs)(delayed(score)(mask) for mask in masks))
            seen.extend(zip(masks.sum(axis=1).tolist(), scores.tolist(), strict=True))
            out["F"] = np.column_stack([masks.mean(axis=1), 1 - scores])

    algorithm = NSGA2(
        pop_size=50,
        sampling=BinaryRandomSampling(),
        crossover=TwoPointCrossover(),
        mutation=BitflipMutation(),
        eliminate_duplicates=True,
    )
    problem = Subsets(n_var=X.shape[1], n_obj=2, xl=0, xu=1, vtype=bool)
    _wake_workers(n_jobs)
    with warnings.catch_warnings(action="ignore"):
        seconds, _ = _timed(lambda: minimize(problem, algorithm, ("n_gen", n_generations), seed=0))
    return seconds, seen
