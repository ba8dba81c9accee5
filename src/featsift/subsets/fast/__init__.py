"""Exact scorers for common models, which give scikit-learn's fold scores without its fits."""

from featsift.subsets.fast.choice import Scorer, find_fast_scorer

__all__ = ["Scorer", "find_fast_scorer"]
