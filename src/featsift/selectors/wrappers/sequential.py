"""Searches that add or remove one column at a time, and the search of every subset."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from featsift.arrays import FloatArray
from featsift.parameters import check_choice, check_number
from featsift.selectors.candidates import Candidates
from featsift.selectors.search import SubsetSearch
from featsift.selectors.wrappers.exhaustive import count_subsets, score_every_subset
from featsift.selectors.wrappers.steps import Walk
from featsift.subsets.evaluator import Evaluator
from featsift.subsets.history import History

Strategy = Literal[
    "forward",
    "backward",
    "bidirectional",
    "plus_minus",
    "floating_forward",
    "floating_backward",
    "exhaustive",
]


@dataclass(kw_only=True, eq=False, repr=False)
class SequentialSelector(SubsetSearch):
    """Add or remove the column that helps a model's cross-validated score most, step by step.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model; a small LightGBM by default. Least squares, ridge, logistic regression, kNN
        and ML-kNN, bare or behind a scaler, are scored without refitting.
    strategy : str, default="forward"
        "forward", "backward", "bidirectional", "plus_minus", "floating_forward",
        "floating_backward" or "exhaustive".
    n_features_to_select : int, float or "auto", default="auto"
        "auto" takes the smallest subset within one paired standard error of the best, or a
        smaller one if the rest gain no more than lucky noise columns would.
    plus, minus : int, default=2 and 1
        The additions and removals in a round of "plus_minus". It starts empty if `plus` is the
        greater, else full.
    patience : int or None, default=3
        With "auto", a growing search ends after this many steps whose gain is within one standard
        error, or no more than the best of as many noise columns would give. None goes on to
        the full set.
    max_subsets : int, default=1_000_000
        "exhaustive" refuses to score more subsets than this.
    cv, scoring, train_weight, time_budget, checkpoint, keep, feature_groups, task, \
random_state, n_jobs, verbose
        As for every search; see docs/wrappers.md.

    Attributes
    ----------
    path_ : list of points
        The best subset seen at each size, with `n_features`, `support`, `score` and `std`.
    history_ : sequence of points
        The subsets in the order scored; an even sample if there were more than 10,000.
    search_score_ : float
        The mean fold score of the selected columns. It is optimistic, since it chose them.
    scorer_ : str
        "linear", "logistic", "neighbors", "mlknn" or "refit".

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> from featsift import SequentialSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = SequentialSelector(LinearRegression(), n_features_to_select=3).fit(X, y)
    >>> X.columns[selector.selected_].tolist()
    ['bmi', 's5', 'bp']
    """

    strategy: Strategy = "forward"
    plus: int = 2
    minus: int = 1
    patience: int | None = 3
    max_subsets: int = 1_000_000

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("strategy", self.strategy, get_args(Strategy))
        check_number("plus", self.plus, 0, whole=True)
        check_number("minus", self.minus, 0, whole=True)
        check_number("max_subsets", self.max_subsets, 1, whole=True)
        if self.patience is not None:
            check_number("patience", self.patience, 1, whole=True)
        if self.strategy == "plus_minus" and self.plus == self.minus:
            raise ValueError(f"plus and minus must differ, but both are {self.plus}.")

    @property
    def _grows(self) -> bool:
        if self.strategy == "plus_minus":
            return self.plus > self.minus
        return not self.strategy.endswith("backward")

    def _search(self, evaluator: Evaluator, candidates: Candidates, seed: int) -> None:
        if self.strategy == "exhaustive":
            score_every_subset(evaluator, candidates, self.max_subsets)
            return
        walk = Walk(evaluator, candidates, self._grows, self.patience)
        if self.strategy == "bidirectional":
            walk.meet()
        elif self.strategy == "plus_minus":
            walk.in_rounds(max(self.plus, self.minus), min(self.plus, self.minus))
        elif self.strategy.startswith("floating"):
            walk.floating()
        else:
            walk.in_rounds(1, 0)

    def _expected_evaluations(self, evaluator: Evaluator, candidates: Candidates) -> int | None:
        if self.strategy == "exhaustive":
            return min(count_subsets(candidates), self.max_subsets)
        n_required = int(candidates.required.sum())
        n_free, size = candidates.n_units - n_required, candidates.size
        if self.strategy == "backward":
            return sum(range(max(0, (size or 1) - n_required) + 1, n_free + 1)) + 1
        if self.strategy == "forward" and size is not None:
            return sum(range(candidates.n_units - size + 1, n_free + 1)) + 1
        return None

    def _priority(self, history: History) -> FloatArray:
        """Units by the size at which they join the path, so in the order picked; then by merit."""
        first_size = np.full(len(history.best_scores) - 1, np.inf)
        for size in history.sizes[::-1].tolist():
            first_size[history.best(size)] = size
        return -np.argsort(np.lexsort((-history.merits(), first_size))).astype(float)
