"""The scikit-learn contract that every selector keeps."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import BoolArray
from featsift.data.dataset import Dataset
from featsift.data.lazy import wrap_any
from featsift.data.screening import find_flaws
from featsift.data.table import LAZY_ADVICE, is_lazy, new_table
from featsift.data.target import TASKS, Task, count_targets
from featsift.parallel import using_cores
from featsift.selectors.candidates import Candidates, group_columns, resolve_size
from featsift.selectors.selection import Field, Selection, places_in


@dataclass(kw_only=True, eq=False, repr=False)
class BaseSelector(SelectorMixin, BaseEstimator):
    """A selector that decides its own size. A method adds its parameters and `_select`."""

    keep: Any = None
    feature_groups: Any = None
    task: Literal["auto"] | Task = "auto"
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    _tasks: ClassVar[tuple[Task, ...]] = TASKS
    _keeps_copies: ClassVar[bool] = False
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    @abstractmethod
    def _select(self, data: Dataset, candidates: Candidates, seed: int) -> Selection:
        """Choose among one or more candidates; `seed` is the only source of randomness."""

    def _check_parameters(self) -> None:
        """Refuse bad values of the method's own parameters before any work is done."""

    def _limit_on_partitions(self) -> str | None:
        """Why the method, as it is set, cannot take Dask input; None if it can."""
        return "it needs all rows in memory"

    def _size(self, n_groups: int, n_required: int) -> int | None:
        return None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_rows, n_columns)
            May hold missing values, text, categories, booleans and dates. Some methods
            take a Dask array or frame; see docs/scale.md.
        y : array, series or data frame of shape (n_rows,) or (n_rows, n_labels)
            Classes, numbers, or a 0/1 label matrix. Rows are paired with X by position.
        sample_weight : array of shape (n_rows,), optional
            How much each row counts.
        groups : array of shape (n_rows,), optional
            Rows of one group never fall on both sides of an internal split.

        Returns
        -------
        self
        """
        return self._fit(X, y, sample_weight, groups)

    def transform(self, X: Any) -> Any:
        """The selected columns, in the order seen in `fit` and in X's own kind of container.

        A frame's columns are found by name, so their order and any extra ones do not matter.
        A Dask array or frame stays lazy.
        """
        check_is_fitted(self)
        table = wrap_any(X)
        columns = np.flatnonzero(self.support_)
        if self._labels is not None and table.labels is not None:
            return table.take(columns=table.match([self._labels[column] for column in columns]))
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table.take(columns=columns)

    def summary(self) -> Any:
        """One row per column, in input order: `name`, `kept`, `rank`, `score` and `reason`.

        Some methods add columns. The table is in the frame library of the input, else polars.
        """
        check_is_fitted(self)
        columns = {
            "name": self._names,
            "kept": self.support_,
            "rank": self.ranking_,
            "score": self.scores_,
            **self._details,
            "reason": self._reasons,
        }
        return new_table(columns, self._library)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Self:
        self._check_parameters()
        if is_lazy(X) and (limit := self._limit_on_partitions()):
            raise TypeError(f"{type(self).__name__} cannot take Dask input: {limit}. {LAZY_ADVICE}")
        with using_cores(self.n_jobs), self._unfitted_if_interrupted():
            data = Dataset.build(
                wrap_any(X), y, task=self._task_for(y), sample_weight=sample_weight, groups=groups
            )
            self._check_task(data)
            field = self._field(data)
            if field.candidates.n_units:
                selection = self._run(data, field.candidates)
            elif field.size is None:
                raise ValueError("Every column of X is a constant or an identifier.")
            else:
                selection = Selection(np.arange(0), 0, np.zeros(data.n_columns), [])
        self._store(data, field, selection)
        if selection.interrupted:
            raise KeyboardInterrupt
        return self

    def _field(self, data: Dataset) -> Field:
        group_of = group_columns(data.table, self.feature_groups)
        named = data.table.locate([] if self.keep is None else self.keep, "keep")
        is_kept = np.isin(group_of, group_of[named])
        size = self._size(int(group_of.max()) + 1, len(np.unique(group_of[named])))
        flaws = {
            column: flaw
            for column, flaw in find_flaws(data, np.flatnonzero(is_kept)).items()
            if not (flaw.kind == "copy" and self._keeps_copies)
        }
        return Field.of(group_of, is_kept, flaws, size)

    @contextmanager
    def _unfitted_if_interrupted(self) -> Iterator[None]:
        """With no best so far, an earlier fit's answer must not pass for that of this one."""
        try:
            yield
        except KeyboardInterrupt:
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise

    def _run(self, data: Dataset, candidates: Candidates) -> Selection:
        return self._select(data, candidates, self._seed())

    def _task_for(self, y: Any) -> str:
        estimator = getattr(self, "estimator", None)
        return task_of_model(estimator, y) if self.task == "auto" else self.task

    def _check_task(self, data: Dataset) -> None:
        if data.task not in self._tasks:
            guess = " (taken from y; `task` overrides that)" if self.task == "auto" else ""
            raise ValueError(
                f"{type(self).__name__} cannot do {data.task}{guess}: "
                f"it does {' and '.join(self._tasks)}."
            )

    def _seed(self) -> int:
        return seed_from(self.random_state)

    def _store(self, data: Dataset, field: Field, selection: Selection) -> None:
        order, self.support_ = field.standing(selection)
        self.selected_ = order[: self.support_.sum()]
        self.ranking_ = places_in(order) + 1
        self.scores_ = np.where(field.candidates.unit_of >= 0, selection.scores, 0.0)
        self.task_ = data.task
        self.interrupted_ = selection.interrupted
        self.n_features_in_ = data.n_columns
        self._labels, self._names = data.table.labels, data.names
        self._library, self._details = data.table.library, dict(selection.details)
        self._reasons = field.reasons(selection, self.support_)
        self.__dict__.pop("feature_names_in_", None)
        if self._labels is not None and all(map(isinstance, self._labels, repeat(str))):
            self.feature_names_in_ = np.array(self._labels, dtype=object)
        self.__dict__.update(selection.attributes)

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class SizedSelector(BaseSelector):
    """A selector that can be asked for a number of columns."""

    n_features_to_select: int | float | Literal["auto"] = "auto"

    def _size(self, n_groups: int, n_required: int) -> int | None:
        return resolve_size(self.n_features_to_select, n_groups, n_required)


def task_of_model(estimator: Any, y: Any) -> str:
    """The task that a model implies; "auto" if it implies none."""
    if not hasattr(estimator, "__sklearn_tags__"):
        return "auto"
    if is_classifier(estimator):
        return "multilabel" if count_targets(y) > 1 else "classification"
    return "regression" if is_regressor(estimator) else "auto"


def seed_from(random_state: int | np.random.RandomState | None) -> int:
    """One whole number from a `random_state` in any of its forms."""
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**32:
        return int(random_state)  # An int `cv` then equals scikit-learn's with that seed.
    return int(check_random_state(random_state).randint(2**31 - 1))
