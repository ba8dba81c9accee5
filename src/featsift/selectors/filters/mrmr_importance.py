"""mRMR for nine tenths of the columns, model importance for the rest."""

from dataclasses import dataclass, replace

import numpy as np

from featsift.data.dataset import Dataset
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.importance import UsesImportance
from featsift.selectors.filters.mrmr import MRMR
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection


@dataclass(kw_only=True, eq=False, repr=False)
class MRMRImportance(UsesImportance, MRMR):
    """Pick nine tenths of the columns by mRMR, and the rest by their importance to a model.

    The model can bring in a column that acts through a curve or an interaction, which a measure
    of one column at a time misses. From two columns on, it picks at least one.

    Parameters
    ----------
    estimator, importance, model_aggregation, cv, scoring
        As in `ImportanceSelector`. The models are fitted on all columns.
    relevance, redundancy, aggregation, combine, redundancy_weight, n_features_to_select
        As in `MRMR`.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import MRMRImportance
    >>> X = np.random.default_rng(0).normal(size=(500, 20))
    >>> y = X[:, 4] + np.abs(X[:, 9])
    >>> MRMRImportance(n_features_to_select=2).fit(X, y).selected_.tolist()
    [4, 9]
    """

    def _limit_on_partitions(self) -> str | None:
        return "its model needs all rows in memory"

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        size = filter_size(data, candidates)
        n_by_mrmr = max(size - max(1, size // 10), int(candidates.required.sum()), 1)
        importances = np.full(data.n_columns, np.nan)
        if n_by_mrmr < size:
            importances = self._importances(data, candidates, seed)

        def most_important(taken: list[int]) -> dict[int, str]:
            order = candidates.best_first(candidates.pool(importances, np.add))
            rest = order[~np.isin(order, taken)][: size - len(taken)].tolist()
            reason = "pick {}: the most important of the rest"
            return {unit: reason.format(step) for step, unit in enumerate(rest, len(taken) + 1)}

        selection = self._pick(data, candidates, seed, n_by_mrmr, most_important)
        return replace(selection, details={**selection.details, "importance": importances})
