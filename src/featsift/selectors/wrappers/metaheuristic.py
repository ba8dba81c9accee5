"""What the metaheuristics share: the budget, the prior over columns, and the cost of a subset."""

import math
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.measures.variance import f_test
from featsift.parameters import check_number
from featsift.selectors.candidates import Candidates
from featsift.selectors.search import SubsetSearch
from featsift.selectors.wrappers.exhaustive import count_subsets
from featsift.selectors.wrappers.space import Budget, BudgetSpent, Space
from featsift.subsets.evaluator import Evaluator

#: The default number of subsets, by scorer: so many per unit, at least and at most.
_BUDGETS = {"linear": (40, 5000, 40_000), "refit": (10, 300, 1000)}
_OTHER_FAST_BUDGET = (10, 2000, 10_000)


@dataclass(kw_only=True, eq=False, repr=False)
class Metaheuristic(SubsetSearch):
    """A randomised search within a budget."""

    population_size: int | None = None
    max_evaluations: int | None = None
    n_iterations: int | None = None

    @abstractmethod
    def _explore(self, space: Space, population_size: int) -> None:
        """Score masks through `space`, in a loop over its `iterations`."""

    def _check_parameters(self) -> None:
        super()._check_parameters()
        for name, low in [("population_size", 2), ("max_evaluations", 1), ("n_iterations", 1)]:
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), low, whole=True)

    def _search(self, evaluator: Evaluator, candidates: Candidates, seed: int) -> None:
        budget = self._budget(evaluator, candidates)
        space = Space(evaluator, candidates, budget, _prior(evaluator, candidates), seed)
        n_evaluations = min(budget.evaluations, _default_budget(evaluator.scorer, candidates))
        with suppress(BudgetSpent):
            self._explore(space, self.population_size or max(4, int(0.7 * n_evaluations**0.5)))

    def _budget(self, evaluator: Evaluator, candidates: Candidates) -> Budget:
        if self.max_evaluations or self.n_iterations:
            return Budget(self.max_evaluations or math.inf, math.inf, self.n_iterations or math.inf)
        limits = [_default_budget(scorer, candidates) for scorer in (evaluator.scorer, "refit")]
        return Budget(limits[0], limits[1], math.inf)

    def _expected_evaluations(self, evaluator: Evaluator, candidates: Candidates) -> int | None:
        limit = self._budget(evaluator, candidates).evaluations
        return None if limit == math.inf else min(int(limit), count_subsets(candidates))


@dataclass(kw_only=True, eq=False, repr=False)
class CostMetaheuristic(Metaheuristic):
    """Minimises one cost: the error, times 1 + `size_penalty` * the share of units kept."""

    size_penalty: float | Literal["auto"] = "auto"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not (isinstance(self.size_penalty, str) and self.size_penalty == "auto"):
            check_number("size_penalty", self.size_penalty, 0)

    def _costs(self, evaluator: Evaluator, scores: FloatArray, sizes: IntArray) -> FloatArray:
        n_units, penalty = len(evaluator.history.best_scores) - 1, self.size_penalty
        if penalty == "auto":
            penalty = max(0.5, n_units * evaluator.chance_gain)
        return evaluator.errors(scores) * (1 + penalty * sizes / n_units)

    def _automatic_size(self, evaluator: Evaluator) -> int:
        sizes, best_scores = evaluator.history.sizes, evaluator.history.best_scores
        return int(sizes[self._costs(evaluator, best_scores[sizes], sizes).argmin()])


def _default_budget(scorer: str, candidates: Candidates) -> int:
    per_unit, least, most = _BUDGETS.get(scorer, _OTHER_FAST_BUDGET)
    return min(max(per_unit * candidates.n_units, least), most)


def _prior(evaluator: Evaluator, candidates: Candidates) -> FloatArray:
    """Half of all draws are blind, for columns that matter only together; half go by F rank."""
    relevance = candidates.pool(f_test(evaluator.refitter.learner.data).scores)
    ranks = np.argsort(np.argsort(-relevance[~candidates.required], kind="stable"))
    by_rank = 1 / (ranks + 10.0) ** 2
    return (by_rank / by_rank.sum() + 1 / len(ranks)) / 2
