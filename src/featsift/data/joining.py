"""Tables joined by rows or by columns, in their own kind of container and with their dtypes."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from featsift.data.table import Table


def side_by_side(parts: Sequence[Any], names: Sequence[str]) -> Any:
    """Containers of one kind with equally many rows, paired by position; frames get `names`."""
    first = Table.wrap(parts[0])
    if sparse.issparse(first.native):
        return sparse.hstack(parts, format=first.native.format)
    if first.frame is None:
        return np.hstack(parts)
    if first.library == "pandas":
        import pandas as pd

        parts = [part.reset_index(drop=True) for part in parts]
        return pd.concat(parts, axis=1).set_axis(names, axis=1)
    columns = [column for part in parts for column in nw.from_native(part).iter_columns()]
    head, *rest = (column.alias(name) for name, column in zip(names, columns, strict=True))
    return head.to_frame().with_columns(*rest).to_native()  # `from_dict` would lose an Enum's type.


def stack(top: Table, more: Any) -> Any:
    """The rows of `more` under those of `top`, whose columns and category codes they take."""
    bottom = Table.wrap(more)
    if _kind(bottom) != _kind(top):
        raise TypeError(f"X is {_kind(top)}, so these rows must be too, not {_kind(bottom)}.")
    if top.labels is not None:
        bottom = Table.wrap(bottom.take(columns=bottom.match(top.labels)))
    elif bottom.shape[1] != top.shape[1]:
        raise ValueError(f"X has {top.shape[1]} columns, but these rows have {bottom.shape[1]}.")
    if sparse.issparse(top.native):
        return sparse.vstack([top.native, bottom.native], format=top.native.format)
    if top.frame is None or bottom.frame is None:
        return np.vstack([top.native, bottom.native])
    if top.library == "pandas":
        return _stack_pandas(top.native, bottom.native)
    return _stack_frames(top.frame, bottom.frame)


def _kind(table: Table) -> str:
    if table.frame is not None:
        return f"a {table.library} frame"
    return "a sparse matrix" if sparse.issparse(table.native) else "an array"


def _stack_pandas(top: Any, bottom: Any) -> Any:
    """pandas itself makes plain objects of categories whose levels differ."""
    import pandas as pd

    shared = {}
    for label, dtype in top.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            seen = pd.Index(bottom[label].dropna().unique().tolist())
            new = seen.difference(dtype.categories, sort=False)
            levels = dtype.categories.append(new) if len(new) else dtype.categories
            shared[label] = pd.CategoricalDtype(levels, dtype.ordered)
    bottom = bottom.astype(dict.fromkeys(shared, object))
    return pd.concat([top.astype(shared), bottom.astype(shared)], ignore_index=True)


def _stack_frames(top: nw.DataFrame[Any], bottom: nw.DataFrame[Any]) -> Any:
    for (name, dtype), other in zip(top.schema.items(), bottom.schema.values(), strict=True):
        if dtype == other:
            continue
        if dtype.is_numeric() != other.is_numeric() and not bottom[name].is_null().all():
            raise ValueError(f"Column {name!r} is {dtype} in X, but {other} in these rows.")
        column = bottom[name]
        if dtype.is_numeric() and other.is_numeric():
            dtype = nw.Float64()
        elif isinstance(dtype, nw.Enum):
            column = column.cast(nw.String)
            levels = [*dtype.categories, *column.drop_nulls().unique(maintain_order=True)]
            dtype = nw.Enum(dict.fromkeys(levels))
        top, bottom = (
            top.with_columns(top[name].cast(dtype)),
            bottom.with_columns(column.cast(dtype)),
        )
    return nw.concat([top, bottom]).to_native()
