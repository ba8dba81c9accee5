"""The public data sets, against their twins and against other readers."""

import numpy as np
import pytest
from scipy import io, sparse

from featsift.data.files import read_file, read_table
from tests.support import data_file


@pytest.mark.parametrize(
    ("arff", "twin", "is_sparse"),
    [
        ("emotions.arff", "emotions", False),
        ("yeast.arff.gz", "yeast", False),
        ("enron.arff", "enron", True),
        ("Corel5k-sparse.arff", "corel5k", True),
    ],
)
def test_mulan_files_equal_their_npz_twins(arff, twin, is_sparse):
    table = read_file(data_file(f"multilabel/arff/{arff}"))
    assert sparse.issparse(table.X) == is_sparse
    X = table.X.toarray() if is_sparse else table.X.to_numpy()
    with np.load(data_file(f"multilabel/{twin}.npz")) as expected:
        np.testing.assert_array_equal(X.astype(np.float32), expected["X"])
        np.testing.assert_array_equal(table.y.to_numpy(), expected["Y"])
        assert table.names == expected["feature_names"].tolist()
        assert table.y.columns == expected["label_names"].tolist()


def test_meka_file_has_its_labels_first():
    X, y = read_table(data_file("multilabel/arff/Music.arff"))
    assert (X.shape, y.shape) == ((592, 71), (592, 6))
    assert y.row(0) == (0, 1, 1, 0, 0, 0)
    assert X[0, 0] == 0.132498


@pytest.mark.parametrize(
    "name",
    ["bibtex", "corel5k", "delicious", "emotions", "enron", "mediamill_part", "scene", "yeast"],
)
def test_npz_files(name):
    path = data_file(f"multilabel/{name}.npz")
    X, y = read_table(path)
    with np.load(path) as expected:
        np.testing.assert_array_equal(X.to_numpy(), expected["X"], strict=True)
        np.testing.assert_array_equal(y.to_numpy(), expected["Y"], strict=True)
        assert X.columns == expected["feature_names"].tolist()


@pytest.mark.parametrize("name", ["colon", "madelon", "Prostate-GE"])
def test_mat_files(name):
    path = data_file(f"tabular/{name}.mat")
    X, y = read_table(path)
    expected = io.loadmat(path)
    np.testing.assert_array_equal(X.to_numpy(), expected["X"])
    np.testing.assert_array_equal(y.to_numpy(), expected["Y"].ravel())
