"""The first pass over a Dask collection: its partitions' lengths and its columns' levels."""

import zlib
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from featsift.arrays import Array, BoolArray, IntArray
from featsift.data.blocks import dense
from featsift.data.encoding import Kind, encode_table
from featsift.data.partitions import Partitions, compute, merge_tree
from featsift.data.recoding import recode
from featsift.data.table import Table

#: Every worker holds every level, so a text column may have this many.
MAX_LEVELS = 2**18
_CHECKED_ROWS = 256


class _Survey(NamedTuple):
    """Of consecutive partitions.

    Attributes
    ----------
    has_kind
        Per `Kind` and column, whether a partition has values of that kind there.
    levels
        In order of first appearance; None where they are more than `MAX_LEVELS`.
    repeats
        Per column, whether a partition has the same text twice, or more gaps than texts.
    """

    lengths: list[int]
    checksums: list[int]
    has_kind: BoolArray
    levels: dict[int, tuple[Any, ...] | None]
    repeats: BoolArray


def survey(X: Any, names: list[str]) -> tuple[Partitions, IntArray, dict[int, tuple[Any, ...]]]:
    """What `encode_table` gives for the collected table, with `Partitions` as the matrix."""
    from dask.delayed import delayed

    sources = row_blocks(X)
    found = compute([merge_tree([delayed(_inspect)(source) for source in sources], _join)])[0]
    if len(mixed := np.flatnonzero(found.has_kind.sum(axis=0) > 1)):
        raise ValueError(
            f"Column {names[mixed[0]]!r} holds different kinds of values in different partitions: "
            "convert it to numbers, dates or a category."
        )
    kinds = found.has_kind.argmax(axis=0).astype(np.int8)
    identifiers = tuple(column for column, own in found.levels.items() if own is None)
    for column in identifiers:
        if found.repeats[column]:
            raise ValueError(
                f"Column {names[column]!r} has more than {MAX_LEVELS:,} different texts, which is "
                "too many for Dask input: drop it, or pool its rare values."
            )
        kinds[column] = Kind.NUMBER
    levels = {c: own for c, own in sorted(found.levels.items()) if kinds[c] == Kind.CATEGORY}
    used = np.flatnonzero(found.lengths).tolist()
    values = Partitions(
        [sources[block] for block in used],
        np.cumsum([0, *filter(None, found.lengths)]),
        [found.checksums[block] for block in used],
        partial(_encode, levels=levels, identifiers=identifiers),
        len(names),
        identifiers,
    )
    return values, kinds, levels


def row_blocks(X: Any) -> list[Any]:
    """The partitions of a Dask array, frame or series as tasks, each with whole rows."""
    if hasattr(X, "numblocks") and X.npartitions > X.numblocks[0]:
        X = X.compute_chunk_sizes() if np.isnan(X.shape[0]) else X
        X = X.rechunk({0: "auto", 1: -1})
    blocks = X.to_delayed()
    return blocks if isinstance(blocks, list) else blocks.ravel().tolist()


def _inspect(source: Any) -> _Survey:
    if sparse.issparse(source):
        raise TypeError("X has sparse chunks: use dense ones, or a sparse matrix in memory.")
    n_rows, n_columns = source.shape
    has_kind, repeats = np.zeros((len(Kind), n_columns), bool), np.zeros(n_columns, bool)
    if not n_rows:
        return _Survey([0], [0], has_kind, {}, repeats)
    values, kinds, levels = _encode_alone(source)
    has_kind[kinds, np.arange(n_columns)] = True
    # Nothing but gaps passes for any kind; among text it is the level None.
    for column in np.flatnonzero(np.isnan(values[0])).tolist():
        if np.isnan(values[:, column]).all():
            has_kind[:, column], levels[column] = False, (None,)
    for column, own in levels.items():
        if own != (None,):
            n_gaps = np.count_nonzero(values[:, column] == own.index(None)) if None in own else 0
            repeats[column] = len(own) - (None in own) < max(n_rows - n_gaps, n_gaps)
    listed = {column: _capped(own) for column, own in levels.items()}
    return _Survey([n_rows], [_checksum(values)], has_kind, listed, repeats)


def _join(first: _Survey, second: _Survey) -> _Survey:
    levels = dict(first.levels)
    for column, later in second.levels.items():
        earlier = levels.get(column, ())
        is_listed = earlier is not None and later is not None
        levels[column] = _capped(tuple(dict.fromkeys(earlier + later))) if is_listed else None  # type: ignore[operator]
    return _Survey(
        first.lengths + second.lengths,
        first.checksums + second.checksums,
        first.has_kind | second.has_kind,
        levels,
        first.repeats | second.repeats,
    )


def _capped(levels: tuple[Any, ...]) -> tuple[Any, ...] | None:
    return levels if len(levels) <= MAX_LEVELS else None


def _encode_alone(source: Any) -> tuple[Array, IntArray, dict[int, tuple[Any, ...]]]:
    values, kinds, levels = encode_table(Table.wrap(source))
    return dense(values), kinds, levels


def _encode(
    source: Any, checksum: int, levels: Mapping[int, tuple[Any, ...]], identifiers: tuple[int, ...]
) -> Array:
    """A partition with the codes of the whole table."""
    values, _, own = _encode_alone(source)
    if _checksum(values) != checksum:
        # The target was read once and is paired by position, so this would be a wrong result.
        raise ValueError(
            "X gives other rows, or another order of rows, each time it is computed, as after a "
            "shuffle or a merge. Persist X and y together, or write them to Parquet first."
        )
    if levels or identifiers:
        values = values.astype(np.float64, copy=not own)  # With levels of its own, it is a copy.
        values[:, identifiers] = 0
        for column, wanted in levels.items():
            values[:, column] = recode(values[:, column], own.get(column), wanted)
    return values


def _checksum(values: Array) -> int:
    with np.errstate(over="ignore"):  # float32 forgives the last bits of a recomputed value.
        checked = values[:: len(values) // _CHECKED_ROWS + 1].astype(np.float32, order="C")
    return zlib.crc32(checked.tobytes(), len(values))
