"""What is read, what stays lazy, and what is refused."""

import subprocess
import sys
import tracemalloc

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import featsift as fs
from featsift.data import survey
from featsift.data.folder import open_folder
from featsift.selectors.pggfe import sample
from featsift.subsets.fast.linear import _TRUNCATES
from tests.partitions.support import N_ROWS, assert_same_fit, cut, numbers, raw_frame, targets


def generated(n_blocks, shape, reads):
    """An array that exists only block by block; `reads` lists the blocks that were made."""

    def make(block_id):
        reads.append(block_id[0])
        return np.random.default_rng(block_id[0]).random(shape)

    chunks = (shape[0],) * n_blocks, (shape[1],)
    return da.map_blocks(make, chunks=chunks, meta=np.empty((0, 0)))


@pytest.mark.parametrize(
    ("selector", "n_passes"),
    [
        (fs.UnivariateSelector(), 3),
        (fs.MRMR(n_features_to_select=20), 4),
        (fs.SequentialSelector(Ridge(), strategy="backward", n_features_to_select=90), 3),
        (fs.PGGFE(n_features_to_select=95, n_steps=1, n_generations=1), 4),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_few_passes_and_a_fraction_of_the_table_in_memory(selector, n_passes, monkeypatch):
    monkeypatch.setattr(sample, "_MAX_ROWS", 500)
    reads = []
    X = generated(50, (2000, 100), reads)
    y = np.random.default_rng(0).random(len(X))
    y = y > 0.5 if isinstance(selector, fs.PGGFE) else y
    selector.fit(X[:4000], y[:4000])  # Loads the kernels.
    reads.clear()
    tracemalloc.start()
    selector.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3
    assert set(np.bincount(reads)[1:]) == {n_passes}


def test_transform_reads_nothing():
    reads = []
    X = generated(3, (50, 6), reads)
    selector = fs.MRMR(n_features_to_select=2).fit(X, X[:, 1] + X[:, 4])
    reads.clear()
    narrow = selector.transform(X)
    assert reads == []
    np.testing.assert_array_equal(narrow.compute(), X.compute()[:, [1, 4]])
    with pytest.raises(ValueError, match="X has 5 features"):
        selector.transform(X[:, :5])


def test_any_selector_transforms_a_dask_frame_by_name():
    X, y = raw_frame()
    selector = fs.UnivariateSelector(relevance="spearman", keep=["town"]).fit(X, y)
    narrow = selector.transform(cut(X[X.columns[::-1]]))
    assert isinstance(narrow, dd.DataFrame)
    pd.testing.assert_frame_equal(narrow.compute(), selector.transform(X), check_dtype=False)
    with pytest.raises(ValueError, match="lacks columns seen in fit: 'town'"):
        selector.transform(cut(X.drop(columns="town")))


@pytest.mark.parametrize(
    ("selector", "why"),
    [
        (fs.Boruta(), "needs all rows"),
        (fs.MLACO(), "needs all rows"),
        (fs.ImportanceSelector(), "needs all rows"),
        (fs.MRMRImportance(), "its model"),
        (fs.MRMR(redundancy="spearman"), "redundancy='spearman'"),
        (fs.UnivariateSelector(relevance=np.mean), "relevance=<function"),
        (fs.SequentialSelector(), "not LinearRegression or Ridge"),
        (fs.GeneticSelector(LogisticRegression()), "not LinearRegression or Ridge"),
        (fs.SequentialSelector(Ridge(), scoring="neg_mean_absolute_error"), "scoring="),
        (fs.SequentialSelector(Ridge(), train_weight=0.5), "train_weight"),
    ],
)
def test_a_method_that_cannot_says_so_before_reading(selector, why):
    reads = []
    with pytest.raises(TypeError, match=f"{type(selector).__name__} cannot take Dask.*{why}"):
        selector.fit(generated(2, (50, 4), reads), np.arange(100))
    assert reads == []


def test_functions_do_not_collect():
    X, y = numbers()
    with pytest.raises(TypeError, match="Dask collection"):
        fs.audit(cut(X), y)
    with pytest.raises(TypeError, match="Dask collection"):
        fs.assess(fs.MRMR(), cut(X), y)


def test_a_search_says_what_it_cannot_score():
    X, y = raw_frame()
    with pytest.raises(ValueError, match="'gappy' holds text, dates or gaps"):
        fs.SequentialSelector(Ridge()).fit(cut(X), y)


@pytest.mark.skipif(not _TRUNCATES, reason="this scikit-learn solves such tables exactly")
def test_least_squares_refuses_scales_that_the_model_would_truncate():
    X, y = numbers()
    X[:, 0] *= 1e9
    with pytest.raises(ValueError, match="too different in scale"):
        fs.SequentialSelector(LinearRegression()).fit(cut(X), y)


def test_bad_input_is_named():
    X, y = raw_frame()
    with pytest.raises(ValueError, match="X has 900 rows but y has 899"):
        fs.MRMR().fit(cut(X), y[1:])
    with pytest.raises(ValueError, match="X has 900 rows but y has 899"):
        fs.MRMR().fit(cut(X), da.from_array(targets(y)["multilabel"][1:]))
    with pytest.raises(ValueError, match="'c' holds infinity"):
        fs.MRMR().fit(cut(X.assign(c=X["c"].where(X.index != 800, np.inf))), y)
    mixed = np.where(X.index < 300, "2020-01-01", "soon")
    with pytest.raises(ValueError, match="'due' holds different kinds"):
        fs.MRMR().fit(cut(X.assign(due=mixed)), y)
    with pytest.raises(ValueError, match="X has 0 sample"):
        fs.MRMR().fit(cut(X.iloc[:0], (0,)), y[:0])
    with pytest.raises(ValueError, match="with rows and columns"):
        fs.MRMR().fit(cut(y), y)
    with pytest.raises(TypeError, match="sparse chunks"):
        fs.MRMR().fit(cut(numbers()[0]).map_blocks(sparse.csr_matrix), y)


def test_rows_that_change_their_order_between_passes_are_refused():
    (X, y), seeds = numbers(), iter(range(1000))
    shuffled = cut(X).map_blocks(
        lambda block: np.random.default_rng(next(seeds)).permutation(block),
        meta=X[:0],
        name="shuffled",
    )
    with pytest.raises(ValueError, match="another order of rows"):
        fs.MRMR().fit(shuffled, y)


def test_text_with_too_many_values_to_list(monkeypatch):
    monkeypatch.setattr(survey, "MAX_LEVELS", 400)
    X, y = raw_frame()
    assert_same_fit(fs.MRMR().fit(cut(X), y), fs.MRMR().fit(X, y))
    with pytest.raises(ValueError, match="'pair' has more than 400 different texts"):
        fs.MRMR().fit(cut(X.assign(pair=[f"p{row // 2}" for row in range(N_ROWS)])), y)


def test_a_checkpoint_knows_its_partitions(tmp_path):
    X, y = numbers()
    X = pd.DataFrame(X).add_prefix("x")
    selector = fs.SequentialSelector(Ridge(), checkpoint=tmp_path / "search")
    first = selector.fit(cut(X), y).selected_.tolist()
    assert selector.fit(cut(X.copy()), y).selected_.tolist() == first
    X.iloc[1, 3] += 1
    with pytest.raises(ValueError, match="the values of X"):
        selector.fit(cut(X), y)


def test_a_folder_of_parquet_files(tmp_path):
    X, y = raw_frame()
    Y = pd.DataFrame(targets(y)["multilabel"]).add_prefix("label ")
    table = pd.concat([X, Y], axis=1)
    with pytest.raises(ValueError, match=r"no \.parquet file"):
        open_folder(tmp_path, "y")
    for part in range(12):
        table.iloc[75 * part : 75 * (part + 1)].to_parquet(tmp_path / f"part.{part}.parquet")
    assert_same_fit(fs.MRMR().fit(*open_folder(tmp_path, list(Y))), fs.MRMR().fit(X, Y))
    expected = fs.MRMR().fit(table.drop(columns="town"), table["town"])
    assert_same_fit(fs.MRMR().fit(*open_folder(tmp_path, "town")), expected)
    with pytest.raises(ValueError, match="Did you mean 'town'"):
        open_folder(tmp_path, "Town")


def test_a_new_process_imports_dask_only_for_dask_input():
    code = (
        "import sys, numpy, featsift; X = numpy.random.rand(50, 4); "
        "featsift.MRMR().fit_transform(X, X[:, 0]); assert 'dask' not in sys.modules; "
        "import dask.array; X = dask.array.from_array(X); featsift.MRMR().fit(X, X[:, 0])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
