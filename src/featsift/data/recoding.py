"""New rows as the numbers that the default model was fitted on."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from featsift.arrays import Array, FloatArray, Matrix
from featsift.data.encoding import encode_table
from featsift.data.table import Table


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encodes as `Dataset` does, with the category codes of `fit`; an unseen level is NaN."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the levels of the category columns."""
        self.levels_ = encode_table(Table.wrap(X))[2]
        return self

    def transform(self, X: Any) -> Matrix:
        """The table as floats; sparse stays sparse."""
        table = Table.wrap(X)
        values, _, levels = encode_table(table)
        if sparse.issparse(values):
            return sparse.csr_matrix(values, dtype=np.float64)
        values = values.astype(np.float64)
        for column in self.levels_.keys() | levels.keys():
            is_empty = column in levels and levels[column] == (None,)
            if column not in self.levels_ and not is_empty:
                raise ValueError(f"Column {table.names[column]!r} held no text in fit.")
            known = self.levels_.get(column, ())
            values[:, column] = recode(values[:, column], levels.get(column), known)
        return values


def recode(column: Array, levels: tuple[Any, ...] | None, wanted: tuple[Any, ...]) -> FloatArray:
    """An encoded column's places in `wanted`; NaN for a level that is not there."""
    if levels is not None:
        codes = column.astype(np.intp)
    else:  # Levels that are numbers, or a column of nothing but gaps.
        numbers, codes = np.unique(column, return_inverse=True)
        levels = tuple(None if np.isnan(number) else number for number in numbers)
    code_of = {level: code for code, level in enumerate(wanted)}
    return np.array([code_of.get(level, np.nan) for level in levels], dtype=np.float64)[codes]
