"""Fold scores of logistic regression, of classes or of each label."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from featsift.arrays import Array, FloatArray, IntArray
from featsift.models.per_label import PerLabel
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


class _Fit(NamedTuple):
    """One target on one fold: the classes that its training rows hold, and their loss."""

    present: IntArray
    problem: LogisticProblem


class LogisticScorer(RowScorer):
    """The scores of fully converged fits, each started from the solution of the batch's base."""

    name = "logistic"

    def __init__(self, refitter: Refitter, model: Any, scaler: Any) -> None:
        super().__init__(refitter, model, scaler)
        is_labels = self.data.task == "multilabel"
        n_classes = 2 if is_labels else len(self.scoring.classes)
        self._n_outputs = n_classes if n_classes > 2 else 1
        targets = self.scoring.truth.T if is_labels else self.scoring.truth[None]
        self._fits = [
            [
                self._fit_of(model.estimator if is_labels else model, target, train)
                for target in targets
            ]
            for train, _ in self.folds
        ]

    def _fit_of(self, model: Any, target: IntArray, train: IntArray) -> _Fit:
        present, classes = np.unique(target[train], return_inverse=True)
        weights = np.ones(len(train)) if self.data.weights is None else self.data.weights[train]
        if model.class_weight == "balanced":
            weights = (len(train) / len(present) / np.bincount(classes))[classes]
        return _Fit(present, LogisticProblem(classes, weights, _penalty(model)))

    @staticmethod
    def reproduces(model: Any, refitter: Refitter) -> bool:
        data, task = refitter.learner.data, "classification"
        if type(model) is PerLabel:
            model, task = model.estimator, "multilabel"
        if type(model) is not LogisticRegression or data.task != task:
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
        n_fits = len(self.folds) * len(self._fits[0])
        return max(2, 2**25 // (self._cells(batch) * self._n_outputs * n_fits))

    def _cells(self, batch: Batch) -> int:
        return (int(batch.sizes.max()) + 1) * self._n_outputs * self.data.n_rows

    def _score(self, batch: Batch) -> FloatArray:
        factors, base = self.factors, np.flatnonzero(batch.base)

        is_near_base = 2 * len(base) >= batch.sizes.mean() and len(batch) > 1

        def solve_base(fold: int) -> list[FloatArray]:
            starts = [fit.problem.intercepts_only(len(base) + 1) for fit in self._fits[fold]]
            if not is_near_base:
                return starts
            train, terms = self._terms(fold, base, factors)[0], np.r_[-2, : len(base)]
            for fit, start in zip(self._fits[fold], starts, strict=True):
                solved = _solve(fit, train, terms[None], start[None])[0]
                start[:] = start if np.isnan(solved).any() else solved
            return starts

        starts = thread_map(solve_base, range(len(self.folds)))

        def score(fold: int, part: Batch) -> FloatArray:
            used = part.used()
            train, test = self._terms(fold, used, factors)
            terms = np.insert(part.within(used).members(), 0, -2, axis=1)
            held_out, margins = test[terms], []
            for fit, of_base in zip(self._fits[fold], starts[fold], strict=True):
                start = np.zeros((len(of_base), len(used) + 2))
                start[:, np.append(-2, np.searchsorted(used, base))] = of_base
                margins.append(_solve(fit, train, terms, start[:, terms].swapaxes(0, 1)) @ held_out)
            with np.errstate(all="ignore"):
                return self._measure(fold, np.concatenate(margins, axis=1))

        order = np.argsort(batch.sizes, kind="stable")  # Like sizes waste no work on padding.
        task_size = _TASK_CELLS // max(
            self._cells(batch) * self._n_outputs, self.data.n_rows * len(self._fits[0])
        )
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
        response, present = self.scoring.metric.response, self._fits[fold][0].present
        is_binary = margins.shape[1] == 1
        outputs: Array
        if self.data.task == "multilabel":
            outputs = expit(margins)
            for label, fit in enumerate(self._fits[fold]):
                if len(fit.present) == 1:
                    outputs[:, label] = fit.present[0]
            outputs = (outputs.mT > 0.5) * 1 if response == "prediction" else outputs.mT
        elif response == "ranking":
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
        return np.where(np.isnan(margins[..., 0]).any(axis=1), np.nan, scores)


def _solve(fit: _Fit, columns: FloatArray, terms: IntArray, start: FloatArray) -> FloatArray:
    """A label that never varies has nothing to solve."""
    with np.errstate(all="ignore"):
        return start if len(fit.present) == 1 else fit.problem.solve(columns, terms, start)
