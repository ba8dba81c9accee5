"""Keep the columns that score highest on their own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from featsift.data.dataset import Dataset
from featsift.measures.design_effect import design_effects
from featsift.measures.scores import any_of
from featsift.parameters import check_number
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.base import RelevanceFilter
from featsift.selectors.filters.size import filter_size
from featsift.selectors.selection import Selection, places_in


@dataclass(kw_only=True, eq=False, repr=False)
class UnivariateSelector(RelevanceFilter):
    """Keep the columns that say most about the target on their own.

    Parameters
    ----------
    relevance : str, callable or ImportanceSelector, default="f"
        "f", "pearson", "spearman", "mutual_info", "chi2", "relieff", "importance", a function
        such as scikit-learn's `f_classif`, or an `ImportanceSelector` that sets the models.
    fdr : float or None, default=None
        Keep the columns that Benjamini and Hochberg's rule accepts at this false-discovery rate,
        which may be none. It takes the place of `n_features_to_select`.
    n_features_to_select : int, float or "auto", default="auto"
        "auto" is the square root of the number of rows, but at most half the columns.
    keep, feature_groups, task, random_state, n_jobs, verbose
        As in every selector.

    Attributes
    ----------
    pvalues_ : array of shape (n_columns,) or None
        None for "relieff" and "importance", which are not tests; 1 for a column set aside.

    Examples
    --------
    >>> import numpy as np
    >>> from featsift import UnivariateSelector
    >>> X = np.random.default_rng(0).normal(size=(300, 50))
    >>> UnivariateSelector(fdr=0.001).fit(X, 2 * X[:, 7] + X[:, 3]).selected_.tolist()
    [7, 3]
    """

    fdr: float | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.fdr is not None:
            check_number("fdr", self.fdr, 0, 1, above=True)
            if self.n_features_to_select != "auto":
                raise ValueError(
                    "fdr decides how many columns stay: leave n_features_to_select out."
                )

    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        relevance = self._relevance(data, candidates, seed)
        order = candidates.best_first(candidates.pool(relevance.scores))
        size, why = (
            filter_size(data, candidates),
            ("among the most relevant", "less relevant than the kept columns"),
        )
        details: dict[str, Any] = {}
        if relevance.p_values is not None:
            p_values = relevance.p_values(design_effects(data))
            p_values = np.where(candidates.unit_of >= 0, p_values, 1.0)
            n_members = candidates.pool(np.ones(data.n_columns), np.add)
            q_values = false_discovery_control(
                any_of(candidates.pool(p_values, np.minimum), n_members)
            )
            details = {"p_value": p_values, "q_value": candidates.spread(q_values, 1.0)}
            if self.fdr is not None:
                stays = (q_values <= self.fdr) | candidates.required
                order, size = order[np.argsort(~stays[order], kind="stable")], int(stays.sum())
                rate = f"at a false-discovery rate of {self.fdr:g}"
                why = f"significant {rate}", f"not significant {rate}"
        elif self.fdr is not None:
            raise ValueError(f"fdr needs p-values, and relevance={self.relevance!r} has none.")
        reasons = np.array(why, dtype=object)[(places_in(order) >= size) * 1]
        attributes = {"pvalues_": details.get("p_value")}
        return Selection(order, size, relevance.scores, reasons, details, attributes)
