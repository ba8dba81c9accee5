"""How much a fitted model relies on each of its columns."""

from featsift.measures.importance.fitted import (
    AGGREGATIONS,
    IMPORTANCES,
    aggregate,
    importance_kind,
    model_importance,
)

__all__ = ["AGGREGATIONS", "IMPORTANCES", "aggregate", "importance_kind", "model_importance"]
