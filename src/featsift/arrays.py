"""Names for the array types that cross module borders."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
BoolArray: TypeAlias = NDArray[np.bool_]
FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]

#: A two-dimensional NumPy array or SciPy sparse array.
Matrix: TypeAlias = Any
#: Rows or columns by position.
Index: TypeAlias = IntArray | slice

ALL = slice(None)
