"""What a method chooses among, once `keep`, `feature_groups` and flawed columns are settled."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from featsift.arrays import BoolArray, FloatArray, IntArray
from featsift.data.table import Table


@dataclass(frozen=True, eq=False)
class Candidates:
    """The units open to a method, numbered from 0 in the order of their first columns.

    A unit is one column, or one of the caller's feature groups.

    Attributes
    ----------
    unit_of
        The unit of each column of the table; -1 for a column that is set aside.
    required
        Per unit, whether `keep` demands it.
    size
        How many units to choose, the required ones included; between their number and `n_units`.
        None leaves the number to the method.
    """

    unit_of: IntArray
    required: BoolArray
    size: int | None

    @property
    def n_units(self) -> int:
        return len(self.required)

    @property
    def least_size(self) -> int:
        """The size asked for; if none is, the required units, or one."""
        return self.size or max(1, int(self.required.sum()))

    @cached_property
    def columns(self) -> IntArray:
        """The columns of all units, ascending. Without groups, unit u is `columns[u]`."""
        return np.flatnonzero(self.unit_of >= 0)

    @property
    def has_groups(self) -> bool:
        return len(self.columns) > self.n_units

    def support(self, masks: BoolArray) -> BoolArray:
        """Masks over units as masks over all columns, along the last axis."""
        return masks[..., self.unit_of] & (self.unit_of >= 0)

    def columns_of(self, units: Any) -> IntArray:
        """The columns, ascending, of units given as indices or as a mask."""
        mask = np.zeros(self.n_units, dtype=bool)
        mask[units] = True
        return np.flatnonzero(self.support(mask))

    def pool(self, per_column: FloatArray, combine: np.ufunc = np.maximum) -> FloatArray:
        """One value per unit from one value per column of the table."""
        if not self.has_groups:
            return per_column[self.columns]
        columns = self.columns[np.argsort(self.unit_of[self.columns], kind="stable")]
        starts = np.searchsorted(self.unit_of[columns], np.arange(self.n_units))
        return combine.reduceat(per_column[columns], starts)

    def spread(self, per_unit: Any, default: Any = 0.0) -> Any:
        """One value per column of the table from one per unit; set-aside ones get `default`."""
        return np.where(self.unit_of >= 0, np.asarray(per_unit)[self.unit_of], default)

    def best_first(self, per_unit: FloatArray) -> IntArray:
        """All units: the required ones, then by falling value, with ties to the lower index."""
        return np.lexsort((-per_unit, ~self.required))


def group_columns(table: Table, feature_groups: Any) -> IntArray:
    """Number the groups in the order of their first columns; an ungrouped column is its own."""
    n_columns = table.shape[1]
    leader = np.arange(n_columns)
    if feature_groups is None:
        return leader
    if isinstance(feature_groups, str) or not np.iterable(feature_groups):
        raise TypeError(
            "feature_groups must be lists of columns, or one group label for each column, "
            f"not {feature_groups!r}."
        )
    groups = list(
        feature_groups.values() if isinstance(feature_groups, Mapping) else feature_groups
    )
    if not isinstance(feature_groups, Mapping) and groups and all(map(np.isscalar, groups)):
        if len(groups) != n_columns:
            raise ValueError(
                "feature_groups must be lists of columns, or one group label for each of the "
                f"{n_columns} columns; it has {len(groups)} labels."
            )
        _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
        leader = first[inverse]
    else:
        is_grouped = np.zeros(n_columns, dtype=bool)
        for group in groups:
            members = table.locate(group, "feature_groups")
            if is_grouped[members].any():
                name = table.names[members[is_grouped[members]][0]]
                raise ValueError(f"feature_groups puts column {name!r} in two groups.")
            is_grouped[members] = True
            leader[members] = members.min(initial=n_columns)
    return np.unique(leader, return_inverse=True)[1]


def resolve_size(wanted: Any, n_groups: int, n_required: int) -> int | None:
    """`n_features_to_select` as a count, or None for "auto"."""
    if isinstance(wanted, str) and wanted == "auto":
        return None
    if isinstance(wanted, Integral) and not isinstance(wanted, bool) and int(wanted) >= 1:
        size = int(wanted)
    elif isinstance(wanted, Real) and not isinstance(wanted, Integral) and 0 < float(wanted) <= 1:
        size = max(1, int(float(wanted) * n_groups + 1e-9))  # 0.29 * 100 is just under 29.
    else:
        raise ValueError(
            'n_features_to_select must be "auto", a whole number from 1, or a share in (0, 1], '
            f"not {wanted!r}."
        )
    if size < n_required:
        raise ValueError(f"keep demands {n_required}, but n_features_to_select allows {size}.")
    if size > n_groups:
        warnings.warn(
            f"n_features_to_select={size} is more than the {n_groups} there are; keeping all.",
            UserWarning,
            stacklevel=5,
        )
    return min(size, n_groups)
