"""Exact Euclidean nearest neighbours, with ties to the lower index."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba.extending import intrinsic
from scipy import sparse

from featsift.arrays import Array, FloatArray, IntArray, Matrix
from featsift.data.blocks import dense
from featsift.parallel import kernel, spans, thread_map

_QUERIES_PER_TASK = 256
_REFERENCES_PER_TILE = 1024
#: Distances that agree to this many rounding errors of their terms are tied.
_TIE_ROUNDINGS = 16


@dataclass(eq=False)
class NeighborIndex:
    """Reference rows, dense or CSR, ready to be searched.

    Rows of 0 and 1 are compared as packed bits; others through matrix products in `dtype`.
    With `scale`, each column is divided by its range here, and a constant one adds nothing.
    """

    references: Matrix
    scale: bool = False
    dtype: type[np.floating[Any]] = np.float64

    def search(self, queries: Matrix | None, n_neighbors: int) -> IntArray:
        """Each query's nearest references, nearest first.

        None searches for the references themselves, leaving each row out of its own answer.
        """
        n_queries = (self.references if queries is None else queries).shape[0]
        found = np.zeros((n_queries, n_neighbors), dtype=np.int32)
        distances = np.full(found.shape, np.inf)
        search_block = self._bit_search(queries) or self._product_search(queries)

        def run(rows: slice) -> None:
            own_row = rows.start if queries is None else -n_queries
            search_block(rows, own_row, distances[rows], found[rows])

        thread_map(run, spans(n_queries, _QUERIES_PER_TASK))
        return found

    @cached_property
    def _bits(self) -> Array | None:
        return _pack_bits(self.references)

    @cached_property
    def _scaling(self) -> tuple[FloatArray, FloatArray]:
        low, high = self.references.min(axis=0), self.references.max(axis=0)
        if sparse.issparse(self.references):
            low, high = low.toarray().ravel(), high.toarray().ravel()
        width = high.astype(np.float64) - low
        return low + width / 2, (width > 0) / np.where((width > 0) & self.scale, width, 1.0)

    @cached_property
    def _tiles(self) -> list[tuple[int, Matrix, FloatArray]]:
        """Per tile of references: its first row, its transpose and its squared norms."""
        tiles = []
        for rows in spans(self.references.shape[0], _REFERENCES_PER_TILE):
            points, norms = self._place(self.references[rows])
            tiles.append((rows.start, points.T.tocsr() if self._is_sparse else points.T, norms))
        return tiles

    @property
    def _is_sparse(self) -> bool:
        return sparse.issparse(self.references)

    def _place(self, rows: Matrix) -> tuple[Matrix, FloatArray]:
        centre, factor = self._scaling
        if self._is_sparse:
            points = sparse.csr_array(rows).astype(np.float64)
            points.data *= factor[points.indices]
        else:  # Centring keeps the products small, and so their rounding.
            points = (dense(rows) - centre) * factor
        points = points.astype(self.dtype, copy=False)
        return points, (points * points).sum(axis=1)

    def _bit_search(self, queries: Matrix | None) -> Callable[..., None] | None:
        if self._bits is None:
            return None
        bits = self._bits if queries is None else _pack_bits(queries)
        if bits is None:
            return None
        by_word = np.ascontiguousarray(self._bits.T)
        return lambda rows, *best: _offer_bit_distances(bits[rows], by_word, *best)

    def _product_search(self, queries: Matrix | None) -> Callable[..., None]:
        tiles, source = self._tiles, self.references if queries is None else queries
        tolerance = float(_TIE_ROUNDINGS * np.finfo(self.dtype).eps)

        def search_block(rows: slice, *best: Any) -> None:
            points, norms = self._place(source[rows])
            for first, tile, tile_norms in tiles:
                products = points @ tile
                products = dense(products)
                _offer_products(products, norms, tile_norms, tolerance, first, *best)

        return search_block


def _pack_bits(rows: Matrix) -> Array | None:
    """Rows as 64-bit words; None unless they hold only 0 and 1, densely enough to pay."""
    n_rows, n_words = rows.shape[0], -(-rows.shape[1] // 64)
    if sparse.issparse(rows) and n_rows * n_words > 8 * max(rows.nnz, n_rows):
        return None
    packed = np.zeros((n_rows, 8 * n_words), dtype=np.uint8)
    for span in spans(n_rows, 2**18 // rows.shape[1]):
        block = dense(rows[span])
        ones = block == 1
        if np.count_nonzero(ones) != np.count_nonzero(block != 0):
            return None
        packed[span, : -(-rows.shape[1] // 8)] = np.packbits(ones, axis=1)
    return packed.view(np.int64)


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """The number of set bits of an integer, inside a kernel."""
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@kernel
def _insert(distances: FloatArray, found: IntArray, distance: float, tie: float, row: int) -> None:
    """Rows arrive in order, so a newcomer passes only those it beats by more than a tie."""
    place = len(found) - 1
    while place > 0 and distance + tie < distances[place - 1]:
        distances[place], found[place] = distances[place - 1], found[place - 1]
        place -= 1
    distances[place], found[place] = distance, row


@kernel
def _offer_products(
    products: FloatArray,
    norms: FloatArray,
    tile_norms: FloatArray,
    tolerance: float,
    first: int,
    own_row: int,
    distances: FloatArray,
    found: IntArray,
) -> None:
    for query in range(len(norms)):
        worst = distances[query, -1]
        for column in range(len(tile_norms)):
            distance = tile_norms[column] - 2 * products[query, column]
            if distance < worst:
                tie = tolerance * (norms[query] + tile_norms[column])
                if distance + tie < worst and first + column != own_row + query:
                    _insert(distances[query], found[query], distance, tie, first + column)
                    worst = distances[query, -1]


@kernel
def _offer_bit_distances(
    queries: IntArray, by_word: IntArray, own_row: int, distances: FloatArray, found: IntArray
) -> None:
    n_words, n_references = by_word.shape
    counts = np.empty(_REFERENCES_PER_TILE // 2, dtype=np.int64)
    for first in range(0, n_references, len(counts)):
        width = min(len(counts), n_references - first)
        for query in range(len(queries)):
            counts[:] = 0
            for word in range(n_words):
                bits, others = queries[query, word], by_word[word, first : first + width]
                for column in range(width):
                    counts[column] += popcount(bits ^ others[column])  # type: ignore[call-arg]
            worst = int(min(distances[query, -1], 64 * n_words + 1))
            for column in range(width):
                if counts[column] < worst and first + column != own_row + query:
                    distance = float(counts[column])
                    _insert(distances[query], found[query], distance, 0.0, first + column)
                    worst = int(min(distances[query, -1], worst))
