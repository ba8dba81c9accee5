"""Searching a model's parameters and the subset together."""

from featsift.selectors.tuned.selector import TunedSelector

__all__ = ["TunedSelector"]
