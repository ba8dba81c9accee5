"""What the selectors that are built on boosters share: `eval_set` and a kind of importance."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from featsift.arrays import IntArray
from featsift.measures.importance import IMPORTANCES, importance_kind
from featsift.measures.importance.marginal import can_average
from featsift.parameters import check_choice
from featsift.selectors.base import BaseSelector
from featsift.subsets.refit import Trial
from featsift.subsets.validation import Ranking, Validator

ImportanceRows = Literal["auto", "training", "held_out"]


@dataclass(kw_only=True, eq=False, repr=False)
class TakesEvalSet(BaseSelector):
    """`_select` finds the `eval_set` of the running `fit` in `_eval_set`."""

    _eval_set = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, eval_set: Any = None
    ) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X, y, sample_weight, groups
            As in every selector.
        eval_set : (X, y), (X, y, sample_weight) or a list of them, optional
            Validation rows to use in place of the held-out rows of `cv`; of a list, the last.
            A frame's columns are matched to those of X by name.

        Returns
        -------
        self
        """
        self._eval_set = eval_set
        try:
            return self._fit(X, y, sample_weight, groups)
        finally:
            del self._eval_set


@dataclass(kw_only=True, eq=False, repr=False)
class RanksByImportance(TakesEvalSet):
    """A selector that ranks columns by what a model makes of them."""

    importance: str = "auto"
    importance_rows: ImportanceRows = "auto"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("importance", self.importance, IMPORTANCES)
        check_choice("importance_rows", self.importance_rows, get_args(ImportanceRows))

    def _ranking(self, validator: Validator, columns: IntArray) -> Ranking:
        kind, rows, learner = self.importance, self.importance_rows, validator.learner
        if kind == "auto":
            # On its training rows a model also credits the columns that identify a group.
            if rows != "training" and validator.training.groups is not None:
                return Ranking(
                    "marginal" if can_average(validator.scoring) else "permutation", True
                )
            if rows == "held_out":
                kind = "permutation"
            elif learner.is_booster:
                is_linear = getattr(learner.estimator, "booster", None) == "gblinear"
                kind = "coefficient" if is_linear else "gain"
            else:
                trial = Trial(0, columns)
                kind = validator.remember(
                    ("kind", trial), lambda: importance_kind(validator.fit(trial), len(columns))
                )
        if rows == "held_out" and kind not in ("shap", "permutation"):
            raise ValueError(
                f"importance={kind!r} comes from training; importance_rows='held_out' needs "
                "'shap' or 'permutation'."
            )
        return Ranking(kind, rows == "held_out" or (rows == "auto" and kind == "permutation"))
