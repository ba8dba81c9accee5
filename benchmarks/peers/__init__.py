"""Functions that run inside a peer's own environment, where featsift is not installed."""
