"""New rows as the numbers that the default model was fitted on."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from featsift.arrays import Array, FloatArray, Matrix
from featsift.data.encoding import encode_table, read_levels
from featsift.data.table import Table


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encodes as `Dataset` does, with the kinds and category codes of `fit`.

    A level that `fit` did not see is NaN. So is a word in a column that held numbers, dates or
    nothing at all in those rows, as a mostly empty column of text can in one fold.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's kind, and the levels of the categories."""
        _, self.kinds_, self.levels_ = encode_table(Table.wrap(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """`fit` and `transform` in one pass over the table."""
        values, self.kinds_, self.levels_ = encode_table(Table.wrap(X))
        return _as_floats(values)

    def transform(self, X: Any) -> Matrix:
        """The table as floats; sparse stays sparse."""
        values, _, levels = encode_table(Table.wrap(X), reads_text=False)
        values = _as_floats(values)
        if sparse.issparse(values):
            return values
        for column in self.levels_.keys() | levels.keys():
            codes = values[:, column]
            if column in self.levels_:
                values[:, column] = recode(codes, levels.get(column), self.levels_[column])
            else:
                values[:, column] = read_levels(codes, levels[column], self.kinds_[column])
        return values


def _as_floats(values: Matrix) -> Matrix:
    if sparse.issparse(values):
        return sparse.csr_matrix(values, dtype=np.float64)
    return values.astype(np.float64)


def recode(column: Array, levels: tuple[Any, ...] | None, wanted: tuple[Any, ...]) -> FloatArray:
    """An encoded column's places in `wanted`; NaN for a level that is not there."""
    if levels is not None:
        codes = column.astype(np.intp)
    else:  # Levels that are numbers, or a column of nothing but gaps.
        numbers, codes = np.unique(column, return_inverse=True)
        levels = tuple(None if np.isnan(number) else number for number in numbers)
    code_of = {level: code for code, level in enumerate(wanted)}
    return np.array([code_of.get(level, np.nan) for level in levels], dtype=np.float64)[codes]
