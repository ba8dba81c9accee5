"""The `checkpoint` parameter."""

from dataclasses import dataclass

from featsift.checkpoint import NO_JOURNAL, CheckpointPath, resuming
from featsift.checkpoint.facts import SELECTOR
from featsift.data.dataset import Dataset
from featsift.selectors.base import BaseSelector
from featsift.selectors.candidates import Candidates
from featsift.selectors.selection import Selection


@dataclass(kw_only=True, eq=False, repr=False)
class Resumable(BaseSelector):
    """`_select` finds the journal of the running `fit` in `_journal`.

    The searches that it fits, here or through `Workers`, resume with no more said.
    """

    checkpoint: CheckpointPath = None

    _journal = NO_JOURNAL

    def _run(self, data: Dataset, candidates: Candidates) -> Selection:
        parameters = {SELECTOR: type(self).__name__, **self.get_params(deep=False)}
        # A budget only decides how far the same search gets, so another call may take it further.
        parameters.pop("time_budget", None)
        with resuming(self.checkpoint, "fit", data, parameters) as journal:
            seed = journal.settle("seed", self._seed())
            self._journal = journal.given("seed", lambda: {"the seed": str(seed)})
            try:
                return self._select(data, candidates, seed)
            finally:
                del self._journal
