"""The public estimator."""

import math
import time
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.target import Task
from featsift.models.splits import Fold, make_folds
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.base import SizedSelector
from featsift.selectors.budget import deadline_of
from featsift.selectors.candidates import Candidates
from featsift.selectors.pggfe.drift import DriftGuard
from featsift.selectors.pggfe.elimination import Elimination, State
from featsift.selectors.pggfe.sample import take_sample
from featsift.selectors.selection import Selection

#: "auto" gives up after this many stages in a row that cost too much.
_PATIENCE = 3


class Stage(NamedTuple):
    """One entry of `PGGFE.history_`; the first is the state before any removal.

    Attributes
    ----------
    n_features
        Columns left after the stage, or groups if there are any.
    removed
        Indices of the columns that the stage removed.
    confidence
        One per input column, rated after the removal; NaN for a column that is gone.
    drift
        The mean change of the survivors' confidence.
    loss
        The network's training loss on the survivors.
    score
        Under "auto", ML-kNN's average precision on held-out rows, else None. The size is chosen
        on it, so it is slightly optimistic.
    """

    n_features: int
    removed: IntArray
    confidence: FloatArray
    drift: float
    loss: float
    score: float | None


@dataclass(kw_only=True, eq=False, repr=False)
class PGGFE(SizedSelector):
    """Progressive graph-guided feature elimination, for label matrices and classes.

    Each stage builds a graph of the surviving features, the labels and sampled rows, trains a
    graph network to predict labels through each row's neighbours, rates every feature, and
    evolves a mask of features to remove. After Movahed, Toosi and Nael (2026).

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default="auto"
        A count or a share. "auto" stops when confidence settles or held-out performance drifts.
    alpha, beta, gamma : float, default=0.1, 0.1, 2.0
        Weights in the confidence of agreement, uncertainty and worth, the loss that a removal
        causes. `gamma=0` leaves the published formula.
    linear_weight : float, default=1.0
        How much a feature's use to a ridge regression counts in its worth, beside its use to the
        network's neighbour vote.
    stability_weight, size_weight : float, default=0.5, 0.5
        Weights in a mask's fitness, beside the loss it causes, of the confidence it disturbs and
        the share it keeps.
    elimination_rate : (float, float), default=(0.1, 0.2)
        The least and the greatest share of the survivors that a stage removes.
    mutation_rate : (float, float), default=(0.3, 0.1)
        The chance that a child mask mutates, in the first stage and in the last.
    population_size, n_generations : int, default=50, 100
        The size of each stage's search. With no generation, confidence alone decides.
    n_steps : int, default=16
        Gradient steps per stage.
    learning_rate : float, default=0.1
        0 leaves the network untrained.
    confidence_tolerance : float, default=0.005
        "auto" stops once a stage changes the survivors' confidence by less, on average.
    performance_tolerance : float, default=0.002
        "auto" ends at the last stage whose held-out average precision is this near the best.
    cv : int, splitter or iterable, default=5
        Separates the rows whose labels are predicted from the rows that predict them.
    time_budget : float, optional
        Seconds after which no stage begins; a requested size is then reached in one cut.
    device : str or torch.device, default="cpu"
        Where the losses and their gradients are computed: "cpu" with NumPy, anything else, such
        as "cuda", with PyTorch.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    history_ : list of Stage
        Each stage's size, removed features, confidences, drift and loss.
    stop_reason_ : str
        "size", "confidence", "performance", "time" or "interrupted".

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import PGGFE
    >>> X = np.random.default_rng(0).normal(size=(300, 10))
    >>> Y = X[:, [1, 4, 7]] > 0
    >>> PGGFE().fit(X, Y).get_feature_names_out().tolist()
    ['x1', 'x4', 'x7']
    """

    alpha: float = 0.1
    beta: float = 0.1
    gamma: float = 2.0
    linear_weight: float = 1.0
    stability_weight: float = 0.5
    size_weight: float = 0.5
    elimination_rate: tuple[float, float] = (0.1, 0.2)
    mutation_rate: tuple[float, float] = (0.3, 0.1)
    population_size: int = 50
    n_generations: int = 100
    n_steps: int = 16
    learning_rate: float = 0.1
    confidence_tolerance: float = 0.005
    performance_tolerance: float = 0.002
    cv: Any = 5
    time_budget: float | None = None
    device: Any = "cpu"

    _tasks: ClassVar[tuple[Task, ...]] = ("multilabel", "classification")

    def _check_parameters(self) -> None:
        weights = ("alpha", "beta", "gamma", "stability_weight", "size_weight", "learning_rate")
        for name in (*weights, "linear_weight", "confidence_tolerance", "performance_tolerance"):
            check_number(name, getattr(self, name), 0)
        for name, least in (("population_size", 2), ("n_generations", 0), ("n_steps", 1)):
            check_number(name, getattr(self, name), least, whole=True)
        for name in ("elimination_rate", "mutation_rate"):
            if np.shape(pair := getattr(self, name)) != (2,):
                raise ValueError(f"{name} must be a pair of shares, not {pair!r}.")
            for share in pair:
                check_number(name, share, 0, 1)
        if self.elimination_rate[0] > self.elimination_rate[1]:
            raise ValueError("elimination_rate must give the lesser share first.")
        if self.time_budget is not None:
            check_number("time_budget", self.time_budget, 0)

    def _limit_on_partitions(self) -> str | None:
        return None

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        deadline = deadline_of(self.time_budget)
        rng = np.random.default_rng(seed)
        sample, folds = take_sample(data, candidates, make_folds(self.cv, data, seed), rng)
        floor = candidates.least_size
        distance = math.log(candidates.n_units / floor)

        def start(folds: list[Fold], rng: np.random.Generator) -> Elimination:
            return Elimination(self, sample, folds, candidates.required, rng)

        with progress_bar("PG-GFE", distance or 1, self.verbose) as show:
            main, guard, reason = start(folds, rng.spawn(1)[0]), None, "size"
            states = [main.state]
            try:
                if candidates.size is None:
                    guard = DriftGuard(start, sample, folds, self.performance_tolerance, rng)
                while (n_alive := len(main.state.alive)) > floor:
                    if cause := self._cause_to_stop(states, guard, deadline):
                        reason = cause
                        break
                    show(done := math.log(candidates.n_units / n_alive))
                    states.append(main.advance(main.removal_bounds(floor), done / distance))
                    if guard:
                        guard.follow(n_alive - len(main.state.alive), done / distance)
            except KeyboardInterrupt:
                reason = "interrupted"

        scores: list[float | None] = [None] * len(states)
        if guard:
            if guard.last_safe_stage() < len(states) - 1 and reason in ("size", "confidence"):
                reason = "performance"
            states = states[: guard.last_safe_stage() + 1]
            scores = [*guard.precision[: len(states)]]
        return _conclude(states, scores, candidates, reason)

    def _cause_to_stop(
        self, states: list[State], guard: DriftGuard | None, deadline: float
    ) -> str | None:
        if guard and guard.last_safe_stage() < len(states) - _PATIENCE:
            return "performance"
        # A few survivors can keep their order, and so their confidence, by chance.
        can_settle = guard and len(states) > 1 and len(states[-1].alive) >= 10
        if can_settle and states[-1].drift < self.confidence_tolerance:
            return "confidence"
        return "time" if time.monotonic() >= deadline else None


