"""How much two columns repeat each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.blocks import dense
from featsift.data.dataset import Dataset
from featsift.measures.information import SharedInformation
from featsift.measures.pair_correlation import PairCorrelation
from featsift.parameters import check_choice


class Redundancy(Protocol):
    def __call__(self, left: IntArray, right: IntArray) -> FloatArray:
        """A value of at least 0 for each pair of columns `left[i]` and `right[i]`."""

    def as_correlation(self, values: FloatArray, left: IntArray, right: IntArray) -> FloatArray:
        """Values of this measure on the scale of |r|."""


REDUNDANCIES: dict[str, Callable[[Dataset], Redundancy]] = {
    "pearson": PairCorrelation,
    "spearman": lambda data: PairCorrelation(data.ranked),
    "mutual_info": SharedInformation,
}


def check_redundancy(measure: Any) -> None:
    """Refuse a `redundancy` that is neither a known name nor a function."""
    if not callable(measure):
        check_choice("redundancy", measure, REDUNDANCIES)


def redundancy_of(data: Dataset, measure: Any) -> Redundancy:
    """The measure named in `REDUNDANCIES`, or one made of a function of two columns."""
    return _OfFunction(data, measure) if callable(measure) else REDUNDANCIES[measure](data)


@dataclass(frozen=True, eq=False)
class _OfFunction:
    data: Dataset
    function: Callable[..., Any]

    def __call__(self, left: IntArray, right: IntArray) -> FloatArray:
        weights = self.data.weights
        options = {} if weights is None else {"sample_weight": weights}
        values = np.empty(len(left))
        for place, pair in enumerate(np.column_stack([left, right])):
            block = self.data.with_shuffled_codes(self.data.filled(columns=pair), pair)
            result = self.function(*dense(block).T, **options)
            values[place] = getattr(result, "statistic", result)  # As scipy.stats answers.
        return np.abs(np.nan_to_num(values))

    def as_correlation(self, values: FloatArray, left: IntArray, right: IntArray) -> FloatArray:
        return values
