"""Folds in time order."""

import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

from featsift import TimeOrderedSplit

ROWS = np.arange(120)


def listed(splitter, groups=None):
    return [(a.tolist(), b.tolist()) for a, b in splitter.split(ROWS, groups=groups)]


@pytest.mark.parametrize("groups", [None, ROWS % 4], ids=["series", "panel"])
@pytest.mark.parametrize("gap", [0, 7])
def test_equals_scikit_learns_where_no_group_can_be_kept_apart(groups, gap):
    assert listed(TimeOrderedSplit(gap=gap), groups) == listed(TimeSeriesSplit(gap=gap))


def test_equal_times_stay_on_one_side():
    times = ROWS // 13
    folds = listed(TimeOrderedSplit(), times)
    assert len(folds) == 5
    for train, test in folds:
        assert times[train].max() < times[test].min()
        assert train == list(range(test[0]))


@pytest.mark.parametrize(
    ("splitter", "groups", "message"),
    [
        (TimeOrderedSplit(), ROWS * 0, "one time or group"),
        (TimeOrderedSplit(), ROWS[:5], "groups has 5"),
        (TimeOrderedSplit(gap=100), None, "gap=100"),
        (TimeOrderedSplit(0), None, "n_splits"),
    ],
)
def test_impossible_splits_are_refused(splitter, groups, message):
    with pytest.raises(ValueError, match=message):
        listed(splitter, groups)
