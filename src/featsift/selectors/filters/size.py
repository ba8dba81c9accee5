"""How many columns a filter keeps."""

import math

from featsift.data.dataset import Dataset
from featsift.selectors.candidates import Candidates


def filter_size(data: Dataset, candidates: Candidates) -> int:
    """The size asked for. "auto" is the square root of the rows, but at most half the units."""
    automatic = min(round(math.sqrt(data.n_effective)), math.ceil(candidates.n_units / 2))
    return candidates.size or max(automatic, int(candidates.required.sum()))
