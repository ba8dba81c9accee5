"""Which fast scorer, if any, reproduces an estimator."""

from featsift.subsets.evaluator import FastScorer
from featsift.subsets.refit import Refitter


def find_fast_scorer(refitter: Refitter) -> FastScorer | None:
    return None
