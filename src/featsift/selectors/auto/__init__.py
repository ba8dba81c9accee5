"""The default selector: a race of unlike methods, judged by the caller's model."""

from featsift.selectors.auto.selector import AutoSelector

__all__ = ["AutoSelector"]
