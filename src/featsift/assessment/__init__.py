"""Judging columns and selections."""
