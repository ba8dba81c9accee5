"""Scoring every subset."""

import math
from itertools import chain, combinations, islice

import numpy as np

from featsift.selectors.candidates import Candidates
from featsift.subsets.batch import Batch
from featsift.subsets.evaluator import Evaluator

_BATCH_SIZE = 4096
_BEYOND_REACH = 10**18


def count_subsets(candidates: Candidates) -> int:
    """How many subsets a search chooses among, capped at 10^18."""
    n_required = int(candidates.required.sum())
    n_free = candidates.n_units - n_required
    if candidates.size is None:
        return min(2**n_free - (n_required == 0), _BEYOND_REACH)
    return min(math.comb(n_free, candidates.size - n_required), _BEYOND_REACH)


def score_every_subset(evaluator: Evaluator, candidates: Candidates, limit: int) -> None:
    """Score all subsets of the size asked for, or of every size with the small ones first."""
    if (count := count_subsets(candidates)) > limit:
        raise ValueError(
            f"An exhaustive search would score {'over ' * (count == _BEYOND_REACH)}{count:,} "
            f"subsets, more than max_subsets={limit:,}. Choose another strategy or raise the limit."
        )
    required = candidates.required
    free = np.flatnonzero(~required).tolist()
    if candidates.size is None and required.any():
        evaluator.score(required[None])
    size = candidates.size
    for n_added in range(1, len(free) + 1) if size is None else [size - int(required.sum())]:
        additions = combinations(free, n_added)
        while len(flat := np.fromiter(chain(*islice(additions, _BATCH_SIZE)), np.intp)):
            evaluator.score(Batch(required, flat.reshape(-1, n_added)))
