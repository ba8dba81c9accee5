"""Relevance, redundancy and model importance of columns."""
