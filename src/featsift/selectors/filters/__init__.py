"""Selectors that rank columns without searching over subsets."""
