"""Credit for the near-copies of important columns.

A booster uses one of several columns that say almost the same, and the rest look useless.
"""

from dataclasses import dataclass, field

import numpy as np

from featsift.arrays import FloatArray, IntArray
from featsift.data.dataset import Dataset
from featsift.parallel import spans

_MIN_CORRELATION = 0.9
_BLOCK_CELLS = 2**22


@dataclass(eq=False)
class NearCopies:
    """Among `columns`; every index that comes in or goes out is a position in them."""

    data: Dataset
    columns: IntArray
    _found: dict[int, tuple[IntArray, FloatArray]] = field(default_factory=dict)

    def credited(self, players: IntArray, shares: FloatArray, bar: float) -> FloatArray:
        """`shares`, each raised to r^2 times that of a near-copy that is above the bar."""
        is_hit = shares > bar
        self._look_up(np.setdiff1d(players[is_hit], list(self._found)))
        credit = np.full(len(self.columns), -np.inf)
        for hit, share in zip(players[is_hit].tolist(), shares[is_hit], strict=True):
            twins, overlap = self._found[hit]
            credit[twins] = np.maximum(credit[twins], overlap * share)
        return np.maximum(shares, credit[players])

    def _look_up(self, places: IntArray) -> None:
        data, is_number = self.data, ~self.data.is_category[self.columns]
        for block in spans(len(places), _BLOCK_CELLS // max(data.n_rows, len(self.columns))):
            vectors = data.standardized(columns=self.columns[places[block]]) * data.share[:, None]
            correlations = np.abs(data.project(vectors, self.columns)).T.clip(max=1)
            for place, r in zip(places[block].tolist(), correlations, strict=True):
                twins = np.flatnonzero((r >= _MIN_CORRELATION) & is_number & is_number[place])
                twins = twins[twins != place]
                self._found[place] = twins, r[twins].round(6) ** 2
