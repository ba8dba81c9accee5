"""NSGA-II, which searches all sizes at once."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.parameters import check_number
from featsift.selectors.wrappers.breeding import breed
from featsift.selectors.wrappers.metaheuristic import Metaheuristic
from featsift.selectors.wrappers.space import Space
from featsift.subsets.history import History


@dataclass(kw_only=True, eq=False, repr=False)
class NSGA2Selector(Metaheuristic):
    """Evolve the front of subsets that no smaller subset matches.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default.
    n_features_to_select : int, float or "auto", default="auto"
        A number ends the front there and keeps half the population at that size.
        "auto" searches every size and takes the smallest point within one paired standard error
        of the best, or a smaller one if the rest gain no more than lucky noise columns would.
    population_size : int, optional
        By default 0.7 times the square root of the number of subsets to be scored.
    crossover_rate : float, default=0.7
        The share of children that mix two parents.
    mutation_rate : float, default=0.4
        The share of children that are mutated. One that was scored before always is.
    max_evaluations, n_iterations : int, optional
        Limits on the distinct subsets scored and on the iterations. With neither, the number of
        subsets follows the number of columns and the cost of the model.
    cv, scoring, train_weight, time_budget, checkpoint, keep, feature_groups, task, \
random_state, n_jobs, verbose
        As for every search. docs/wrappers.md has these and the fitted attributes.

    Attributes
    ----------
    pareto_front_ : list of points
        By rising size and score, each with `n_features`, `support`, `score` and `std`.
        `at_size` turns any of them into a selector.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> from featsift import NSGA2Selector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = NSGA2Selector(LinearRegression()).fit(X, y)
    >>> [point.n_features for point in selector.pareto_front_[:3]]
    [1, 2, 3]
    >>> selector.at_size(2).transform(X).columns.tolist()
    ['bmi', 's5']
    """

    crossover_rate: float = 0.7
    mutation_rate: float = 0.4

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("crossover_rate", self.crossover_rate, 0, 1)
        check_number("mutation_rate", self.mutation_rate, 0, 1)

    def _explore(self, space: Space, population_size: int) -> None:
        is_sized = space.low == space.high
        space.open_smaller_sizes()
        largest = space.draw(space.prior, np.array([space.high]))
        masks = np.vstack([largest, space.first_population(population_size - 1)])
        scores = space.score(masks)
        for _ in space.iterations():
            places = np.argsort(rank_by_front(space.sizes(masks), scores))
            if is_sized:  # Smaller subsets may dominate the size asked for and crowd it out.
                rivals = np.flatnonzero(masks.sum(axis=1) == space.high)
                by_score = np.argsort(np.argsort(-scores[rivals], kind="stable"))
                places[rivals] = np.minimum(places[rivals], by_score)
            best = np.argsort(places, kind="stable")[:population_size]
            masks, scores = masks[best], scores[best]
            winners = space.rng.integers(len(masks), size=(2, 2, population_size)).min(axis=0)
            mothers, fathers = masks[winners]
            children = breed(space, mothers, fathers, self.crossover_rate, self.mutation_rate)
            if len(children):
                masks = np.vstack([masks, children])
                scores = np.append(scores, space.score(children))

    def _attributes(self, history: History) -> dict[str, Any]:
        path = history.path()
        fronts = number_fronts(history.sizes, history.best_scores[history.sizes])
        return {"pareto_front_": [path[point] for point in np.flatnonzero(fronts == 0)]}


def number_fronts(sizes: IntArray, scores: FloatArray) -> IntArray:
    """Each subset's front, from 0. Of subsets equal in both objectives, each front takes one."""
    fronts = np.empty(len(sizes), dtype=np.intp)
    least_errors: list[float] = []
    order = np.lexsort((-scores, sizes))
    for subset, error in zip(order.tolist(), (-scores[order]).tolist(), strict=True):
        fronts[subset] = front = bisect_right(least_errors, error)
        least_errors[front : front + 1] = [error]
    return fronts


def rank_by_front(sizes: IntArray, scores: FloatArray) -> IntArray:
    """Subsets best first: by front, then by the distance between their neighbours on it."""
    fronts = number_fronts(sizes, scores)
    order = np.lexsort((sizes, fronts))
    fronts, objectives = fronts[order], np.column_stack([sizes, scores])[order]
    first, last = np.searchsorted(fronts, fronts), np.searchsorted(fronts, fronts, "right") - 1
    inner = np.flatnonzero((first < np.arange(len(order))) & (np.arange(len(order)) < last))
    extent = objectives[last[inner]] - objectives[first[inner]]
    room = np.full(len(order), np.inf)
    room[inner] = ((objectives[inner + 1] - objectives[inner - 1]) / extent).sum(axis=1)
    return order[np.lexsort((-room, fronts))]
