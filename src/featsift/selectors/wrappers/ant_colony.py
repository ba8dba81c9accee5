"""Ant colony optimisation."""

from dataclasses import dataclass

import numpy as np

from featsift.parameters import check_number
from featsift.selectors.wrappers.metaheuristic import CostMetaheuristic
from featsift.selectors.wrappers.space import Space

_N_DEPOSITING = 4
#: The pheromone that never evaporates, over all units together; a used unit tends to 1.
_TRACE = 0.3


@dataclass(kw_only=True, eq=False, repr=False)
class AntColonySelector(CostMetaheuristic):
    """Let ants pick columns in proportion to pheromone, which the best subsets lay down.

    Pheromone lies on columns rather than on pairs of them, since a subset has no order.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" leaves the size free and minimises error * (1 + size_penalty * share kept).
    size_penalty : float or "auto", default="auto"
        "auto" is 0.5, or more where many columns and few rows would let noise in.
    population_size : int, optional
        Ants; by default 0.7 times the square root of the number of subsets to be scored.
    evaporation : float, default=0.4
        The share of the pheromone that each iteration replaces by new deposits.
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
    >>> from featsift import AntColonySelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = AntColonySelector(LinearRegression(), n_features_to_select=3).fit(X, y)
    >>> selector.get_feature_names_out().tolist()
    ['bmi', 'bp', 's5']
    """

    evaporation: float = 0.4

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("evaporation", self.evaporation, 0, 1, above=True)

    def _explore(self, space: Space, population_size: int) -> None:
        masks = space.first_population(population_size)
        scores = space.score(masks)
        pheromone = space.prior * masks.sum(axis=1).min()
        for _ in space.iterations():
            costs = self._costs(space.evaluator, scores, space.sizes(masks))
            best = np.argsort(costs, kind="stable")[:_N_DEPOSITING]
            masks, scores, deposits = masks[best], scores[best], costs[best[0]] / costs[best]
            pheromone += self.evaporation * (deposits @ masks / deposits.sum() - pheromone)
            sizes = space.rng.choice(masks.sum(axis=1), population_size)
            spread = 0.7 + 0.05 * sizes
            sizes += np.rint(spread * space.rng.standard_normal(population_size)).astype(np.intp)
            ants, is_new = space.renew(space.draw(pheromone + _TRACE * space.prior, sizes))
            if is_new.any():
                masks = np.vstack([masks, ants[is_new]])
                scores = np.append(scores, space.score(ants[is_new]))
