"""Each column's mean, spread, gaps and fingerprint, from one pass over the rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from featsift.arrays import ALL, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.data.partitions import Partitions, add_and_top, sum_blocks
from featsift.data.products import sum_products

_N_PROBES = 3


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted statistics of the columns after their gaps are filled.

    Attributes
    ----------
    mean, std
        `std` divides by the total weight, and is exactly 0 for a constant.
    fill
        What stands in for a missing value: the mean of the others, or a second value where the
        others are all equal, so that a flag of 1 and NaN varies. NaN where nothing is missing.
    n_missing
        Rows with a gap.
    shift
        A value within the column's range, taken off before any product so that a large offset
        costs no precision. Zero for the mostly empty columns of a sparse matrix.
    fingerprint
        Random projections of the standardised column: copies agree on them up to sign.
    total_weight
        Of all rows; their number if they have no weights.
    """

    mean: FloatArray
    std: FloatArray
    fill: FloatArray
    n_missing: IntArray
    shift: FloatArray
    fingerprint: FloatArray
    total_weight: float

    @property
    def scale(self) -> FloatArray:
        """The factor that standardises a centred column; 0 for a constant."""
        return np.divide(1.0, self.std, out=np.zeros_like(self.std), where=self.std > 0)


def row_shares(n_rows: int, weights: FloatArray | None, total_weight: float) -> FloatArray:
    """Each row's share of the total weight."""
    return np.full(n_rows, 1 / total_weight) if weights is None else weights / total_weight


def measure_moments(values: Matrix, weights: FloatArray | None, names: list[str]) -> Moments:
    """Measure every column; infinity is an error that names the column."""
    n_rows, n_columns = values.shape
    total = float(n_rows if weights is None else weights.sum())
    shift, fill = _first_shift(values, weights, total), np.full(n_columns, np.nan)
    n_missing = np.zeros(n_columns, dtype=np.intp)

    def probe(columns: IntArray) -> tuple[FloatArray, FloatArray]:
        of_block = partial(_probe, total=total, columns=columns, shift=shift, fill=fill)
        return sum_blocks(values, of_block, range(n_rows), weights)

    sums, noise_totals = probe(np.arange(n_columns))
    # NaN and infinity spoil the sums, which spares clean columns a search for them.
    spoiled = np.flatnonzero(~np.isfinite(sums[:, 0]))
    if len(spoiled):
        of_block = partial(_inspect_gaps, total=total, columns=spoiled)
        totals, tops = sum_blocks(values, of_block, weights, merge=add_and_top)
        for column, own_totals, own_tops in zip(spoiled.tolist(), totals, tops, strict=True):
            fill[column] = _choose_fill(own_totals, own_tops, names[column])
        n_missing[spoiled] = totals[:, -1]
        shift[spoiled] = np.where(shift[spoiled] == 0, 0.0, fill[spoiled])
        sums[spoiled] = probe(spoiled)[0]

    offset = sums[:, 1]
    std = np.sqrt(np.maximum(sums[:, 0] - offset**2, 0.0))
    centred = sums[:, 2:] - np.outer(offset, noise_totals)
    fingerprint = centred / np.where(std > 0, std, np.inf)[:, None]
    return Moments(shift + offset, std, fill, n_missing, shift, fingerprint, total)


def _first_shift(values: Matrix, weights: FloatArray | None, total: float) -> FloatArray:
    """The heaviest row."""
    row = np.array([0 if weights is None else weights.argmax()])
    first_row: Matrix = values.take(row, ALL) if isinstance(values, Partitions) else values[row]
    shift = dense(first_row)[0].astype(np.float64)
    shift[np.isinf(shift)] = np.nan
    if sparse.issparse(values):
        pattern = np.ones(values.nnz, bool), values.indices, values.indptr
        is_stored = sparse.csc_array(pattern, shape=values.shape)
        shift[is_stored.T @ row_shares(values.shape[0], weights, total) <= 0.5] = 0.0
    return shift


def _probe(
    block: Matrix,
    rows: range,
    weights: FloatArray | None,
    total: float,
    columns: IntArray,
    shift: FloatArray,
    fill: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Per column: the mean square, the mean and products with noise; and the noise's own sums."""
    share = row_shares(len(rows), weights, total)
    noise = np.random.default_rng(rows.start).standard_normal((_N_PROBES, len(rows)), np.float32)
    probes = np.vstack([share, share, noise * np.sqrt(share)]).T
    sums = sum_products(block, columns, shift, fill, probes, square_first=True)
    return sums, probes[:, 2:].sum(axis=0)


def _inspect_gaps(
    block: Matrix, weights: FloatArray | None, total: float, columns: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Per column, the sums and the maxima that `_choose_fill` reads."""
    share = row_shares(block.shape[0], weights, total)
    totals, tops = np.empty((len(columns), 4)), np.empty((len(columns), 3))
    for place, column in enumerate(columns.tolist()):
        entries, entry_share = _entries(block, column, share)
        is_gap = np.isnan(entries)
        counted = np.flatnonzero(~is_gap & (entry_share > 0))
        seen, seen_share = entries[counted], entry_share[counted]
        with np.errstate(invalid="ignore"):  # Infinity is refused once the blocks are merged.
            summed = seen @ seen_share
        totals[place] = summed, seen_share.sum(), entry_share[is_gap].sum(), is_gap.sum()
        size = np.fmax.reduce(np.abs(entries))
        tops[place] = size, -seen.min(initial=np.inf), seen.max(initial=-np.inf)
    return totals, tops


def _entries(block: Matrix, column: int, share: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A column's values and their shares; the rows that a sparse one omits are one zero."""
    if not sparse.issparse(block):
        return block[:, column].astype(np.float64), share
    stored = slice(block.indptr[column], block.indptr[column + 1])
    entries, entry_share = block.data[stored].astype(np.float64), share[block.indices[stored]]
    if (unstored_share := 1.0 - entry_share.sum()) > 1e-12:
        return np.append(entries, 0), np.append(entry_share, unstored_share)
    return entries, entry_share


def _choose_fill(totals: FloatArray, tops: FloatArray, name: str) -> float:
    (summed, seen_share, gap_share, _), (size, negated_low, high) = totals, tops
    if size == np.inf:
        raise ValueError(f"Column {name!r} holds infinity; replace it with NaN or a number.")
    if size > 1e150:
        raise ValueError(f"Column {name!r} holds values too large to square; rescale it.")
    if not seen_share:
        return 0.0
    if -negated_low == high:
        return float(high == 0 if gap_share else high)
    return float(summed / seen_share)
