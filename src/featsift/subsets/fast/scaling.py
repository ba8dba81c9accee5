"""Scalers treat each column alone, so one fit a fold serves every subset."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.parallel import spans

_BLOCK_CELLS = 2**22


def is_plain_scaler(step: Any) -> bool:
    """Whether the step only shifts and stretches each column."""
    is_scaler = type(step) in (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)
    return is_scaler and not getattr(step, "clip", False)


def scale_factors(
    scaler: Any, data: Dataset, rows: IntArray, columns: IntArray, weighted: bool
) -> FloatArray:
    """What the scaler, fitted on `rows`, multiplies each column of the table by.

    Only `columns` are measured. The shift does not matter to distances or beside an intercept.
    """
    factors = np.ones(data.n_columns)
    if scaler is None:
        return factors
    takes_weights = weighted and data.weights is not None and type(scaler) is StandardScaler
    options = {"sample_weight": data.weights[rows]} if takes_weights else {}  # type: ignore[index]
    for span in spans(len(columns), len(columns) if data.is_sparse else _BLOCK_CELLS // len(rows)):
        block = data.numbers(rows, columns[span]).astype(np.float64, copy=False)
        scale = clone(scaler).fit(block, **options).scale_
        if scale is not None:
            factors[columns[span]] = scale if type(scaler) is MinMaxScaler else 1 / scale
    return factors
