"""The public selectors."""
