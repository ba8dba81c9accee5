"""Many subsets, written as their differences from one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.arrays import BoolArray, Index, IntArray

#: Fills the short rows of `Batch.flips`. As an index it reads a spare last entry.
PAD = -1


@dataclass(frozen=True, eq=False)
class Batch:
    """Subset i is the mask `base` with the entries `flips[i]` inverted.

    A step of a sequential search so takes one number per subset, and a scorer can solve the base
    once for all of them. Each row of `flips` has no repeats and ends in any number of `PAD`.
    """

    base: BoolArray
    flips: IntArray

    @classmethod
    def of_masks(cls, masks: BoolArray, base: BoolArray | None = None) -> "Batch":
        """Masks, one a row, as changes to `base`: by default, to what most of them hold."""
        base = 2 * masks.sum(axis=0) > len(masks) if base is None else base
        rows, entries = np.divmod(np.flatnonzero(masks ^ base), masks.shape[1])
        return cls(base, pad_rows(np.bincount(rows, minlength=len(masks)), entries))

    @classmethod
    def of_moves(cls, base: BoolArray, entries: IntArray) -> "Batch":
        """The subsets that differ from `base` in one of `entries`."""
        return cls(base.copy(), entries[:, None])

    def __len__(self) -> int:
        return len(self.flips)

    def __getitem__(self, rows: Index | BoolArray) -> "Batch":
        return Batch(self.base, self.flips[rows])

    @cached_property
    def signs(self) -> IntArray:
        """Per flip: 1 if it adds, -1 if it removes, 0 for padding."""
        return np.append(1 - 2 * self.base.astype(np.int8), np.int8(0))[self.flips]

    @cached_property
    def sizes(self) -> IntArray:
        return np.count_nonzero(self.base) + self.signs.sum(axis=1)

    def used(self) -> IntArray:
        """The entries, ascending, that the base holds or any subset flips."""
        is_used = np.append(self.base, False)
        is_used[self.flips] = True
        return np.flatnonzero(is_used[:-1])

    def within(self, entries: IntArray) -> "Batch":
        """The same subsets over `entries` alone, which include all of `used()`."""
        position = np.full(len(self.base) + 1, PAD)
        position[entries] = np.arange(len(entries))
        return Batch(self.base[entries], position[self.flips])

    def masks(self) -> BoolArray:
        masks = np.tile(np.append(self.base, False), (len(self), 1))
        masks[np.arange(len(self))[:, None], self.flips] ^= True
        return masks[:, :-1]

    def members(self) -> IntArray:
        """Each subset's entries, padded with `PAD`."""
        used = self.used()
        return pad_rows(self.sizes, used[np.flatnonzero(self.within(used).masks()) % len(used)])


@dataclass(frozen=True, eq=False)
class Grouping:
    """Entries in `n_groups` groups: `group_of` gives each one's group, or -1 for none."""

    group_of: IntArray
    n_groups: int

    def members_of(self, batch: Batch) -> Batch:
        """Subsets of the groups as subsets of their entries."""
        flips = self._entries[batch.flips].reshape(len(batch), -1)
        if not self._is_one_each:
            flips = pad_rows((flips != PAD).sum(axis=1), flips[flips != PAD])
        return Batch(np.append(batch.base, False)[self.group_of], flips)

    @cached_property
    def _entries(self) -> IntArray:
        """A row per group, and an empty one at the end for `PAD` to read."""
        entries = np.argsort(self.group_of, kind="stable")[np.count_nonzero(self.group_of < 0) :]
        return pad_rows(np.bincount(self.group_of[entries], minlength=self.n_groups + 1), entries)

    @cached_property
    def _is_one_each(self) -> bool:
        return self._entries.shape[1] == 1 and bool((self._entries[:-1] != PAD).all())


def pad_rows(lengths: IntArray, entries: IntArray) -> IntArray:
    """Consecutive runs of `entries` as the rows of a matrix."""
    rows = np.full((len(lengths), max(1, lengths.max(initial=0))), PAD)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = entries
    return rows
