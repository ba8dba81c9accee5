"""The target as a matrix of classes or labels to count against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray
from featsift.data.bins import bin_columns
from featsift.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`shares[row, outcome]` is the row's share of all weight if it has that outcome, else 0.

    Classes exclude each other; labels do not. Outcomes that no row has, and labels that every row
    has, are left out.
    """

    shares: sparse.csr_array
    are_labels: bool = False

    @classmethod
    def of(cls, data: Dataset) -> "Outcomes":
        """The classes or labels of the target; a numeric one is binned like a column."""
        if data.task == "regression":
            y = data.target.values[:, None]
            codes = bin_columns(y, np.array([False]), data.weights, data.n_effective).codes.entries
            indicators = sparse.csr_array((np.ones(data.n_rows), (np.arange(data.n_rows), codes)))
        else:
            indicators = data.target.indicators
        amounts = np.repeat(data.share, np.diff(indicators.indptr))
        shares = sparse.csr_array(
            (amounts, indicators.indices, indicators.indptr), indicators.shape
        )
        every = cls(shares, are_labels := data.task == "multilabel")
        varies = (every.totals > 0) & (every.totals < (1 - 1e-12 if are_labels else np.inf))
        if not varies.any():
            raise ValueError("No label of y has both values, so no column can predict one.")
        return every if varies.all() else cls(shares[:, varies], are_labels)

    @classmethod
    def single(cls, data: Dataset) -> "Outcomes":
        """One class for all rows, which gives plain frequencies."""
        return cls(sparse.csr_array(data.share[:, None]))

    @cached_property
    def totals(self) -> FloatArray:
        return np.bincount(self.shares.indices, self.shares.data, self.shares.shape[1]).astype(
            float
        )

    @property
    def n_tests(self) -> int:
        return len(self.totals) if self.are_labels else 1

    @property
    def freedom(self) -> int:
        """The degrees of freedom of one test: of all classes together, or of one label."""
        return 1 if self.are_labels else max(1, len(self.totals) - 1)

    def per_test(self, variances: FloatArray) -> FloatArray:
        """Explained variance per outcome as explained shares: one for classes, or one per label."""
        if self.are_labels:
            return variances / (self.totals * (1 - self.totals))
        return variances @ (1 / self.totals)[:, None]
