"""Established multi-label selectors, beside which PG-GFE is measured."""
