"""Each column's mean, spread, gaps and fingerprint, from one pass over the rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray, Matrix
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
    """

    mean: FloatArray
    std: FloatArray
    fill: FloatArray
    n_missing: IntArray
    shift: FloatArray
    fingerprint: FloatArray

    @property
    def scale(self) -> FloatArray:
        """The factor that standardises a centred column; 0 for a constant."""
        return np.divide(1.0, self.std, out=np.zeros_like(self.std), where=self.std > 0)


def measure_moments(values: Matrix, weights: FloatArray | None, names: list[str]) -> Moments:
    """Measure every column; infinity is an error that names the column."""
    n_rows, n_columns = values.shape
    share = np.full(n_rows, 1 / n_rows) if weights is None else weights / weights.sum()
    noise = np.random.default_rng(0).standard_normal((_N_PROBES, n_rows), dtype=np.float32)
    probes = np.vstack([share, share, noise * np.sqrt(share)]).T

    first_row = values[[int(share.argmax())]]
    shift = (first_row.toarray() if sparse.issparse(values) else first_row)[0].astype(np.float64)
    shift[np.isinf(shift)] = np.nan
    if sparse.issparse(values):
        stored_share = (
            sparse.csc_array(
                (np.ones(values.nnz, bool), values.indices, values.indptr), shape=values.shape
            ).T
            @ share
        )
        shift[stored_share <= 0.5] = 0.0
    fill = np.full(n_columns, np.nan)
    n_missing = np.zeros(n_columns, dtype=np.intp)
    sums = sum_products(values, np.arange(n_columns), shift, fill, probes, square_first=True)

    # NaN and infinity spoil the sums, which spares clean columns a search for them.
    spoiled = np.flatnonzero(~np.isfinite(sums[:, 0]))
    if len(spoiled):
        gaps = [_inspect_gaps(values, column, share, names[column]) for column in spoiled.tolist()]
        fill[spoiled], n_missing[spoiled] = zip(*gaps, strict=True)
        shift[spoiled] = np.where(shift[spoiled] == 0, 0.0, fill[spoiled])
        sums[spoiled] = sum_products(values, spoiled, shift, fill, probes, square_first=True)

    offset = sums[:, 1]
    std = np.sqrt(np.maximum(sums[:, 0] - offset**2, 0.0))
    centred = sums[:, 2:] - np.outer(offset, probes[:, 2:].sum(axis=0))
    fingerprint = centred / np.where(std > 0, std, np.inf)[:, None]
    return Moments(shift + offset, std, fill, n_missing, shift, fingerprint)


def _inspect_gaps(values: Matrix, column: int, share: FloatArray, name: str) -> tuple[float, int]:
    """The fill of one column, and its number of gaps."""
    entries: Array
    if sparse.issparse(values):
        stored = slice(values.indptr[column], values.indptr[column + 1])
        entries, entry_share = values.data[stored], share[values.indices[stored]]
        if (unstored_share := 1.0 - entry_share.sum()) > 1e-12:
            entries, entry_share = np.append(entries, 0), np.append(entry_share, unstored_share)
    else:
        entries, entry_share = values[:, column], share
    entries = entries.astype(np.float64)
    is_gap = np.isnan(entries)
    size = max(-np.fmin.reduce(entries), np.fmax.reduce(entries))
    if size == np.inf:
        raise ValueError(f"Column {name!r} holds infinity; replace it with NaN or a number.")
    if size > 1e150:
        raise ValueError(f"Column {name!r} holds values too large to square; rescale it.")

    counted = np.flatnonzero(~is_gap & (entry_share > 0))
    seen, seen_share, n_gaps = entries[counted], entry_share[counted], np.count_nonzero(is_gap)
    if len(seen) == 0 or seen.min() == seen.max():
        is_flag = entry_share[is_gap].any()
        value = float(seen[0]) if len(seen) else 0.0
        return (float(value == 0) if is_flag and len(seen) else value), int(n_gaps)
    return float(seen @ seen_share / seen_share.sum()), int(n_gaps)
