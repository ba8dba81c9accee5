"""Multi-label feature selection by an ant colony."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.target import Task
from featsift.measures.scores import settled
from featsift.parallel import kernel, spans, thread_map
from featsift.parameters import check_number
from featsift.progress import progress_bar
from featsift.selectors.base import SizedSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.size import filter_size
from featsift.selectors.multilabel.pool import Pool
from featsift.selectors.selection import Selection

_LEAST_REDUNDANCY = 1e-4
#: Correlations within this many standard errors of zero count alike: dividing by them would let
#: chance outweigh relevance.
_CHANCE_ERRORS = 3
_EXPLORATION_DECAY = 0.7
_STEPS_PER_TASK = 2**21


@dataclass(kw_only=True, eq=False, repr=False)
class MLACO(SizedSelector):
    """Ants walk from column to column, drawn to relevant ones unlike the last (Paniri et al. 2020).

    No model is fitted. Columns are ranked by the pheromone that the walks leave. Of more than 2,048
    columns, the most relevant take part.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default="auto"
        A count or a share. "auto" is the square root of the rows, but at most half the columns.
    n_cycles, n_ants : int, default=40, 50
        The number of rounds, and of walks in each.
    n_steps : int, optional
        The length of a walk. By default a sixth of the columns, and at least 2.
    evaporation : float, default=0.1
        The share of the pheromone that is lost after each cycle.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    scores_ : array of shape (n_columns,)
        The pheromone.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import MLACO
    >>> X = np.random.default_rng(0).normal(size=(300, 12))
    >>> MLACO(n_features_to_select=2).fit(X, X[:, [1, 4]] > 0).get_feature_names_out().tolist()
    ['x1', 'x4']
    """

    n_cycles: int = 40
    n_ants: int = 50
    n_steps: int | None = None
    evaporation: float = 0.1

    _tasks: ClassVar[tuple[Task, ...]] = ("multilabel", "classification")

    def _check_parameters(self) -> None:
        check_number("n_cycles", self.n_cycles, 0, whole=True)
        check_number("n_ants", self.n_ants, 1, whole=True)
        if self.n_steps is not None:
            check_number("n_steps", self.n_steps, 1, whole=True)
        check_number("evaporation", self.evaporation, 0, 1)

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        pool = Pool.of(data, candidates)
        floor = max(_LEAST_REDUNDANCY, _CHANCE_ERRORS / data.n_effective**0.5)
        scores = settled(pool.per_column(self._pheromone(pool, floor, np.random.default_rng(seed))))
        keys = [-candidates.pool(values) for values in (pool.relevance, scores)]
        order, size = np.lexsort((*keys, ~candidates.required)), filter_size(data, candidates)
        reasons = np.where(np.argsort(order) < size, "much pheromone", "little pheromone")
        return Selection(order, size, scores, reasons, {"relevance": pool.relevance})

    def _pheromone(self, pool: Pool, floor: float, rng: np.random.Generator) -> FloatArray:
        n_nodes = len(pool.column_of)
        n_steps = min(self.n_steps or max(2, n_nodes // 6), n_nodes - 1)
        relevance = np.abs(pool.covariance / pool.output_std).max(axis=1)
        redundancy = np.maximum(np.abs(pool.between), floor)
        appeal = (relevance / redundancy).astype(np.float32)
        pheromone = _initial_pheromone(pool)
        exploration = np.linspace(1, 0, n_steps + 1)[1:] ** _EXPLORATION_DECAY
        teams = spans(self.n_ants, _STEPS_PER_TASK // (n_nodes * n_steps + 1))
        with progress_bar("MLACO", self.n_cycles, self.verbose) as show:
            for cycle in range(self.n_cycles if n_steps else 0):
                starts, draws = (
                    rng.integers(n_nodes, size=self.n_ants),
                    rng.random((self.n_ants, n_steps)),
                )
                draws[rng.random(draws.shape) >= exploration] = np.nan
                jobs = [(appeal, pheromone.astype(np.float32), starts[t], draws[t]) for t in teams]
                visits = np.sum(thread_map(lambda job: walk(*job), jobs), axis=0)
                pheromone = (1 - self.evaporation) * pheromone + visits / max(1, visits.sum())
                show(cycle + 1)
        return pheromone


def _initial_pheromone(pool: Pool) -> FloatArray:
    """The best absolute cosine with a label, scaled to run from 0 to 1."""
    products = pool.covariance + np.outer(pool.offset, pool.output_mean)
    norms = np.outer(np.hypot(1, pool.offset), np.hypot(pool.output_std, pool.output_mean))
    cosines = np.abs(products / norms).max(axis=1)
    return (cosines - cosines.min()) / (np.ptp(cosines) or 1.0)


@kernel(fastmath={"reassoc"})
def walk(
    appeal: FloatArray, pheromone: FloatArray, starts: IntArray, draws: FloatArray
) -> IntArray:
    """Count the ants' visits. A draw in [0, 1) samples a step in proportion; NaN takes the best."""
    visits, weights = np.zeros(len(pheromone), np.int64), np.empty_like(pheromone)
    for ant in range(len(starts)):
        here, unvisited = starts[ant], pheromone.copy()
        for draw in draws[ant]:
            unvisited[here], row, total = 0, appeal[here], 0.0
            for node in range(len(weights)):
                weights[node] = unvisited[node] * row[node]
                total += weights[node]
            if total == 0:
                break
            if np.isnan(draw):
                here = weights.view(np.int32).argmax()  # Same order, with no test for NaN.
            else:
                rest = draw * total
                for node in range(len(weights)):
                    if weights[node] > 0:
                        here, rest = node, rest - weights[node]
                        if rest < 0:
                            break
            visits[here] += 1
    return visits
