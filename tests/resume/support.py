"""A model that counts its fits in a file and can stop, and the searches that are run on it."""

import os
import signal
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin

import featsift

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 6))
Y = 3 * X[:, 1] - 2 * X[:, 4] + 0.3 * X[:, 0] + RNG.normal(size=120)


class Counted(RegressorMixin, BaseEstimator):
    """Ridge regression. Each fit adds a byte to `tally`; the one that `fuse` numbers stops all."""

    #: In this process: the number of the fit, and "kill" or "interrupt".
    fuse = None

    def __init__(self, tally, alpha=1.0):
        self.tally, self.alpha = tally, alpha

    def fit(self, X, y, sample_weight=None):
        with open(self.tally, "ab") as file:
            file.write(b".")
            number = file.tell()
        if Counted.fuse == (number, "kill"):
            os.kill(os.getpid(), signal.SIGKILL)
        if Counted.fuse == (number, "interrupt"):
            raise KeyboardInterrupt
        X = np.asarray(X)
        self.coef_ = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X):
        return np.asarray(X) @ self.coef_


def take_count(tally):
    """The fits since the last call."""
    count = Path(tally).stat().st_size if Path(tally).exists() else 0
    Path(tally).unlink(missing_ok=True)
    return count


def searches(tally, **settings):
    model, short = Counted(str(tally)), {"cv": 2, "max_evaluations": 25}
    space = {"alpha": stats.loguniform(0.1, 300)}
    elimination = featsift.RecursiveElimination(model, cv=3)
    forward = featsift.SequentialSelector(model, n_features_to_select=2, cv=3)
    made = {
        "floating": featsift.SequentialSelector(model, strategy="floating_forward", cv=2),
        "genetic": featsift.GeneticSelector(model, **short),
        "annealing": featsift.AnnealingSelector(model, **short),
        "ants": featsift.AntColonySelector(model, **short),
        "swarm": featsift.ParticleSwarmSelector(model, **short),
        "nsga2": featsift.NSGA2Selector(model, **short),
        "elimination": elimination,
        "addition": featsift.RecursiveAddition(model, importance="permutation", cv=3),
        "boruta": featsift.Boruta(model, importance="coefficient"),
        "tuned": featsift.TunedSelector(elimination, space, n_trials=9),
        "bayes": featsift.TunedSelector(forward, space, search="bayes", n_trials=7),
        "stability": featsift.StabilitySelector(elimination, n_resamples=6),
    }
    return {name: search.set_params(n_jobs=1, **settings) for name, search in made.items()}


def outcome(selector):
    """Everything that a fit tells, to the last bit."""
    found = [selector.ranking_.tolist(), selector.scores_.tolist(), selector.support_.tolist()]
    found += [
        (p.support.tolist(), p.fold_scores.tolist()) for p in vars(selector).get("history_", [])
    ]
    if hasattr(selector, "trials_"):
        found += [selector.trials_.rows(), selector.predict(X).tolist()]
    return found
