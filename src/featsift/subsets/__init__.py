"""Scoring subsets of columns: a search proposes them, and one evaluator scores them."""
