"""`selection.json`. The fixture is what version 1 wrote, and must open unchanged for good."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from featsift import MRMR, SequentialSelector, load_selection, save_selection
from featsift.assessment.result import Assessment
from tests.support import NAMES, basic

FIXTURE = Path(__file__).parent / "fixtures" / "selection-v1.json"
X, Y = basic()


def test_version_1_opens():
    saved = load_selection(FIXTURE)
    assert (saved.selected, saved.target) == (["income", "größe"], ["churn"])
    assert (saved.method, saved.seed, saved.reading) == ("SequentialSelector", 3, {"decimal": "."})
    assert list(saved.left_out) == ["status"]
    assert Assessment.from_dict(saved.assessment).n_rows == 200
    frame = pl.DataFrame({"income": [1], "extra": [2], "größe": [3]})
    assert saved.transform(frame).to_dicts() == [{"größe": 3, "income": 1}]


@pytest.mark.parametrize(
    "wrap",
    [np.asarray, sparse.csr_array, pd.DataFrame, lambda X: pl.DataFrame(X, schema=NAMES[::-1])],
)
def test_it_transforms_as_the_selector_did(wrap, tmp_path):
    selector = MRMR(n_features_to_select=2).fit(wrap(X), Y)
    save_selection(selector, tmp_path / "selection.json")
    saved = pickle.loads(pickle.dumps(load_selection(tmp_path)))
    found = saved.transform(wrap(X))
    assert type(found) is type(selector.transform(wrap(X)))
    np.testing.assert_array_equal(
        found.toarray() if sparse.issparse(found) else found, X[:, [2, 4]]
    )
    assert saved.selected_.tolist() == selector.selected_.tolist()


def test_it_is_a_step_of_a_pipeline(tmp_path):
    frame = pd.DataFrame(X, columns=NAMES)
    model = make_pipeline(SimpleImputer(missing_values=np.nan), LogisticRegression())
    selector = SequentialSelector(model, n_features_to_select=1, cv=2)
    save_selection(selector.fit(frame, Y), tmp_path / "s.json", target="churn")
    document = json.loads((tmp_path / "s.json").read_text(), parse_constant=pytest.fail)
    assert document["parameters"]["estimator"]["class"] == "Pipeline"
    assert "missing_values" in json.dumps(document)
    steps = clone(make_pipeline(load_selection(tmp_path / "s.json"), LogisticRegression()))
    steps.set_output(transform="pandas").fit(frame, Y)
    assert list(steps[-1].feature_names_in_) == ["x2"]
    with pytest.raises(ValueError, match="'x2', which is no column"):
        steps.predict(frame.drop(columns="x2"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2, and this featsift reads up to 1"),
        ({"version": "1"}, "whole number"),
        ({"format": "other"}, "no selection of featsift's"),
        ({"selected": "income"}, "list of column names"),
        ({"selected": ["income", "income"]}, "twice"),
        ({"selected": ["salary"]}, "'salary', which is not among"),
        ({"reading": {"decimal": ";"}}, "decimal must be"),
    ],
)
def test_a_bad_file_is_refused(change, message, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(json.loads(FIXTURE.read_bytes()) | change))
    with pytest.raises(ValueError, match=rf"s\.json: .*{message}"):
        load_selection(tmp_path / "s.json")


def test_a_new_key_is_passed_over_and_a_cut_file_is_refused(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(json.loads(FIXTURE.read_bytes()) | {"new": 1}))
    assert load_selection(tmp_path / "s.json").selected == ["income", "größe"]
    (tmp_path / "s.json").write_bytes(FIXTURE.read_bytes()[:200])
    with pytest.raises(ValueError, match="damaged"):
        load_selection(tmp_path / "s.json")


def test_an_unfitted_selector_is_not_saved(tmp_path):
    with pytest.raises(NotFittedError):
        save_selection(MRMR(), tmp_path / "s.json")
    assert not list(tmp_path.iterdir())
