"""Every selector behind scikit-learn's interface."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from tests.contract.members import every, kept, members, sized
from tests.support import NAMES, basic, basic_labels, signal

# Methods that sample or split rows cannot treat a weight of two as two rows.
DEPARTURES = dict.fromkeys(
    [
        "check_sample_weight_equivalence_on_dense_data",
        "check_sample_weight_equivalence_on_sparse_data",
    ],
    "rows are sampled or split",
)


@every
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(make):
    selector = make(1)
    samples_rows = selector.get_params().keys() & {"cv", "n_resamples"}
    if "task" in selector.get_params() and "regression" not in selector._tasks:
        selector.set_params(task="classification")
    results = check_estimator(
        selector, expected_failed_checks=DEPARTURES if samples_rows else None, on_fail=None
    )
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed
    assert sum(r["status"] == "passed" for r in results) > 35


@every
def test_fitted_attributes_agree(make):
    X, y = basic()
    selector = make().fit(pd.DataFrame(X, columns=NAMES), y)
    assert kept(selector) == {2, 4} == set(selector.get_support(indices=True))
    assert selector.ranking_[selector.selected_].tolist() == [1, 2]
    assert sorted(selector.ranking_) == list(range(1, 8))
    assert selector.scores_.shape == (7,)
    assert np.isfinite(selector.scores_).all()
    assert selector.task_ == "classification"
    assert selector.feature_names_in_.tolist() == NAMES
    assert selector.get_feature_names_out().tolist() == ["x2", "x4"]
    assert not hasattr(selector.fit(X, y), "feature_names_in_")


@every
@pytest.mark.parametrize(
    ("wrap", "library"), [(np.asarray, pl), (pl.DataFrame, pl), (pd.DataFrame, pd)]
)
def test_summary_has_a_row_per_column_in_the_callers_library(make, wrap, library):
    X, y = basic()
    X[:, 0] = 1
    summary = make().fit(wrap(X), y).summary()
    assert isinstance(summary, library.DataFrame)
    assert {"name", "kept", "rank", "score", "reason"} <= set(summary.columns)
    assert list(summary["kept"]) == [column in (2, 4) for column in range(7)]
    assert next(iter(summary["reason"])) == "constant"
    assert all(summary["reason"].to_list())


@sized
@pytest.mark.parametrize(("wanted", "count"), [(1, 1), (5, 5), (0.5, 3), (0.01, 1), (1.0, 7)])
def test_size(make, wanted, count):
    assert make(wanted).fit(*basic()).support_.sum() == count


@sized
def test_automatic_size_keeps_the_signal(make):
    assert {2, 4} <= kept(make("auto").fit(*basic()))


@sized
def test_more_than_there_are_warns_and_keeps_all(make):
    with pytest.warns(UserWarning, match="n_features_to_select=9"):
        assert make(9).fit(*basic()).support_.all()


@sized
@pytest.mark.parametrize("wanted", [0, -1, 1.5, True, "half", None])
def test_bad_size_is_named(make, wanted):
    with pytest.raises(ValueError, match="n_features_to_select"):
        make(wanted).fit(*basic())


@every
@pytest.mark.parametrize("keep", [["x0"], "x0", [0], [-7]])
def test_keep_counts_toward_the_size(make, keep):
    X, y = basic()
    assert kept(make(3, keep=keep).fit(pd.DataFrame(X, columns=NAMES), y)) == {0, 2, 4}


@sized
def test_keep_can_fill_the_size_but_not_exceed_it(make):
    assert kept(make(2, keep=[0, 1]).fit(*basic())) == {0, 1}
    with pytest.raises(ValueError, match="keep"):
        make(1, keep=[0, 1]).fit(*basic())


@every
def test_misspelt_keep_is_named(make):
    with pytest.raises(ValueError, match=r"keep names 'X3'.*Did you mean 'x3'"):
        make(keep=["X3"]).fit(*basic())


@every
@pytest.mark.parametrize("groups", [[[1, 2], [5, 6]], {"a": ["x1", "x2"]}, list("abbcdee")])
def test_groups_stay_together_and_count_once(make, groups):
    assert kept(make(2, feature_groups=groups).fit(*basic())) == {1, 2, 4}


@every
def test_keep_brings_its_group(make):
    assert kept(make(3, keep=[5], feature_groups=[[5, 6]]).fit(*basic())) == {2, 4, 5, 6}


@every
def test_every_task_is_done_or_refused(make):
    X, Y = basic_labels()
    for task, y in [("regression", signal(X)), ("multilabel", Y)]:
        selector = make()
        if getattr(selector, "estimator", None) is not None:
            selector.set_params(estimator=None)
        if task in selector._tasks:
            assert (kept(selector.fit(X, y)), selector.task_) == ({2, 4}, task)
        else:
            with pytest.raises(ValueError, match=f"cannot do {task}"):
                selector.fit(X, y)


@every
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array, np.asarray])
def test_transform_returns_the_same_kind_of_matrix(make, container):
    X, y = basic()
    result = make().fit(container(X), y).transform(container(X))
    assert type(result) is type(container(X))
    assert np.array_equal(sparse.csr_array(result).toarray(), X[:, [2, 4]])


@every
@pytest.mark.parametrize("library", [pd, pl])
def test_transform_picks_by_name_and_keeps_dtypes(make, library):
    X, y = basic()
    columns = dict(zip(NAMES, X.T, strict=True))
    columns |= {"x2": X[:, 2].astype(np.float32), "x4": (X[:, 4] * 1000).astype(np.int16)}
    selector = make().fit(library.DataFrame(columns), y)
    expected = library.DataFrame({name: columns[name] for name in ("x2", "x4")})
    shuffled = library.DataFrame({"extra": ["a"] * 200, **dict(reversed(columns.items()))})
    result = selector.transform(shuffled)
    assert result.equals(expected)
    assert list(result.dtypes) == list(expected.dtypes)
    with pytest.raises(ValueError, match="'x4'"):
        selector.transform(library.DataFrame({"x2": X[:, 2]}))


@every
def test_set_output(make):
    X, y = basic()
    result = make().set_output(transform="pandas").fit_transform(X, y)
    assert result.columns.tolist() == ["x2", "x4"]


@every
def test_pickle_holds_no_training_rows(make):
    X, y = basic()
    selector = make().fit(X, y)
    vars(selector).pop("estimator_", None)
    stored = pickle.dumps(selector)
    assert np.array_equal(pickle.loads(stored).transform(X), X[:, [2, 4]])
    assert X[17, 2].tobytes() not in stored
    assert np.float32(X[17, 2]).tobytes() not in stored


@sized
def test_grid_search(make):
    pipeline = make_pipeline(make(), LogisticRegression())
    size = f"{pipeline.steps[0][0]}__n_features_to_select"
    search = GridSearchCV(pipeline, {size: [1, 2]}, cv=2).fit(*basic())
    assert search.best_params_ == {size: 2}


@every
def test_groups_are_routed_by_default(make, monkeypatch):
    X, y = basic()
    seen = []
    selector_class, fit = type(make()), type(make())._fit

    def spy(self, X, y, sample_weight, groups, **more):
        seen.append(len(groups))
        return fit(self, X, y, sample_weight, groups, **more)

    monkeypatch.setattr(selector_class, "_fit", spy)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(make(), LogisticRegression())
        groups = np.arange(200) // 10
        scores = cross_val_score(pipeline, X, y, cv=GroupKFold(2), params={"groups": groups})
    assert seen == [100, 100]
    assert scores.mean() > 0.85


@members(weighted=True)
def test_weights_decide_which_rows_count(make):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(600, 5))
    in_first = rng.random(600) < 0.5
    y = np.where(in_first, X[:, 1] > 0, X[:, 3] > 0)
    assert make(1).fit(X, y, sample_weight=np.where(in_first, 1, 0.01)).selected_[0] == 1
    assert make(1).fit(X, y, sample_weight=np.where(in_first, 0.01, 1)).selected_[0] == 3


@every
def test_fit_changes_nothing_of_the_callers(make):
    X, y = basic()
    X.flags.writeable = y.flags.writeable = False
    selector = make()
    make().fit(X, y)  # Libraries that load on first use may add warning filters.
    parameters, filters = pickle.dumps(clone(selector)), list(warnings.filters)
    estimator = pickle.dumps(getattr(selector, "estimator", None))
    selector.fit(X, y)
    assert pickle.dumps(clone(selector)) == parameters
    assert pickle.dumps(getattr(selector, "estimator", None)) == estimator
    assert warnings.filters == filters


@every
def test_verbose_draws_on_stderr_only(make, capsys):
    make().fit(*basic())
    assert capsys.readouterr() == ("", "")
    make(verbose=True).fit(*basic())
    assert capsys.readouterr().out == ""
