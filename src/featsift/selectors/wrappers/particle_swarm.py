"""Particle swarm optimisation."""

from dataclasses import dataclass

import numpy as np

from featsift.parameters import check_number
from featsift.selectors.wrappers.metaheuristic import CostMetaheuristic
from featsift.selectors.wrappers.space import Space, least


@dataclass(kw_only=True, eq=False, repr=False)
class ParticleSwarmSelector(CostMetaheuristic):
    """Fly particles of one key in [0, 1] per column toward their own and the swarm's best.

    A particle selects the columns with the lowest keys: as many as were asked for, or all those
    under one half. One that lands on a subset scored before is knocked to a neighbouring one.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" leaves the size free and minimises error * (1 + size_penalty * share kept).
    size_penalty : float or "auto", default="auto"
        "auto" is 0.5, or more where many columns and few rows would let noise in.
    population_size : int, optional
        Particles; by default 0.35 times the square root of the number of subsets to be scored.
    inertia : float, default=0.4
        The share of its velocity that a particle keeps.
    attraction : float, default=1.4962
        The greatest pull toward its own best position, and toward the swarm's.
    max_speed : float, default=0.5
        The most that a key changes in one iteration.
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
    >>> from featsift import ParticleSwarmSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = ParticleSwarmSelector(LinearRegression(), n_features_to_select=3).fit(X, y)
    >>> selector.get_feature_names_out().tolist()
    ['bmi', 'bp', 's5']
    """

    inertia: float = 0.4
    attraction: float = 1.4962
    max_speed: float = 0.5

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("inertia", self.inertia, 0, 1)
        check_number("attraction", self.attraction, 0)
        check_number("max_speed", self.max_speed, 0, 1, above=True)

    def _explore(self, space: Space, population_size: int) -> None:
        rng = space.rng
        masks = space.first_population(self.population_size or population_size // 2)
        keys, velocity = (~masks + rng.random(masks.shape)) / 2, np.zeros(masks.shape)
        best_keys, best_scores, best_sizes = keys.copy(), space.score(masks), space.sizes(masks)
        for _ in space.iterations():
            leader = best_keys[self._costs(space.evaluator, best_scores, best_sizes).argmin()]
            own, shared = self.attraction * rng.random((2, *keys.shape))
            velocity = self.inertia * velocity + own * (best_keys - keys) + shared * (leader - keys)
            keys += velocity.clip(-self.max_speed, self.max_speed, out=velocity)
            velocity[(keys < 0) | (keys > 1)] *= -1
            keys = 1 - np.abs(1 - np.abs(keys))

            counts = np.count_nonzero(keys < 0.5, axis=1).clip(space.low, space.high)
            masks, _ = space.renew(least(keys, counts))
            misplaced = masks != (keys < 0.5)
            keys[misplaced] = (~masks[misplaced] + rng.random(np.count_nonzero(misplaced))) / 2

            scores, sizes = space.score(masks), space.sizes(masks)
            costs = self._costs(space.evaluator, scores, sizes)
            is_better = costs < self._costs(space.evaluator, best_scores, best_sizes)
            for best, new in [(best_keys, keys), (best_scores, scores), (best_sizes, sizes)]:
                best[is_better] = new[is_better]
