"""The `relevance` parameter of the filters."""

from dataclasses import dataclass
from typing import Any

from featsift.data.dataset import Dataset
from featsift.measures.relevance import RELEVANCES, measure_relevance
from featsift.measures.scores import Relevance, settled
from featsift.parameters import check_choice
from featsift.selectors.base import SizedSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.filters.importance import ImportanceSelector


@dataclass(kw_only=True, eq=False, repr=False)
class RelevanceFilter(SizedSelector):
    """A selector that starts from a score for each column on its own."""

    relevance: Any = "f"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if isinstance(self.relevance, ImportanceSelector):
            self.relevance._check_parameters()
        elif not callable(self.relevance):
            check_choice("relevance", self.relevance, [*RELEVANCES, "importance"])

    def _limit_on_partitions(self) -> str | None:
        return limit_of("relevance", self.relevance)

    def _relevance(self, data: Dataset, candidates: Candidates, seed: int) -> Relevance:
        measure = ImportanceSelector() if self.relevance == "importance" else self.relevance
        if isinstance(measure, ImportanceSelector):
            return Relevance(measure._importances(data, candidates, seed))
        relevance = measure_relevance(data, measure, seed)
        return Relevance(settled(relevance.scores), relevance.p_values)


def limit_of(parameter: str, measure: Any) -> str | None:
    """Why a measure is no sum over partitions, if it is none."""
    if isinstance(measure, str) and measure not in ("spearman", "importance"):
        return None
    return f"{parameter}={measure!r} needs all rows in memory"
