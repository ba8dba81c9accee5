"""The least that a method can be, which shows what the base selector does alone."""

from dataclasses import dataclass

import numpy as np

from featsift.selectors.base import Selection, SizedSelector


@dataclass(kw_only=True, eq=False, repr=False)
class Plain(SizedSelector):
    def _select(self, data, candidates, seed):
        y = data.target
        Y = y.values[:, None] if data.task == "regression" else y.indicators.toarray()
        weights = np.ones(data.n_rows) if data.weights is None else data.weights
        scores = (data.project(Y * (weights / weights.sum())[:, None]) ** 2).sum(axis=1)
        size = candidates.size or max(1, candidates.n_units // 2, candidates.required.sum())
        order = candidates.best_first(candidates.pool(scores).round(9))
        return Selection(order, size, scores, ["covariance"] * candidates.n_units)


MEMBERS = {"Plain": Plain()}
