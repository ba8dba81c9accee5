"""A fixed validation set, as further rows of the training data."""

from typing import Any

import numpy as np

from featsift.arrays import Array
from featsift.data.dataset import Dataset
from featsift.data.joining import stack
from featsift.data.target import read_target, read_weights


def with_eval_set(data: Dataset, eval_set: Any) -> Dataset:
    """`data` followed by the validation rows, so that one encoding serves both.

    The result has no groups: only the training rows are ever split.
    """
    X, y, *rest = _one_set(eval_set)
    try:
        table = stack(data.table, X)
        n_rows = table.shape[0] - data.n_rows
        y = np.concatenate([data.target.original, _read_like(data, y, n_rows)])
        weights = [data.weights, read_weights(rest[0] if rest else None, n_rows)]
        filled = [
            np.ones(count) if part is None else part
            for part, count in zip(weights, (data.n_rows, n_rows), strict=True)
        ]
        is_weighted = any(part is not None for part in weights)
        sample_weight = np.concatenate(filled) if is_weighted else None
        joined = Dataset.build(table, y, task=data.task, sample_weight=sample_weight)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"eval_set: {error}") from error
    if len(changed := np.flatnonzero((joined.kinds != data.kinds) & (data.moments.std > 0))):
        name = data.names[changed[0]]
        raise ValueError(f"eval_set: column {name!r} holds another kind of value than in X.")
    return joined


def _one_set(eval_set: Any) -> Any:
    """Of several sets the boosters stop on the last, so that is the one taken."""
    if isinstance(eval_set, list) and eval_set and all(isinstance(s, tuple) for s in eval_set):
        eval_set = eval_set[-1]
    if not isinstance(eval_set, tuple | list) or len(eval_set) not in (2, 3):
        raise TypeError("eval_set must be (X, y), (X, y, sample_weight) or a list of such tuples.")
    return eval_set


def _read_like(data: Dataset, y: Any, n_rows: int) -> Array:
    known, target = data.target, read_target(y, n_rows, data.task)
    if data.task == "classification":
        unknown = set(target.original.tolist()) - set(known.original.tolist())
        if unknown:
            raise ValueError(f"y has the class {min(unknown)!r}, which no training row has.")
    if len(target.names) != len(known.names):
        raise ValueError(f"y has {len(target.names)} labels, not {len(known.names)}.")
    if data.task == "multilabel" and set(target.names) == set(known.names):
        return target.original[:, [target.names.index(name) for name in known.names]]
    return target.original
