"""Weighted products of columns, summed over each side of each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from featsift.arrays import ALL, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.data.dataset import Dataset
from featsift.data.part import Views
from featsift.data.tiles import as_slice
from featsift.models.splits import Fold
from featsift.parallel import spans, thread_map

_BLOCK_CELLS = 2**19
_MIN_BLOCK_ROWS = 1024
#: The products of all pairs of columns are kept while they take no more than this.
MAX_CELLS = 2**23
_SHARE_OF_TABLE = 0.125
_ROWS_FOR_MEDIAN = 31


class FoldProducts:
    """Sums of w a b over the rows, where a and b are columns, a constant 1 or the target.

    The constant has index `one` and the target index `target`, after the table's own columns.
    Results lead with the side (training, test) and the fold. Columns are shifted to near their
    medians, so that neither an offset nor an outlier costs precision, and sums are only ever
    added to one another.
    """

    def __init__(self, data: Dataset, folds: list[Fold]) -> None:
        self.data, self.n_folds = data, len(folds)
        self.one, self.target = data.n_columns, data.n_columns + 1
        self.everything = np.arange(data.n_columns + 2)
        self._parts, self._membership = _split_rows(folds, data.n_rows)
        n_near = data.values.bounds[1] if data.is_partitioned else data.n_rows
        sample = np.linspace(0, n_near - 1, _ROWS_FOR_MEDIAN).astype(np.intp)
        self.shift = np.zeros(data.n_columns + 2)
        self.shift[self.target] = np.median(data.target.values[sample])
        if not data.is_sparse:
            self.shift[: self.one] = np.sort(data.numbers(sample), axis=0)[_ROWS_FOR_MEDIAN // 2]
        self.is_narrow = len(self._parts) * len(self.everything) ** 2 <= MAX_CELLS
        self._rows: dict[int, FloatArray] = {}

    def keep_all_pairs(self) -> None:
        """Treat a wide table as a narrow one, if its products are small beside its own cells."""
        data = self.data
        n_cells = len(self._parts) * len(self.everything) ** 2
        is_small = n_cells <= _SHARE_OF_TABLE * data.n_rows * data.n_columns
        self.is_narrow |= is_small and not (data.is_sparse or data.is_partitioned)

    @cached_property
    def squares(self) -> FloatArray:
        """Each column with itself."""
        if self.is_narrow:
            return self._combine(np.einsum("pii->pi", self._all_pairs))
        return self._combine(self._sum(self.everything, lambda block: (block * block).sum(axis=0)))

    @cached_property
    def whole(self) -> FloatArray:
        """All pairs, of a narrow table."""
        return self._combine(self._all_pairs)

    def among(self, columns: IntArray) -> FloatArray:
        """All pairs of `columns`, which ascend and end in the constant and the target."""
        if self.is_narrow:
            return self._combine(self._all_pairs[:, columns[:, None], columns])
        return self._combine(self._sum(columns, lambda block: block.T @ block))

    def rows(self, columns: IntArray, likely: IntArray) -> FloatArray:
        """Each of `columns` with everything. A pass over a wide table also serves `likely` ones."""
        if self.is_narrow:
            return self._combine(self._all_pairs[:, columns])
        if not set(columns.tolist()) <= set(self._rows):
            wanted = [*columns.tolist(), *likely.tolist()]
            self._rows = {column: self._rows[column] for column in wanted if column in self._rows}
            new = sorted(set(wanted) - set(self._rows))
            sums = self._sum(self.everything, lambda block: block[:, new].T @ block)
            self._rows |= {column: sums[:, row].copy() for row, column in enumerate(new)}
        return self._combine(np.stack([self._rows[column] for column in columns.tolist()], axis=1))

    def block(self, rows: IntArray, columns: IntArray) -> Matrix:
        """Shifted values; `columns` ascend and end in the constant and the target."""
        return _block(self.data, self.data.target.values, self.shift, rows, columns)

    @cached_property
    def _all_pairs(self) -> FloatArray:
        return self._sum(self.everything, lambda block: block.T @ block)

    def _combine(self, by_part: FloatArray) -> FloatArray:
        sums = self._membership @ by_part.reshape(len(by_part), -1)
        return sums.reshape(2, self.n_folds, *by_part.shape[1:])

    def _sum(self, columns: IntArray, term: Callable[[Matrix], Matrix]) -> FloatArray:
        """Per part of the rows, the sum of `term` over its blocks."""
        of_rows = partial(_sum_rows, shift=self.shift, columns=columns, term=term)
        return self.data.sum_parts(of_rows, self.data.target.values, _RowSets(self._parts))


@dataclass(frozen=True, eq=False)
class _RowSets:
    """Sets of ascending rows; a slice has their rows within it, counted from its start."""

    sets: list[IntArray]

    def __getitem__(self, span: slice) -> "_RowSets":
        ends = [span.start, span.stop]
        inside = (rows[slice(*np.searchsorted(rows, ends))] - span.start for rows in self.sets)
        return _RowSets(
            [rows.astype(np.min_scalar_type(span.stop - span.start)) for rows in inside]
        )


def _block(
    data: Views, y: FloatArray, shift: FloatArray, rows: IntArray, columns: IntArray
) -> Matrix:
    values = data.numbers(rows, as_slice(columns[:-2]))
    last = np.column_stack([np.ones(len(rows)), y[rows]]) - shift[-2:]
    if data.is_sparse:
        return sparse.hstack([values, sparse.csc_array(last)], format="csc", dtype=np.float64)
    block = np.empty((len(rows), len(columns)))
    np.subtract(values, shift[columns[:-2]], out=block[:, :-2])
    block[:, -2:] = last
    return block


def _sum_rows(
    data: Views,
    y: FloatArray,
    parts: _RowSets,
    shift: FloatArray,
    columns: IntArray,
    term: Callable[[Matrix], Matrix],
) -> FloatArray:
    height = _BLOCK_CELLS // len(columns)
    if len(columns) ** 2 <= MAX_CELLS:  # Adding up a square costs as much as many rows do.
        height = max(height, _MIN_BLOCK_ROWS)

    def block_term(rows: IntArray) -> FloatArray:
        block = _block(data, y, shift, rows, columns)
        if data.weights is not None:
            block = block * np.sqrt(data.weights[rows, None])
        with np.errstate(all="ignore"):
            result = term(block.tocsc() if data.is_sparse else block)
        return dense(result)

    def part_sum(rows: IntArray) -> FloatArray:
        first, *others = spans(len(rows), len(rows) if data.is_sparse else height) or [ALL]
        total = block_term(rows[first])
        for span in others:
            total += block_term(rows[span])
        return total

    if len(y) * len(columns) < _BLOCK_CELLS // 8:
        return np.array([part_sum(rows) for rows in parts.sets])
    return np.array(thread_map(part_sum, parts.sets))


def _split_rows(folds: list[Fold], n_rows: int) -> tuple[list[IntArray], FloatArray]:
    """Parts of the rows, and per side of a fold which parts it consists of.

    Where the test rows tile the table and each fold trains on the rest, every row is read once.
    """
    trains, tests = zip(*folds, strict=True)

    def tile(*parts: IntArray) -> bool:
        return bool((np.bincount(np.concatenate(parts), minlength=n_rows) == 1).all())

    if tile(*tests) and all(tile(*fold) for fold in folds):
        return list(map(np.sort, tests)), np.vstack([1 - np.eye(len(folds)), np.eye(len(folds))])
    return list(map(np.sort, trains + tests)), np.eye(2 * len(folds))
