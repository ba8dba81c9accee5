"""A matrix whose blocks of rows live with Dask, and sums over the blocks of any matrix.

A statistic is written once, as a function of a block. A matrix in memory is a single block.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from featsift.arrays import Array, Index, IntArray, Matrix
from featsift.data.table import take
from featsift.parallel import spans

Merge: TypeAlias = Callable[[Any, Any], Any]

#: Results are merged in a fixed tree, so that no sum depends on which worker finished first.
_FAN_IN = 4


def add_up(first: Any, second: Any) -> Any:
    """The sum of two arrays, or of two equally nested sequences of arrays."""
    if isinstance(first, tuple | list):
        return [add_up(*pair) for pair in zip(first, second, strict=True)]
    with np.errstate(invalid="ignore", over="ignore"):  # The caller looks for infinity.
        return first + second


def add_and_top(first: Any, second: Any) -> Any:
    """Merge two pairs of sums and maxima; a minimum travels negated."""
    return add_up(first[0], second[0]), np.fmax(first[1], second[1])


@dataclass(frozen=True, eq=False)
class Partitions:
    """Blocks of rows that are read anew in every pass and never leave the workers.

    Attributes
    ----------
    sources
        One `dask.delayed` array or frame per block.
    bounds
        Block i has the rows from `bounds[i]` to `bounds[i + 1]`.
    checksums
        Of each block when it was first read.
    encode
        From a source and its checksum to a dense matrix.
    identifiers
        Text columns with too many different values to list; they are encoded as zeros.
    """

    sources: list[Any]
    bounds: IntArray
    checksums: list[int]
    encode: Callable[[Any, int], Array]
    n_columns: int
    identifiers: tuple[int, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.bounds[-1]), self.n_columns

    def sum(self, function: Callable[..., Any], per_row: Sequence[Any], merge: Merge) -> Any:
        """One pass: `function(block, *pieces)` merged over all blocks."""
        pieces = {
            block: [None if whole is None else whole[start:stop] for whole in per_row]
            for block, (start, stop) in enumerate(pairwise(self.bounds.tolist()))
        }
        return compute([merge_tree(self._tasks(function, pieces), merge)])[0]

    def take(self, rows: Index, columns: Index) -> Array:
        """Fetch a sample of rows, reading only the blocks that hold them."""
        if isinstance(rows, slice):
            raise TypeError("X is a Dask collection, and this step would collect all its rows.")
        order = np.argsort(rows, kind="stable")
        runs = np.split(rows[order], np.searchsorted(rows[order], self.bounds[1:-1]))
        pieces = {block: [run - self.bounds[block]] for block, run in enumerate(runs) if len(run)}
        parts = compute(self._tasks(partial(take, columns=columns), pieces))
        return np.concatenate(parts)[np.argsort(order)]

    def _tasks(self, function: Callable[..., Any], pieces: dict[int, list[Any]]) -> list[Any]:
        from dask.delayed import delayed

        # What all tasks share is a key of its own, which a worker fetches once.
        shared = delayed(_Parcel((self.encode, function)), traverse=False)
        return [
            delayed(_on_block)(shared, self.sources[block], self.checksums[block], _Parcel(own))
            for block, own in pieces.items()
        ]


def sum_blocks(
    values: Matrix, function: Callable[..., Any], *per_row: Any, merge: Merge = add_up
) -> Any:
    """`function(block, *pieces)` merged over the blocks of rows of `values`.

    Each of `per_row` is None or has an entry per row, and is cut as the rows are. `function` goes
    to the workers, so it must not refer to anything that grows with the rows.
    """
    if isinstance(values, Partitions):
        return values.sum(function, per_row, merge)
    return function(values, *per_row)


def merge_tree(tasks: list[Any], merge: Merge) -> Any:
    """A task that merges the results of `tasks` in order."""
    from dask.delayed import delayed

    while len(tasks) > 1:
        tasks = [delayed(_merge_all)(merge, *tasks[span]) for span in spans(len(tasks), _FAN_IN)]
    return tasks[0]


def compute(tasks: list[Any]) -> list[Any]:
    """Run tasks on the caller's scheduler."""
    import dask

    # Dask advises scattering what a graph carries, but scattered data dies with its worker.
    quiet = {"distributed.admin.large-graph-warning-threshold": "1PB"}
    # Undoing a setting that was made before that package loaded would delete its defaults.
    with dask.config.set(quiet if "distributed" in sys.modules else {}):
        return list(dask.compute(*tasks, optimize_graph=False))  # type: ignore[attr-defined]


class _Parcel:
    """Keeps Dask from searching an argument for tasks."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _on_block(shared: _Parcel, source: Any, checksum: int, pieces: _Parcel) -> Any:
    encode, function = shared.contents
    return function(encode(source, checksum), *pieces.contents)


def _merge_all(merge: Merge, *results: Any) -> Any:
    return reduce(merge, results)
