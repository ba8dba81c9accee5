"""Raw columns as the numbers, without gaps, that linear and distance models need."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from featsift.arrays import Array, IntArray, Matrix
from featsift.data.blocks import commonest_levels
from featsift.data.recoding import TableEncoder
from featsift.data.tiles import fill_gaps

#: A category's rarer levels share the row of zeros, so that an identifier cannot fill the memory.
MAX_LEVELS = 30


class NumericEncoder(TransformerMixin, BaseEstimator):
    """Turns categories into 0/1 columns and dates into seconds, and fills gaps with the mean.

    Put it before a model that takes only numbers. A category gets a column for each of its 30
    commonest levels. Numbers without gaps pass unchanged. The fast scorers apply behind it.

    Examples
    --------
    >>> import polars as pl
    >>> from featsift import NumericEncoder
    >>> X = pl.DataFrame({"town": ["Ulm", "Ulm", "Graz"], "area": [60, None, 80]})
    >>> NumericEncoder().fit_transform(X).tolist()
    [[60.0, 1.0, 0.0], [70.0, 1.0, 0.0], [80.0, 0.0, 1.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the means and each category's commonest levels."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """`fit` and `transform` in one pass over the table."""
        self.encoder_ = TableEncoder()
        values = self.encoder_.fit_transform(X)
        self.n_features_in_ = values.shape[1]
        self.means_ = _means(values)
        self.codes_ = {
            column: commonest_levels(values[:, column])[:MAX_LEVELS]
            for column in self.encoder_.levels_
        }
        return self._expand(values)

    def transform(self, X: Any) -> Matrix:
        """The numeric columns, then the levels of the others; sparse stays sparse."""
        return self._expand(self.encoder_.transform(X))

    @property
    def sources_(self) -> IntArray:
        """For each column that comes out, the position of the one that it comes from."""
        levels = [column for column, codes in self.codes_.items() for _ in codes]
        numbers = np.delete(np.arange(self.n_features_in_), list(self.codes_))
        return np.concatenate([numbers, np.array(levels, dtype=np.intp)])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """A level's column is named after its category, so that importances can be summed."""
        default = [f"x{column}" for column in range(self.n_features_in_)]
        names = default if input_features is None else list(input_features)
        numbers = [name for column, name in enumerate(names) if column not in self.codes_]
        levels = [f"{names[c]}_#{code}" for c, codes in self.codes_.items() for code in codes]
        return np.array(numbers + levels, dtype=object)

    def _expand(self, values: Matrix) -> Matrix:
        if sparse.issparse(values):
            values = sparse.csc_matrix(values, copy=True)
            fill_gaps(values, self.means_)
            return values.tocsr()
        flags = [values[:, [column]] == codes for column, codes in self.codes_.items()]
        fill_gaps(values, self.means_)
        if not flags:
            return values
        return np.hstack([np.delete(values, list(self.codes_), axis=1), *flags])


def _means(values: Matrix) -> Array:
    """0 for a column of nothing but gaps."""
    if sparse.issparse(values):
        is_gap = np.isnan(values.data)
        n_gaps = np.bincount(values.indices[is_gap], minlength=values.shape[1])
        sums = np.bincount(values.indices[~is_gap], values.data[~is_gap], values.shape[1])
    else:
        n_gaps, sums = np.isnan(values).sum(axis=0), np.nansum(values, axis=0)
    return sums / np.maximum(values.shape[0] - n_gaps, 1)
