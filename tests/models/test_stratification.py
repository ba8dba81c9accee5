import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import KFold

from featsift import IterativeStratifiedKFold


@pytest.fixture
def labels():
    rng = np.random.default_rng(0)
    return (rng.random((503, 30)) < np.geomspace(0.01, 0.3, 30)).astype(int)


def held_out(splitter, Y):
    return [test.tolist() for _, test in splitter.split(Y, Y)]


def test_folds_partition_the_rows_evenly(labels):
    folds = held_out(IterativeStratifiedKFold(5), labels)
    assert sorted(row for fold in folds for row in fold) == list(range(503))
    assert sorted(map(len, folds)) == [100, 100, 101, 101, 101]


def test_labels_are_spread_far_better_than_by_chance(labels):
    def counts(splitter):
        return np.array([labels[fold].sum(axis=0) for fold in held_out(splitter, labels)])

    ours, chance = (
        counts(IterativeStratifiedKFold(5)),
        counts(KFold(5, shuffle=True, random_state=0)),
    )
    assert ours.std(axis=0).mean() < 0.4 * chance.std(axis=0).mean()
    assert ours[:, labels.sum(axis=0) >= 7].min() >= 1


def test_seed_decides_the_folds(labels):
    first = held_out(IterativeStratifiedKFold(5, random_state=1), labels)
    assert first == held_out(IterativeStratifiedKFold(5, random_state=1), sparse.csr_array(labels))
    assert first != held_out(IterativeStratifiedKFold(5, random_state=2), labels)


def test_more_folds_than_rows():
    with pytest.raises(ValueError, match="n_splits"):
        held_out(IterativeStratifiedKFold(5), np.eye(3))
