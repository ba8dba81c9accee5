"""Running any selector, ours or not, on some of the rows."""

import time
import warnings
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.feature_selection import RFE, RFECV, SelectFromModel, SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from featsift.arrays import ALL, Index, IntArray
from featsift.data.dataset import Dataset
from featsift.data.table import Table
from featsift.models.splits import Fold, folds_among, make_folds
from featsift.models.time_split import TimeOrderedSplit
from featsift.selectors.base import BaseSelector
from featsift.selectors.picks import Pick, read_pick


@dataclass(frozen=True, eq=False)
class Rerun:
    """Fits seeded clones of a selector on chosen rows, with their weights and groups.

    `time_gap` is None unless the rows are in time order; the selector's own splits then follow
    that order too, and leave this many rows out before each cut.
    """

    selector: Any
    data: Dataset
    seed: int
    time_gap: int | None = None

    def __post_init__(self) -> None:
        if self.data.weights is not None and not _takes_weights(self.selector):
            warnings.warn(
                f"{type(self.selector).__name__} takes no sample_weight, so it selects unweighted.",
                UserWarning,
                stacklevel=2,
            )

    def __call__(self, rows: IntArray, columns: Index = ALL) -> Pick:
        """What the selector picks from these rows; its columns are numbered within `columns`."""
        data, selector = self.data, clone(self._template)
        y = data.target.original[rows]
        if self.needs_numbers:
            X = data.with_shuffled_codes(data.numbers(rows, columns), columns)
            X = SimpleImputer(keep_empty_features=True).fit_transform(X)
        elif isinstance(selector, BaseSelector):
            X = data.table.part(rows, columns)
        else:
            X = data.table.take(rows, columns)
        options = {}
        if data.weights is not None and _takes_weights(selector):
            options["sample_weight"] = data.weights[rows]
        if data.groups is not None and isinstance(selector, BaseSelector):
            options["groups"] = data.groups[rows]
        if (name := self._cv_name) and (folds := self._folds(selector, name, X, rows)):
            selector.set_params(**{name: folds})
        start = time.perf_counter()
        with config_context(enable_metadata_routing=False):  # Options are passed by name.
            selector.fit(X, y, **options)
        return read_pick(selector, Table.wrap(X).names, time.perf_counter() - start)

    @cached_property
    def needs_numbers(self) -> bool:
        """Whether the table has text, dates or gaps that the selector would refuse."""
        selector, data = self.selector, self.data
        if isinstance(selector, BaseSelector) or not isinstance(selector, SelectorMixin):
            return False
        return data.has_words or (data.has_gaps and not get_tags(selector).input_tags.allow_nan)

    @cached_property
    def _cv_name(self) -> str | None:
        return _outermost_cv(self._template)

    @cached_property
    def _template(self) -> Any:
        selector = clone(self.selector)
        settings = selector.get_params()
        changes: dict[str, Any] = {}
        for name, value in settings.items():
            path, _, last = name.rpartition("__")
            owner = settings[path] if path else selector
            is_ours = isinstance(owner, BaseSelector)
            if last == "random_state" and value is None:
                changes[name] = self.seed
            elif is_ours and last == "verbose":
                changes[name] = False
            elif is_ours and last == "task" and self._leaves_task_open(owner):
                changes[name] = self.data.task
            elif last == "cv" and self.time_gap is not None and _is_left_open(value, owner):
                changes[name] = TimeOrderedSplit(int(value or 5), self.time_gap)
        return selector.set_params(**changes)

    def _leaves_task_open(self, selector: BaseSelector) -> bool:
        return selector._task_for(self.data.target.original) == "auto"

    def _folds(self, selector: Any, name: str, X: Any, rows: IntArray) -> list[Fold] | None:
        """The selector's `cv` as folds of these rows, where it could not make them itself."""
        data, cv = self.data, selector.get_params()[name]
        if isinstance(cv, PredefinedSplit | list | tuple):  # It numbers the rows of the whole.
            folds = folds_among(make_folds(cv, data, self.seed), rows)
            if not folds:
                raise ValueError(
                    f"The selector's {name} names rows that it is not given here: "
                    "give it a number of folds or a splitter."
                )
            return folds
        if data.groups is None or isinstance(selector, BaseSelector):
            return None
        y, groups = data.target.original[rows], data.groups[rows]
        return make_folds(cv, Dataset.build(X, y, task=data.task, groups=groups), self.seed)


def _is_left_open(cv: Any, owner: Any) -> bool:
    """To a selector around another, None means the splits of the inner one."""
    return isinstance(cv, Integral) or (cv is None and not hasattr(owner, "selector"))


def _outermost_cv(selector: Any) -> str | None:
    """Splits further in are made on fewer rows, so a list of folds would not fit them."""
    names = [name for name in selector.get_params() if name.rpartition("__")[2] == "cv"]
    if isinstance(selector, BaseSelector):
        names = [name for name in names if "estimator__" not in name]
    return min(names, key=lambda name: name.count("__"), default=None)


def _takes_weights(selector: Any) -> bool:
    if isinstance(selector, RFE | SelectFromModel) and not isinstance(selector, RFECV):
        return has_fit_parameter(selector.estimator, "sample_weight")  # They pass options on.
    return has_fit_parameter(selector, "sample_weight")
