"""Resuming: finished scores go to disk, and a seeded search that is run again finds them there."""

from featsift.checkpoint.journal import NO_JOURNAL, Journal
from featsift.checkpoint.runs import CheckpointPath, Enclosure, enclosing, enclosure, resuming

__all__ = [
    "NO_JOURNAL",
    "CheckpointPath",
    "Enclosure",
    "Journal",
    "enclosing",
    "enclosure",
    "resuming",
]
