"""Fold scores of logistic regression."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from featsift.arrays import Array, FloatArray, IntArray
from featsift.parallel import thread_map
from featsift.subsets.batch import Batch
from featsift.subsets.fast.base import RowScorer, is_finite_number
from featsift.subsets.fast.newton import LogisticProblem
from featsift.subsets.refit import Refitter

_TASK_CELLS = 2**21
_MAX_DESIGN_CELLS = 2**24
#: Past this, a Hessian costs more than the gradients that scikit-learn takes in its place.
_MAX_COEFFICIENTS = 200


def _penalty(model: Any) -> Any:
    """scikit-learn 1.10 has `alpha` in place of 1 / C, and refuses a model that sets both."""
    if getattr(model, "C", "deprecated") == "deprecated":
        return model.alpha
    is_valid = is_finite_number(model.C) and model.C > 0 and getattr(model, "alpha", 1) == 1
    return 1 / model.C if is_valid else None


class LogisticScorer(RowScorer):
    """The scores of fully converged fits, each started from the solution of the batch's base."""

    name = "logistic"

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        n_classes = len(self.scoring.classes)
        self._n_outputs = n_classes if n_classes > 2 else 1
        self._present, self._problems = [], []
        for train, _ in self.folds:
            present, classes = np.unique(self.scoring.truth[train], return_inverse=True)
            weights = np.ones(len(train)) if self.data.weights is None else self.data.weights[train]
            if model.class_weight == "balanced":
                weights = (len(train) / len(present) / np.bincount(classes))[classes]
            self._present.append(present)
            self._problems.append(LogisticProblem(classes, weights, _penalty(model)))

    @staticmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        data = refitter.learner.data
        if type(model) is not LogisticRegression or data.task != "classification":
            return False
        penalty = getattr(model, "penalty", "deprecated")
        return bool(
            penalty in ("l2", "deprecated")
            and not model.l1_ratio
            and is_finite_number(_penalty(model))
            and _penalty(model) >= 1e-6
            and model.fit_intercept is True
            and model.solver != "liblinear"  # It also penalises the intercept.
            and getattr(model, "multi_class", "auto") in ("auto", "deprecated")
            and model.class_weight in ([None, "balanced"] if data.weights is None else [None])
            # Looser settings stop the fit early on purpose.
            and model.max_iter >= 100
            and model.tol <= 1e-4
        )

    @property
    def max_size(self) -> int:
        cells = _MAX_DESIGN_CELLS // (16 if self.data.is_sparse else 1)
        return min(_MAX_COEFFICIENTS, cells // self.data.n_rows) // self._n_outputs - 1

    def chunk_size(self, batch: Batch) -> int:
        return max(2, 2**25 // (self._cells(batch) * self._n_outputs * len(self.folds)))

    def _cells(self, batch: Batch) -> int:
        return (int(batch.sizes.max()) + 1) * self._n_outputs * self.data.n_rows

    def _score(self, batch: Batch) -> FloatArray:
        factors, base = self.factors, np.flatnonzero(batch.base)

        def solve_base(fold: int) -> FloatArray:
            start = self._problems[fold].intercepts_only(len(base) + 1)
            if 2 * len(base) < batch.sizes.mean() or len(batch) == 1:
                return start
            with np.errstate(all="ignore"):
                train, terms = self._terms(fold, base, factors)[0], np.r_[-2, : len(base)]
                solved = self._problems[fold].solve(train, terms[None], start[None])[0]
            return start if np.isnan(solved).any() else solved

        starts = thread_map(solve_base, range(len(self.folds)))

        def score(fold: int, part: Batch) -> FloatArray:
            used = part.used()
            train, test = self._terms(fold, used, factors)
            start = np.zeros((len(starts[fold]), len(used) + 2))
            start[:, np.append(-2, np.searchsorted(used, base))] = starts[fold]
            terms = np.insert(part.within(used).members(), 0, -2, axis=1)
            with np.errstate(all="ignore"):
                solved = self._problems[fold].solve(train, terms, start[:, terms].swapaxes(0, 1))
                return self._measure(fold, solved @ test[terms])

        order = np.argsort(batch.sizes, kind="stable")  # Like sizes waste no work on padding.
        task_size = _TASK_CELLS // (self._cells(batch) * self._n_outputs)
        scores = self.each_fold(score, batch[order], task_size)
        return scores[np.argsort(order)]

    def _terms(self, fold: int, columns: IntArray, factors: FloatArray) -> list[FloatArray]:
        """Per side: the scaled columns, a row of ones, and the row of zeros that `PAD` reads."""
        sides = self.columns(fold, columns)
        centre = sides[0].mean(axis=1, keepdims=True)
        scaled = [(side - centre) * factors[fold, columns, None] for side in sides]
        return [np.vstack([s, np.ones(s.shape[1]), np.zeros(s.shape[1])]) for s in scaled]

    def _measure(self, fold: int, margins: FloatArray) -> FloatArray:
        assert self.scoring.metric is not None
        response, present = self.scoring.metric.response, self._present[fold]
        is_binary = margins.shape[1] == 1
        outputs: Array
        if response == "ranking":
            outputs = margins[:, 0]
        elif response == "prediction":
            outputs = present[(margins[:, 0] > 0) * 1 if is_binary else margins.argmax(axis=1)]
        else:
            outputs = np.zeros((len(margins), len(self.scoring.classes), margins.shape[2]))
            if is_binary:
                outputs[:, present[1]] = positive = expit(margins[:, 0])
                outputs[:, present[0]] = 1 - positive
            else:
                outputs[:, present] = softmax(margins, axis=1)
            outputs = outputs.mT
        scores = self.scoring.measure(outputs, self.folds[fold][1])
        return np.where(np.isnan(margins[:, 0, 0]), np.nan, scores)
