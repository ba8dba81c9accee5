"""What chance alone would give, so that columns with many levels earn nothing by them."""

from typing import Any

import numpy as np
from scipy.special import betainc, betainccinv, betaln

from featsift.arrays import FloatArray

#: A share of variance stays below 1, so that a perfect fit has a finite F.
MAX_SHARE = 1 - 1e-12
_SMALLEST_TAIL = 1e-250
_FIXED_POINT_STEPS = 30


def share_p_value(share: FloatArray, freedom: Any, total: Any) -> FloatArray:
    """The chance of explaining this share of variance with `freedom` of `total` degrees."""
    residual = np.asarray(total - freedom, dtype=np.float64)
    tail = betainc(np.maximum(residual, 1e-9) / 2, np.maximum(freedom, 1) / 2, 1 - share)
    return np.where(residual > 0, tail, 1.0)


def equivalent_share(
    share: FloatArray, freedom: Any, total: Any, new_freedom: float, new_total: float
) -> FloatArray:
    """The share of variance that is as unlikely under the new degrees of freedom."""
    share, freedom, total = np.broadcast_arrays(np.clip(share, 0, MAX_SHARE), freedom, total)
    if new_total <= new_freedom:
        return np.zeros(share.shape)
    a, b = new_freedom / 2, (new_total - new_freedom) / 2
    is_same = (freedom == new_freedom) & (total == new_total)
    tail = share_p_value(share, freedom, total)
    is_far = (tail < _SMALLEST_TAIL) & ~is_same
    result = np.where(is_same, share, betainccinv(a, b, np.maximum(tail, _SMALLEST_TAIL)))
    if is_far.any():
        # The tail underflows, so match its logarithm, b log(1 - x) + rest(x).
        x, old_a, old_b = share[is_far], freedom[is_far] / 2, (total - freedom)[is_far] / 2
        log_tail = old_b * np.log1p(-x) + _rest_of_log_tail(x, old_a, old_b)
        x = result[is_far]
        for _ in range(_FIXED_POINT_STEPS):
            x, last = -np.expm1((log_tail - _rest_of_log_tail(x, a, b)) / b), x
            if np.abs(x - last).max() < 1e-9:
                break
        result[is_far] = x
    return np.clip(result, 0, MAX_SHARE)


def equivalent_chi2(statistic: FloatArray, freedom: Any, new_freedom: Any) -> FloatArray:
    """A chi-square or G statistic with about the same upper tail at fewer degrees of freedom."""
    freedom = np.maximum(freedom, 1e-9)
    ratio, excess = statistic / freedom, np.maximum(freedom - new_freedom, 0)
    return statistic - excess * np.where(ratio > 1, 1 + np.log(np.maximum(ratio, 1)), ratio)


def _rest_of_log_tail(x: FloatArray, a: Any, b: Any) -> FloatArray:
    return (a - 1) * np.log(x) - np.log(b - (a - 1) * (1 - x) / x) - betaln(a, b)
