"""Searches that score subsets of columns with a model."""
