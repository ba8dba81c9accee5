"""The methods in the race. Each puts all units in order from one fold's training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from featsift.arrays import IntArray
from featsift.data.dataset import Dataset
from featsift.measures.importance import importance_kind
from featsift.measures.importance.marginal import can_average
from featsift.measures.scores import settled
from featsift.measures.variance import f_test
from featsift.models.splits import folds_among
from featsift.selectors.auto.arena import Arena
from featsift.selectors.auto.forward import forward_order
from featsift.selectors.boosted.walk import Walk
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.mrmr import MRMR
from featsift.selectors.pggfe import PGGFE
from featsift.subsets.refit import Trial
from featsift.subsets.validation import ALL_ROWS, Ranking, Validator

RELEVANCE, GRAPH = "F test", "PG-GFE"
TREES, COEFFICIENTS = "tree elimination", "coefficient elimination"
#: Where the size is open, a greedy method makes this many picks; the rest follow by their score.
_AUTOMATIC_DEPTH = 64
#: An elimination halves the units down to this many, and then drops a share at a time.
#: Finer steps do not improve the order that trees give.
_FEW_UNITS, _TREE_STEP, _LINEAR_STEP = 24, 0.5, 0.3
#: An elimination starts from the most relevant units: this many per row, and at least that many.
_UNITS_PER_ROW, _FEWEST_SCREENED = 2, 200
#: With fewer rows, each split of a tree is offered only a share of the columns.
_ROWS_FOR_FULL_SPLITS, _LEAST_SPLIT_SHARE = 2000, 0.2
#: With fewer rows per column, the coefficients of a model of all columns are mostly noise.
_ROWS_PER_COEFFICIENT = 10
#: PG-GFE runs once per fold. These settings take under a third of the time for as good an order.
_BRISK: dict[str, Any] = {"elimination_rate": (0.35, 0.35), "n_generations": 0, "n_steps": 8}


@dataclass(frozen=True, eq=False)
class Part:
    """The training rows of one fold, or `ALL_ROWS`."""

    arena: Arena
    fold: int

    @cached_property
    def rows(self) -> IntArray:
        return self.arena.judge.training_rows(self.fold)

    @cached_property
    def data(self) -> Dataset:
        data = self.arena.data
        return data if self.fold == ALL_ROWS else data.of_rows(self.rows)

    @cached_property
    def by_relevance(self) -> IntArray:
        """The units by their F statistics, which takes no model."""
        candidates = self.arena.candidates
        return candidates.best_first(candidates.pool(settled(f_test(self.data).scores)))


Method: TypeAlias = Callable[[Part], IntArray]


def enter_methods(arena: Arena) -> dict[str, Method]:
    """The methods that suit the task and the model, by name, the steadiest first."""
    methods: dict[str, Method] = {
        RELEVANCE: lambda part: part.by_relevance,
        "mRMR": _by_mrmr,
        "linear forward search": _by_forward_search,
    }
    if arena.data.task == "multilabel":
        return methods | {GRAPH: _by_pggfe}
    # On its training rows a tree also credits the columns that identify a group.
    is_grouped = arena.data.groups is not None and can_average(arena.judge.scoring)
    ranking = Ranking("marginal", True) if is_grouped else Ranking("gain", False)
    # On few rows, the column that wins a split by luck would take the credit of all like it.
    share = float(np.clip(arena.data.n_rows / _ROWS_FOR_FULL_SPLITS, _LEAST_SPLIT_SHARE, 1))
    trees = replace(arena.with_trees(feature_fraction_bynode=share), ranking=ranking)
    methods[TREES] = partial(_eliminate, trees, _TREE_STEP)
    if arena.data.n_rows >= _ROWS_PER_COEFFICIENT * len(arena.candidates.columns) and _is_linear(
        arena
    ):
        linear = replace(arena.judge, ranking=Ranking("coefficient", False))
        methods[COEFFICIENTS] = partial(_eliminate, linear, _LINEAR_STEP)
    return methods


def favourite(arena: Arena) -> str | None:
    """The method whose order suits the model at sizes far from that of the race, if one does.

    With fewer rows than columns, no method is steady enough by itself.
    """
    if arena.data.n_rows < len(arena.candidates.columns):
        return None
    if arena.data.task == "multilabel":
        return GRAPH
    return TREES if arena.judge.learner.is_booster else None


def _depth(candidates: Candidates) -> int:
    """Past a requested size, since merging and exchanging look at the runners-up."""
    size = candidates.size
    depth = int(candidates.required.sum()) + _AUTOMATIC_DEPTH if size is None else size + 20
    return min(depth, candidates.n_units)


def _by_mrmr(part: Part) -> IntArray:
    candidates = replace(part.arena.candidates, size=_depth(part.arena.candidates))
    return MRMR()._select(part.data, candidates, part.arena.seed).order


def _by_forward_search(part: Part) -> IntArray:
    return forward_order(part.data, part.arena.candidates, _depth(part.arena.candidates))


def _by_pggfe(part: Part) -> IntArray:
    arena, candidates = part.arena, part.arena.candidates
    size = candidates.size or max(candidates.least_size, candidates.n_units // 20)
    cv = folds_among(arena.judge.splits, part.rows)
    cv = cv or folds_among(arena.judge.inner_splits(part.fold), part.rows)
    selector = PGGFE(**_BRISK, cv=cv, time_budget=arena.seconds_left)
    selection = selector._select(part.data, replace(candidates, size=size), arena.seed)
    if selection.interrupted:
        raise KeyboardInterrupt
    return selection.order


def _eliminate(validator: Validator, step: float, part: Part) -> IntArray:
    """Fit, drop the units that the model relies on least, and fit again."""
    candidates = part.arena.candidates
    walk, floor = Walk(validator, candidates, part.arena.is_late), candidates.least_size
    screened = max(_UNITS_PER_ROW * len(part.rows), _FEWEST_SCREENED, 4 * floor)
    order, size = part.by_relevance.copy(), min(candidates.n_units, screened)
    while size > floor:
        part.arena.check_time()
        held = order[:size]
        shares = walk.shares_on(part.fold, held)[held]
        order[:size] = held[np.lexsort((-shares, ~candidates.required[held]))]
        n_used = int(np.count_nonzero((shares != 0) | candidates.required[held]))
        if size > _FEW_UNITS and size > 2 * floor:
            size = max(min(size // 2, max(n_used, _FEW_UNITS)), floor)
        else:
            size = max(size - max(1, int(step * size)), floor)
        if candidates.size is None and size <= floor + 2:
            break
    return order


def _is_linear(arena: Arena) -> bool:
    if arena.judge.learner.is_booster:
        return False
    columns = arena.candidates.columns
    return importance_kind(arena.judge.fit(Trial(0, columns)), len(columns)) == "coefficient"
