"""Small operations on a block of encoded values."""

import numpy as np
from scipy import sparse

from featsift.arrays import Array, IntArray, Matrix


def dense(block: Matrix) -> Array:
    """A sparse block as an array; an array as it is."""
    return block.toarray() if sparse.issparse(block) else np.asarray(block)


def commonest_levels(codes: Array) -> IntArray:
    """A category's codes, the most frequent first; of equally frequent ones, the lower."""
    return np.argsort(-np.bincount(codes.astype(np.intp)), kind="stable")