def _conclude(
    states: list[State], scores: list[float | None], candidates: Candidates, reason: str
) -> Selection:
    """Rank units by the stages they survived, then by their last confidence."""
    survived, confidence = np.zeros(candidates.n_units, np.intp), np.zeros(candidates.n_units)
    history, before = [], states[0].alive
    for state, score in zip(states, scores, strict=True):
        survived[state.alive] += 1
        confidence[state.alive] = state.confidence
        current = np.full(candidates.n_units, np.nan)
        current[state.alive] = state.confidence
        removed = candidates.columns_of(np.setdiff1d(before, state.alive))
        current = candidates.spread(current, np.nan)
        history.append(Stage(len(state.alive), removed, current, state.drift, state.loss, score))
        before = state.alive

    standing = (survived - 1 + confidence) / len(states)
    order = candidates.best_first(standing)
    n_chosen = candidates.size or len(states[-1].alive)
    reasons = np.array([f"removed in stage {stage}" for stage in survived], dtype=object)
    reasons[states[-1].alive] = "cut by confidence when the run stopped early"
    reasons[order[:n_chosen]] = "survived every stage"
    return Selection(
        order,
        n_chosen,
        candidates.spread(standing),
        reasons,
        details={"confidence": candidates.spread(confidence)},
        attributes={"history_": history, "stop_reason_": reason},
        interrupted=reason == "interrupted",
    )
