"""Nearest rows under many subsets of columns at once; squared distances add over columns."""

from typing import Any

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.parallel import kernel
from featsift.subsets.batch import PAD, Batch, pad_rows

# A distance and its row share one integer key: the bits of the distance, rounded to eleven
# digits, with the row in place of the rest. The least key is the nearest row, ties to the lower.
MAX_ROWS = 2**16
_BLOCK_ROWS = 128
_NO_KEY = np.iinfo(np.int64).max


def nearest_rows(
    batch: Batch, references: FloatArray, queries: FloatArray | None, stretch: FloatArray, k: int
) -> tuple[IntArray, FloatArray]:
    """Per subset and query, the k nearest references and their squared distances.

    `references` and `queries` hold one column a row, and `stretch` each column's factor. None
    asks for the references' own neighbours, leaving each row out of its own answer.
    """
    if (batch.signs < 0).sum(axis=1).max() > 1:
        masks = batch.masks()
        batch = Batch.of_masks(masks, np.logical_and.reduce(masks))
    base, adds, removes = np.flatnonzero(batch.base), batch.signs > 0, batch.signs < 0
    removed = np.full(len(batch), PAD)
    removed[removes.any(axis=1)] = np.searchsorted(base, batch.flips[removes])
    added = pad_rows(adds.sum(axis=1), batch.flips[adds])
    points = np.ascontiguousarray((references if queries is None else queries).T)
    keys = _search(references, points, stretch**2, base, removed, added, k, queries is None)
    return keys & (MAX_ROWS - 1), (keys & -MAX_ROWS).view(np.float64)


@kernel
def _search(
    references: FloatArray,
    queries: FloatArray,
    weights: FloatArray,
    base: IntArray,
    removed: IntArray,
    added: IntArray,
    k: int,
    skips_own: bool,
) -> IntArray:
    n_rows = references.shape[1]
    found = np.empty((len(added), len(queries), k), np.int64)
    least = np.empty(-(-n_rows // _BLOCK_ROWS), np.int64)
    scratch, zeros = np.empty(n_rows), np.zeros(n_rows)
    # Row p: the distances under the base without its column p; the last row: under all of it.
    # They are built from both ends, as subtracting a large column would wipe out the small ones.
    n_left_out = len(base) if removed.max() >= 0 else 0
    partial = np.zeros((n_left_out + 1, n_rows))
    for row in range(len(queries)):
        query, total = queries[row], partial[-1]
        total[:] = 0.0
        if skips_own:
            total[row] = np.inf
        for p, column in enumerate(base):
            if n_left_out:
                _add(total, zeros, 0.0, 0.0, partial[p])
            _add(total, references[column], query[column], weights[column], total)
        scratch[:] = 0.0
        for p in range(n_left_out - 1, -1, -1):
            without, column = partial[p], base[p]
            for j in range(n_rows):
                without[j] += scratch[j]
            _add(scratch, references[column], query[column], weights[column], scratch)

        for subset in range(len(added)):
            so_far, last = partial[removed[subset]], added[subset, 0]
            for column in added[subset, 1:]:
                if column >= 0:
                    _add(so_far, references[column], query[column], weights[column], scratch)
                    so_far = scratch
            values, own, weight = references[last], query[last], weights[last] * (last >= 0)
            # A branchless pass finds each block's least key; a pick then rereads one block only.
            for block in range(len(least)):
                least[block] = _least_key(so_far, values, own, weight, block, -1)
            for place in range(k):
                key = _NO_KEY
                for block in range(len(least)):
                    key = min(key, least[block])
                found[subset, row, place], block = key, (key & (MAX_ROWS - 1)) // _BLOCK_ROWS
                if place < k - 1:
                    least[block] = _least_key(so_far, values, own, weight, block, key)
    return found


@kernel(inline="always")
def _add(
    before: FloatArray, values: FloatArray, own: float, weight: float, out: FloatArray
) -> None:
    if before is out:  # Seen to be the same array, they pass the vectoriser's overlap check.
        for j in range(len(out)):
            out[j] += weight * (values[j] - own) ** 2
    else:
        for j in range(len(out)):
            out[j] = before[j] + weight * (values[j] - own) ** 2


@kernel(inline="always")
def _least_key(
    so_far: FloatArray, values: FloatArray, own: float, weight: float, block: int, above: int
) -> int:
    """The least key over `above` in a block of rows, once one more column is added."""
    least: Any = _NO_KEY
    start = block * _BLOCK_ROWS
    for j in range(np.uint64(start), np.uint64(min(start + _BLOCK_ROWS, len(values)))):
        bits = np.float64(so_far[j] + weight * (values[j] - own) ** 2).view(np.int64)
        key = (bits + MAX_ROWS // 2) & -MAX_ROWS | np.int64(j)
        least = min(least, key if key > above else _NO_KEY)
    return least
