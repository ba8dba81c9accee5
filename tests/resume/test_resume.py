"""A search that is stopped and called again."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsift
from featsift import GeneticSelector, RecursiveElimination, SequentialSelector, TunedSelector
from featsift.models import workers
from featsift.subsets.fast.linear import LinearScorer
from tests.resume.support import Counted, X, Y, outcome, searches, take_count

#: Each search is killed in a child of one interpreter, which saves importing for each.
KILLER = """
import os, sys
from tests.resume.support import Counted, X, Y, searches
folder, fuses = sys.argv[1], dict(zip(sys.argv[2::2], sys.argv[3::2]))
for name, number in fuses.items():
    search = searches(f"{folder}/{name}.tally", checkpoint=f"{folder}/{name}")[name]
    if not (child := os.fork()):
        Counted.fuse = int(number), "kill"
        search.fit(X, Y)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9, name
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "search.checkpoint"


@pytest.fixture
def tally(tmp_path):
    return str(tmp_path / "tally")


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_after_kill_9_the_same_call_ends_as_an_unbroken_one_and_repeats_one_fit(tmp_path, tally):
    unbroken = {
        name: (outcome(search.fit(X, Y)), take_count(tally))
        for name, search in searches(tally).items()
    }
    fuses = [text for name, (_, count) in unbroken.items() for text in (name, str(count * 2 // 3))]
    command = [sys.executable, "-c", KILLER, tmp_path, *fuses]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    for name, (expected, count) in unbroken.items():
        own = tmp_path / f"{name}.tally"
        search = searches(own, checkpoint=tmp_path / name)[name]
        assert outcome(search.fit(X, Y)) == expected, name
        # Tuning can score a trial twice on the same columns, which the file then spares it.
        assert count - 5 * hasattr(search, "trials_") < take_count(own) <= count + 1, name
        assert outcome(search.fit(X, Y)) == expected, name
        assert take_count(own) == hasattr(search, "estimator_"), name


def test_ctrl_c_and_a_time_budget_are_resumed_on_other_cores(path, tally, monkeypatch):
    search = searches(tally)["genetic"]
    expected, count = outcome(search.fit(X, Y)), take_count(tally)
    search.set_params(checkpoint=path, time_budget=1e-9).fit(X, Y)
    assert search.timed_out_
    monkeypatch.setattr(Counted, "fuse", (20, "interrupt"))
    with pytest.raises(KeyboardInterrupt):
        search.set_params(time_budget=None).fit(X, Y)
    assert outcome(search.set_params(n_jobs=2, verbose=True).fit(X, Y)) == expected
    assert take_count(tally) == count + 1


def test_a_file_cut_anywhere_loses_only_its_last_entry(path, tally):
    search = SequentialSelector(Counted(tally), n_features_to_select=1, cv=2, checkpoint=path)
    expected, count, whole = outcome(search.fit(X, Y)), take_count(tally), path.read_bytes()
    ends = np.cumsum([len(line) + 1 for line in whole.split(b"\n")])[-count:] - 1
    for length in [0, 5, 21, 22, 60, 700, *range(ends[-3] - 2, ends[-2] + 3, 5), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert outcome(search.fit(X, Y)) == expected
        assert take_count(tally) == (ends > length).sum()
        search.fit(X, Y)  # What was written after the cut is readable.
        assert take_count(tally) == 0


def test_a_damaged_score_is_computed_again(path, tally):
    search = searches(tally, checkpoint=path)["floating"]
    expected, lines = outcome(search.fit(X, Y)), path.read_bytes().split(b"\n")
    lines[-9] = lines[-9].replace(b"0.", b"9.")
    path.write_bytes(b"\n".join(lines))
    take_count(tally)
    assert (outcome(search.fit(X, Y)), take_count(tally)) == (expected, 1)


@pytest.mark.parametrize("table", [X, sparse.csr_array(X), pd.DataFrame(X)], ids=type)
def test_a_fast_scorer_and_an_unseeded_search_are_replayed(table, path, monkeypatch):
    search = GeneticSelector(Ridge(), random_state=None, checkpoint=path)
    expected = outcome(search.fit(table, Y))
    monkeypatch.setattr(LinearScorer, "fold_scores", lambda *_: pytest.fail("Scored again."))
    assert outcome(search.fit(table, Y)) == expected
    assert outcome(pickle.loads(pickle.dumps(search))) == expected


def test_a_dask_array_is_known_by_its_values(path):
    array = pytest.importorskip("dask.array")
    search = SequentialSelector(Ridge(), checkpoint=path)
    expected, content = outcome(search.fit(array.from_array(X, (50, 6)), Y)), path.read_bytes()
    assert outcome(search.fit(array.from_array(X / 2, (50, 6)) * 2, Y)) == expected
    assert path.read_bytes() == content
    with pytest.raises(ValueError, match="in the values of X"):
        search.fit(array.from_array(one_cell_changed(), (50, 6)), Y)


def weighted_error(power):
    return make_scorer(lambda y, guess, sample_weight=None: -np.mean(abs(y - guess) ** power))


def one_cell_changed():
    changed = X.copy()
    changed[-1, -1] += 1e-9
    return changed


@pytest.mark.parametrize(
    ("settings", "arguments", "named"),
    [
        ({}, {"X": one_cell_changed()}, "in the values of X. "),
        ({}, {"X": X[1:], "y": Y[1:]}, r"the number of rows \(then 120, now 119\)"),
        ({}, {"X": pd.DataFrame(X)}, "the column names"),
        ({}, {"y": -Y}, "in y. "),
        ({}, {"sample_weight": np.arange(120)}, "in sample_weight. "),
        ({}, {"groups": np.arange(120) // 3}, "in groups. "),
        ({}, {"eval_set": (X[:40], Y[:40])}, "in eval_set. "),
        ({"random_state": 1}, {}, r"in random_state \(then 0, now 1\). "),
        ({"estimator__ridge__alpha": 2.0}, {}, r"in estimator__ridge__alpha \(then 1.0, now 2.0\)"),
        ({"estimator": Ridge()}, {}, r"in estimator \(then Pipeline .*, now Ridge [^,]*\). "),
        ({"scoring": weighted_error(2)}, {}, "in scoring. "),
        ({"keep": [0]}, {}, r"in keep \(then None, now \[0\]\)"),
    ],
)
def test_another_run_is_refused_by_name(settings, arguments, named, path):
    def make():
        model = make_pipeline(StandardScaler(), Ridge())
        return RecursiveElimination(model, cv=2, scoring=weighted_error(1), checkpoint=path)

    make().fit(X, Y)
    content = path.read_bytes()
    with pytest.raises(ValueError, match=named):
        make().set_params(**settings).fit(**{"X": X, "y": Y} | arguments)
    make().fit(np.asfortranarray(X), Y.tolist())
    assert path.read_bytes() == content


def test_another_selector_and_unseeded_folds_are_refused(path):
    search = SequentialSelector(Ridge(), cv=KFold(shuffle=True), checkpoint=path).fit(X, Y)
    with pytest.raises(ValueError, match="needs a seed"):
        search.fit(X, Y)
    with pytest.raises(ValueError, match=r"in the selector \(then 'Seq\w+', now 'Gen\w+'\)\. "):
        GeneticSelector(Ridge(), checkpoint=path).fit(X, Y)


def test_a_call_that_fails_before_any_score_does_not_claim_the_file(path):
    with pytest.raises(ValueError, match="no known metric"):
        SequentialSelector(Ridge(), scoring="r3", checkpoint=path).fit(X, Y)
    assert SequentialSelector(Ridge(), scoring="r2", checkpoint=path).fit(X, Y).support_[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "never overwritten"),
        (b"\n", "never overwritten"),
        (b"featsift checkpoints are kept here", "never overwritten"),
        (pickle.dumps({}), "never overwritten"),
        (b"featsift checkpoint 12\n", "format version 12"),
    ],
)
def test_any_other_file_is_left_as_it_is(content, message, path):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        SequentialSelector(Ridge(), checkpoint=path).fit(X, Y)
    assert path.read_bytes() == content


@pytest.mark.parametrize("bad", [True, "", "no/such/folder/file"])
def test_a_bad_path_is_named(bad, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="checkpoint"):
        SequentialSelector(Ridge(), checkpoint=bad).fit(X, Y)


def test_the_clones_of_a_grid_search_share_a_folder(tmp_path, tally):
    def scores(checkpoint):
        pipeline = make_pipeline(searches(tally, checkpoint=checkpoint)["floating"], Ridge())
        grid = {"sequentialselector__n_features_to_select": [1, 2]}
        search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, Y)
        return search.cv_results_["mean_test_score"].tolist(), take_count(tally)

    expected, count = scores(None)
    assert [scores(f"{tmp_path}/runs/") for _ in "12"] == [(expected, count), (expected, 0)]
    with pytest.raises(ValueError, match="need a folder"):
        scores(tmp_path / "file")


def test_an_inner_selectors_own_path_serves_all_its_clones_and_then_itself(path, tally):
    inner = searches(tally, checkpoint=path)["floating"]
    tuned = TunedSelector(inner, {"alpha": [1]}, n_jobs=1)
    expected, count = outcome(tuned.fit(X, Y)), take_count(tally)
    assert outcome(tuned.fit(X, Y)) == expected
    assert take_count(tally) == 3 < count  # The trial's two folds, and the final model.
    assert outcome(inner.fit(X, Y)) == outcome(searches(tally)["floating"].fit(X, Y))


def test_assess_resumes_inside_a_fold_also_in_worker_processes(path, tally, monkeypatch):
    def assess(**settings):
        selector = searches(tally)["floating"]
        return featsift.assess(selector, X, Y, cv=3, estimator=Ridge(), **settings).fold_scores

    expected, count = assess(n_jobs=1), take_count(tally)
    monkeypatch.setattr(Counted, "fuse", (count - 5, "interrupt"))
    with pytest.raises(KeyboardInterrupt):
        assess(n_jobs=1, checkpoint=path)
    monkeypatch.setattr(workers.Workers, "_should_spread", lambda *_: True)
    assert assess(n_jobs=2, checkpoint=path) == expected
    assert take_count(tally) == count + 1
