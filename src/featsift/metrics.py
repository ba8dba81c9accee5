"""Multi-label metrics. Each takes a 0/1 label matrix, then scores or 0/1 predictions."""

from featsift.models.metrics import (
    average_precision,
    coverage,
    example_f1,
    hamming_loss,
    macro_f1,
    micro_f1,
    multilabel_report,
    one_error,
    ranking_loss,
)

__all__ = [
    "average_precision",
    "coverage",
    "example_f1",
    "hamming_loss",
    "macro_f1",
    "micro_f1",
    "multilabel_report",
    "one_error",
    "ranking_loss",
]
