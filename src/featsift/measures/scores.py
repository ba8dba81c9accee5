"""The form in which every measure of relevance answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featsift.arrays import FloatArray

_MANTISSA_STEPS = 2.0**36


@dataclass(frozen=True, eq=False)
class Relevance:
    """A score per column, greater being better, and a way to its p-values if it is a test.

    `p_values` takes the columns' design effects, which divide the number of rows in our tests.
    """

    scores: FloatArray
    p_values: Callable[[FloatArray | float], FloatArray] | None = None


def any_of(smallest_p: FloatArray, n_tests: int | FloatArray) -> FloatArray:
    """The p-value of the best of several tests, by Bonferroni's rule."""
    return np.minimum(1.0, smallest_p * n_tests)


def settled(values: FloatArray) -> FloatArray:
    """Round to eleven digits, so that equal scores tie whatever the order of their sums."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.rint(mantissa * _MANTISSA_STEPS) / _MANTISSA_STEPS, exponent)
