"""By how much groups of like rows overstate the evidence of a test that counts rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from featsift.arrays import FloatArray
from featsift.data.dataset import Dataset
from featsift.data.target import Target
from featsift.measures.variance import correlation


def design_effects(data: Dataset) -> FloatArray | float:
    """Per column, how many rows are worth one independent row: 1 + (m - 1) r_x r_y.

    m is the size of the average row's group; r_x and r_y are the intraclass correlations of the
    column and of the target (Scott and Holt, 1982).
    """
    if data.groups is None:
        return 1.0
    codes = np.unique(data.groups, return_inverse=True)[1]
    shares = np.bincount(codes, data.share)
    by_chance = (np.count_nonzero(shares) - 1) / (data.n_effective - 1)
    if not 0 < by_chance < 1:
        return 1.0

    def intraclass(table: Dataset) -> FloatArray:
        by_group = replace(table, target=Target("classification", codes, codes, ["group"]))
        return np.maximum(correlation(by_group).scores ** 2 - by_chance, 0) / (1 - by_chance)

    target = data.target
    is_number = data.task == "regression"
    outputs = target.values[:, None] if is_number else sparse.csc_array(target.indicators)
    size = float(data.n_effective * shares @ shares)
    return 1 + max(size - 1, 0) * intraclass(data) * intraclass(data.with_values(outputs)).max()
