"""Penalised logistic regression by Newton's method, for many subsets at once.

Designs have the shape (subsets, terms, rows), with the constant as the first term. Coefficients
have the shape (subsets, outputs, terms): one output for two classes, else one per class.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from featsift.arrays import FloatArray, IntArray

_MAX_STEPS = 80
#: The expected fall of the mean loss under which one last step is exact to rounding.
_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class LogisticProblem:
    """The weighted sum of log losses plus `penalty` / 2 times the squared slopes."""

    classes: IntArray
    weights: FloatArray
    penalty: float

    def intercepts_only(self, n_terms: int) -> FloatArray:
        """The coefficients of the best model that uses no column."""
        logits = np.log(np.bincount(self.classes, self.weights) + 1e-9 * self.weights.max())
        intercepts = logits[1:] - logits[0] if len(logits) == 2 else logits - logits.mean()
        return np.pad(intercepts[:, None], [(0, 0), (0, n_terms - 1)])

    def solve(self, designs: FloatArray, start: FloatArray) -> FloatArray:
        """The minimisers; NaN for a subset that does not converge."""
        n_subsets, n_outputs, n_terms = start.shape
        derive = self._two_classes if n_outputs == 1 else self._many_classes
        penalty = np.tile(np.append(0.0, np.full(n_terms - 1, self.penalty)), n_outputs)
        solutions = np.full((n_subsets, len(penalty)), np.nan)
        active, best = np.arange(n_subsets), np.full(n_subsets, np.inf)
        point, step = start.reshape(n_subsets, -1), np.zeros_like(solutions)
        curvature, tolerance = np.diag(penalty), _TOLERANCE * self.weights.sum()
        for _ in range(_MAX_STEPS):
            trial = point - step
            margins = trial.reshape(-1, n_outputs, n_terms) @ designs
            loss, gradient, hessian = derive(designs, margins)
            loss += trial**2 @ penalty / 2
            gradient += trial * penalty
            try:
                newton = np.linalg.solve(hessian + curvature, gradient[..., None])[..., 0]
            except np.linalg.LinAlgError:
                break
            fell = loss <= best + tolerance
            point, best = np.where(fell[:, None], trial, point), np.where(fell, loss, best)
            step = np.where(fell[:, None], newton, step / 4)
            is_done = fell & (np.abs((newton * gradient).sum(axis=1)) < tolerance)
            if is_done.any():
                solutions[active[is_done]] = (point - step)[is_done]
                if is_done.all():
                    break
                active, best, point, step, designs = (
                    part[~is_done] for part in (active, best, point, step, designs)
                )
        return solutions.reshape(start.shape)

    def _two_classes(self, designs: FloatArray, margins: FloatArray) -> tuple[FloatArray, ...]:
        margins = margins[:, 0].clip(-700, 700)
        odds = np.exp(margins)
        total = odds + 1
        loss = np.log(total) @ self.weights - margins @ (self.weights * self.classes)
        negative = np.divide(1, total, out=total)
        weighted = odds * negative * self.weights
        gradient = designs @ (weighted - self.weights * self.classes)[..., None]
        return loss, gradient[..., 0], (designs * (weighted * negative)[:, None]) @ designs.mT

    def _many_classes(self, designs: FloatArray, margins: FloatArray) -> tuple[FloatArray, ...]:
        (n_subsets, n_classes, n_rows), n_terms = margins.shape, designs.shape[1]
        truth = np.arange(n_classes)[:, None] == self.classes
        chances = softmax(margins, axis=1)
        loss = -np.log(chances[:, self.classes, np.arange(n_rows)]) @ self.weights
        gradient = ((chances - truth) * self.weights) @ designs.mT
        rooted = designs * np.sqrt(self.weights)
        spread = (chances[:, :, None] * rooted[:, None]).reshape(n_subsets, -1, n_rows)
        hessian = -(spread @ spread.mT).reshape(n_subsets, n_classes, n_terms, n_classes, n_terms)
        blocks = (spread @ rooted.mT).reshape(n_subsets, n_classes, n_terms, n_terms)
        np.einsum("sciCj->scCij", hessian)[:, range(n_classes), range(n_classes)] += blocks
        # Adding the same to every class changes no probability. The gradient has no part in
        # that direction, so curvature there makes the system solvable and moves no step.
        flat = np.einsum("scii->si", blocks)[:, :, None] * np.eye(n_terms) / n_classes**2
        hessian += flat[:, None, :, None]
        size = n_classes * n_terms
        return loss, gradient.reshape(-1, size), hessian.reshape(-1, size, size)
