"""The genetic algorithm."""

from dataclasses import dataclass

import numpy as np

from featsift.parameters import check_number
from featsift.selectors.wrappers.breeding import breed
from featsift.selectors.wrappers.metaheuristic import CostMetaheuristic
from featsift.selectors.wrappers.space import Space

#: The worst subset of a generation is exp(-this) times as likely a parent as the best.
_SELECTION_PRESSURE = 4.0


@dataclass(kw_only=True, eq=False, repr=False)
class GeneticSelector(CostMetaheuristic):
    """Evolve subsets of columns by roulette selection, crossover and mutation.

    Parents and children compete for the places in the next generation.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" leaves the size free and minimises error * (1 + size_penalty * share kept).
    size_penalty : float or "auto", default="auto"
        "auto" is 0.5, or more where many columns and few rows would let noise in.
    population_size : int, optional
        By default 0.7 times the square root of the number of subsets to be scored.
    crossover_rate : float, default=0.7
        The share of children that mix two parents, at one cut, at two, or unit by unit.
    mutation_rate : float, default=0.3
        The share of children that are mutated. One that was scored before always is.
    max_evaluations, n_iterations : int, optional
        Limits on the distinct subsets scored and on the iterations. With neither, the number of
        subsets follows the number of columns and the cost of the model.
    cv, scoring, train_weight, time_budget, checkpoint, keep, feature_groups, task, \
random_state, n_jobs, verbose
        As for every search. docs/wrappers.md has these and the fitted attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> from featsift import GeneticSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = GeneticSelector(LinearRegression(), n_features_to_select=3).fit(X, y)
    >>> selector.get_feature_names_out().tolist()
    ['bmi', 'bp', 's5']
    """

    crossover_rate: float = 0.7
    mutation_rate: float = 0.3

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("crossover_rate", self.crossover_rate, 0, 1)
        check_number("mutation_rate", self.mutation_rate, 0, 1)

    def _explore(self, space: Space, population_size: int) -> None:
        masks = space.first_population(population_size)
        scores = space.score(masks)
        for _ in space.iterations():
            costs = self._costs(space.evaluator, scores, space.sizes(masks))
            best = np.argsort(costs, kind="stable")[:population_size]
            masks, scores, costs = masks[best], scores[best], costs[best]
            fitness = np.exp(-_SELECTION_PRESSURE * (costs - costs[0]) / (np.ptp(costs) or 1.0))
            parents = space.rng.choice(len(masks), (2, population_size), p=fitness / fitness.sum())
            mothers, fathers = masks[parents]
            children = breed(space, mothers, fathers, self.crossover_rate, self.mutation_rate)
            if len(children):
                masks = np.vstack([masks, children])
                scores = np.append(scores, space.score(children))
