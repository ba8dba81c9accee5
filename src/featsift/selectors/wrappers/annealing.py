"""Simulated annealing."""

from dataclasses import dataclass

import numpy as np

from featsift.parameters import check_number
from featsift.selectors.wrappers.metaheuristic import CostMetaheuristic
from featsift.selectors.wrappers.space import Space

#: The last temperature as a share of the first, when the cooling follows the budget.
_FINAL_TEMPERATURE = 0.01


@dataclass(kw_only=True, eq=False, repr=False)
class AnnealingSelector(CostMetaheuristic):
    """Walk from subset to subset, accepting a worse one ever more rarely.

    Each iteration scores some random neighbours and offers the best. One that costs more is
    accepted with probability exp(-relative rise / temperature).

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" leaves the size free and minimises error * (1 + size_penalty * share kept).
    size_penalty : float or "auto", default="auto"
        "auto" is 0.5, or more where many columns and few rows would let noise in.
    population_size : int, optional
        Neighbours per iteration; by default 0.35 times the square root of the number of subsets
        to be scored.
    temperature : float, default=0.02
        At the start; a move that costs this share more is then accepted 37% of the time.
    cooling : float, optional
        Multiplies the temperature after each iteration. By default it falls to a hundredth as
        the budget is spent.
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
    >>> from featsift import AnnealingSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = AnnealingSelector(LinearRegression(), n_features_to_select=3).fit(X, y)
    >>> selector.get_feature_names_out().tolist()
    ['bmi', 'bp', 's5']
    """

    temperature: float = 0.02
    cooling: float | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("temperature", self.temperature, 0)
        if self.cooling is not None:
            check_number("cooling", self.cooling, 0, 1, above=True)

    def _explore(self, space: Space, population_size: int) -> None:
        n_neighbors = self.population_size or population_size // 2
        masks = space.first_population(n_neighbors)
        scores = space.score(masks)
        current = int(self._costs(space.evaluator, scores, space.sizes(masks)).argmin())
        for iteration, spent in enumerate(space.iterations()):
            neighbors, _ = space.renew(space.mutate(np.tile(masks[current], (n_neighbors, 1))))
            masks = np.vstack([masks[current], neighbors])
            scores = np.append(scores[current], space.score(neighbors))
            costs = self._costs(space.evaluator, scores, space.sizes(masks))
            offer = 1 + int(costs[1:].argmin())
            cooled = _FINAL_TEMPERATURE**spent if self.cooling is None else self.cooling**iteration
            tolerated = self.temperature * cooled * space.rng.standard_exponential()
            current = offer if costs[offer] <= costs[0] * (1 + tolerated) else 0
