"""New rows as the numbers that the default model was fitted on."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from featsift.arrays import Matrix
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
            if column in levels:
                entries, codes = levels[column], values[:, column].astype(np.intp)
            else:  # Levels that are numbers, or a column of nothing but gaps.
                numbers, codes = np.unique(values[:, column], return_inverse=True)
                entries = tuple(None if np.isnan(number) else number for number in numbers)
            if column not in self.levels_ and entries != (None,):
                raise ValueError(f"Column {table.names[column]!r} held no text in fit.")
            code_of = {level: code for code, level in enumerate(self.levels_.get(column, ()))}
            values[:, column] = np.array([code_of.get(entry, np.nan) for entry in entries])[codes]
        return values
