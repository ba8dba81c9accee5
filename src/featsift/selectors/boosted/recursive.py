"""What recursive elimination and recursive addition share."""

import time
from abc import abstractmethod
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, get_args

from featsift.data.dataset import Dataset
from featsift.parameters import check_choice, check_number
from featsift.progress import progress_bar
from featsift.selectors.boosted.base import RanksByImportance
from featsift.selectors.boosted.conclusion import conclude, conclude_unstarted
from featsift.selectors.boosted.path import best, parsimonious, settle, steadied
from featsift.selectors.boosted.walk import Step, Walk
from featsift.selectors.budget import deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.search import ModelSelector
from featsift.selectors.selection import Selection
from featsift.subsets.evaluator import OutOfTime
from featsift.subsets.validation import Validator

Rule = Literal["path", "improvement"]


@dataclass(kw_only=True, eq=False, repr=False)
class RecursiveSelector(RanksByImportance, ModelSelector):
    """Walks through subsets in the order of a model's importances."""

    rule: Rule = "path"
    step: int | float | Literal["adaptive"] = "adaptive"
    min_features_to_select: int = 1

    @abstractmethod
    def _walk(self, walk: Walk, floor: int, stride: int | None) -> Step | None:
        """Take the steps; `rule="improvement"` returns the one that it ends on."""

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("rule", self.rule, get_args(Rule))
        check_number("min_features_to_select", self.min_features_to_select, 1, whole=True)
        step = self.step
        is_count = isinstance(step, Integral) and not isinstance(step, bool) and int(step) >= 1
        if not (is_count or (isinstance(step, Real) and 0 < float(step) < 1) or step == "adaptive"):
            raise ValueError(
                'step must be "adaptive", a whole number from 1, or a share in (0, 1), '
                f"not {step!r}."
            )

    def _size(self, n_groups: int, n_required: int) -> int | None:
        size = super()._size(n_groups, n_required)
        if size is not None and size < min(self.min_features_to_select, n_groups):
            raise ValueError(
                f"n_features_to_select allows {size}, but min_features_to_select is "
                f"{self.min_features_to_select}."
            )
        return size

    def _stride(self, n_units: int) -> int | None:
        if isinstance(self.step, str):
            return None
        return max(1, int(self.step * n_units + 1e-9)) if self.step < 1 else int(self.step)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        deadline, n_units = deadline_of(self.time_budget), candidates.n_units
        validator = Validator.build(
            self.estimator, data, self._eval_set, self.cv, self.scoring, seed
        ).resuming(self._journal)
        validator = steadied(validator, self.scoring)
        floor = min(max(self.min_features_to_select, int(candidates.required.sum())), n_units)
        walk = Walk(validator, candidates, lambda: time.monotonic() >= deadline)
        step = answer = stop = None
        try:
            ranking = self._ranking(validator, candidates.columns)
            walk.validator = replace(validator, ranking=ranking)
            with progress_bar(type(self).__name__, None, self.verbose) as walk.report:
                step = self._walk(walk, floor, self._stride(n_units)) or _leading(walk)
                answer = (
                    walk.pooled_order(step) if self.rule == "improvement" else settle(walk, step)
                )
        except OutOfTime:
            stop = "time"
        except KeyboardInterrupt:
            if not walk.steps:
                return conclude_unstarted(walk)
            stop = "interrupt"
        step = step or _leading(walk, by_score=self.rule == "improvement")
        return conclude(walk, step, answer, self.rule == "path", stop)


def _leading(walk: Walk, by_score: bool = False) -> Step:
    """The step to answer with: of those that are nearest to a requested size, if there is one."""
    if (size := walk.candidates.size) is not None:
        large = [step for step in walk.steps if step.size >= size]
        return min(large, key=lambda step: (step.size, -step.scores.mean()))
    return best(walk) if by_score else parsimonious(walk)
