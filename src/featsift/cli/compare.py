"""`featsift compare`: several methods on the same folds."""


def compare() -> None:
    """Score several methods on the same held-out rows."""
