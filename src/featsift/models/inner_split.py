"""Setting some training rows apart, in the way of the caller's own folds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from featsift.arrays import IntArray
from featsift.data.dataset import Dataset
from featsift.models.learner import Learner
from featsift.models.splits import Fold, is_in_time_order, make_folds

_N_PARTS = 5
#: A fold is followed if it sets apart a share in this range and leaves few rows unused.
_MIN_SHARE, _MAX_SHARE, _MIN_USED = 0.09, 0.35, 0.8


def inner_splits(rows: IntArray, folds: list[Fold], data: Dataset, seed: int) -> list[Fold]:
    """Ways to cut `rows` into a part to fit on and a smaller one to set apart, the best first.

    Those of `folds` that cut them suitably are taken, which keeps whatever the caller's splitter
    keeps apart. Otherwise the last rows are set apart if `folds` are in time order, and else
    whole groups or a stratified sample.
    """
    cuts = [cut for cut in _cuts(rows, folds) if _is_suitable(cut, len(rows), data)]
    if not cuts and is_in_time_order(folds):
        cuts = [_last_rows(np.sort(rows), data)]
    elif not cuts:
        # Not the seed of `folds`, whose shuffle would put these rows into few of the new ones.
        fresh = int(np.random.default_rng(seed).integers(2**31))
        cuts = _cuts(rows, make_folds(_N_PARTS, data, fresh))
    cuts = [cut for cut in cuts if _can_be_fitted(cut, data)]
    if not cuts:
        raise ValueError(
            f"{len(rows)} training rows are too few to set some apart for early stopping or for "
            "held-out importance."
        )
    return sorted(cuts, key=lambda cut: -len(cut[0]) - len(cut[1]))


def fit_stopping(
    learner: Learner, rows: IntArray, columns: IntArray, folds: Callable[[], list[Fold]]
) -> Any:
    """A model fitted on `rows`, of which some are set apart if it stops early."""
    watched = None
    if learner.stops_early(len(rows)):
        rows, watched = inner_splits(rows, folds(), learner.data, learner.seed)[0]
    return learner.fit(rows, columns, watched)


def _cuts(rows: IntArray, folds: list[Fold]) -> list[Fold]:
    return [(rows[np.isin(rows, train)], rows[np.isin(rows, test)]) for train, test in folds]


def _is_suitable(cut: Fold, n_rows: int, data: Dataset) -> bool:
    n_used = len(cut[0]) + len(cut[1])
    is_balanced = _MIN_SHARE * n_used <= len(cut[1]) <= _MAX_SHARE * n_used
    return n_used >= _MIN_USED * n_rows and is_balanced and _can_be_fitted(cut, data)


def _can_be_fitted(cut: Fold, data: Dataset) -> bool:
    if not len(cut[0]) or not len(cut[1]):
        return False
    return data.task != "classification" or bool(np.ptp(data.target.values[cut[0]]))


def _last_rows(rows: IntArray, data: Dataset) -> Fold:
    early, late = np.split(rows, [len(rows) - max(1, len(rows) // _N_PARTS)])
    if data.groups is not None:
        # Groups that run through all of time, as in a panel, cannot be kept apart as well.
        is_apart = ~np.isin(data.groups[early], data.groups[late])
        early = early[is_apart] if is_apart.mean() > 0.5 else early
    return early, late
