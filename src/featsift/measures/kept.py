"""How much the columns that a selector kept repeat each other."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.data.table import Table
from featsift.measures.redundancy import check_redundancy, redundancy_of
from featsift.parameters import check_number


class KeptRedundancy(NamedTuple):
    """A symmetric matrix on the scale of |r| between the best `names` of `n_kept` columns."""

    names: list[str]
    columns: IntArray
    values: FloatArray
    n_kept: int


def redundancy_among_kept(
    selector: Any, X: Any, *, measure: Any = "pearson", top: int = 15
) -> KeptRedundancy:
    """The redundancy in X of each pair of a fitted selector's `top` best columns.

    `measure` is a `redundancy` of `MRMR`. A frame's columns are found by name.
    """
    check_is_fitted(selector)
    check_redundancy(measure)
    check_number("top", top, 1, whole=True)
    best = selector.selected_[:top]
    names, values = [selector._names[column] for column in best], np.eye(len(best))
    if len(best) > 1:
        places = np.searchsorted(np.flatnonzero(selector.support_), best)
        block = Table.wrap(selector.transform(X)).take(columns=places)
        # No measure of redundancy reads the target.
        data = Dataset.build(block, np.arange(block.shape[0]), task="regression")
        redundancy, (left, right) = redundancy_of(data, measure), np.triu_indices(len(best), 1)
        pairs = redundancy.as_correlation(redundancy(left, right), left, right)
        values[left, right] = values[right, left] = pairs
    return KeptRedundancy(names, best, values, len(selector.selected_))
