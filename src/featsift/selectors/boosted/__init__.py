"""Selectors that refit a model and read its importances: recursive ones and Boruta."""
