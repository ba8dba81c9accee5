"""Progressive graph-guided feature elimination."""

from featsift.selectors.pggfe.selector import PGGFE

__all__ = ["PGGFE"]
