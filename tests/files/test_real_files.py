"""The public data sets, against their twins and against other readers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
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


@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("adult.csv.gz", "income", (48842, 14)),
        ("bodyfat.csv", "BodyFat", (252, 14)),
        ("house_prices.csv", "SalePrice", (1460, 80)),
        ("ionosphere.csv", "class", (351, 34)),
        ("letter.csv", "class", (20000, 16)),
        ("pol.csv.gz", "foo", (15000, 48)),
        ("sonar.csv", "Class", (208, 60)),
        ("spambase.csv", "class", (4601, 57)),
        ("winequality-red.csv", "quality", (1599, 11)),
        ("winequality-white.csv", "quality", (4898, 11)),
    ],
)
def test_csv_files_agree_with_pandas(name, target, shape):
    path = data_file(f"tabular/{name}")
    X, y = read_table(path, target)
    expected = pd.read_csv(
        path,
        sep=";" if "wine" in name else ",",
        na_values=["NA", "?"],
        keep_default_na=False,
    )
    assert X.shape == shape
    expected = pl.from_pandas(expected)
    assert_frame_equal(X.with_columns(y), expected, check_dtypes=False, rel_tol=1e-15, abs_tol=0)


def test_svmlight_file_without_a_suffix():
    table = read_file(data_file("tabular/heart_scale"))
    assert table.X.shape == (270, 13)
    assert table.names == [f"x{index}" for index in range(1, 14)]
    assert table.X[[0]].toarray()[0, [0, 9, 10, 12]].tolist() == [0.708333, -0.225806, 0, -1]
    assert table.y[:3].to_list() == [1, -1, 1]
