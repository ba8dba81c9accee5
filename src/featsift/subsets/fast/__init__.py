"""Exact scorers for common models, which give scikit-learn's fold scores without its fits."""

from featsift.subsets.fast.choice import find_fast_scorer

__all__ = ["find_fast_scorer"]
