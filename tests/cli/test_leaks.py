"""Under default settings, nothing that gives the target away reaches a selection or its score."""

import inspect
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import KFold

from featsift.models.time_split import TimeOrderedSplit
from tests.support import basic, data_file, signal

SELECT = "select t.csv --target churn --method mrmr -k 2 --no-assess --quiet"
X, Y = basic()
NOISE = np.random.default_rng(1).normal(size=200)
LEAKS = {
    "a copy": Y,
    "a status": np.where(Y, "gone", "here"),
    "a score": signal(X),
    "an amount": Y * (10 + NOISE),
    "a gap": np.where(Y, NOISE, np.nan),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_left_out_and_named_first(run, table, leak):
    table.with_columns(leak=LEAKS[leak]).write_csv("t.csv")
    lines = run(SELECT)[1].splitlines()
    assert lines[0].startswith("Suspected leak: leak: ")
    assert lines[1].startswith("  Left out.")
    assert set(run.json(SELECT)["selected"]) == {"x2", "x4"}


@pytest.mark.parametrize("option", ["--leaks keep", "--keep leak"])
def test_a_leak_can_be_kept(run, table, option):
    table.with_columns(leak=signal(X)).write_csv("t.csv")
    result = run.json(f"{SELECT} {option}")
    assert ("leak" in result["selected"], result["leaks"][0]["left_out"]) == (True, False)
    assert "SELECTED" in run(f"{SELECT} {option}")[1]


def test_a_sole_cause_stays(run, table):
    table.with_columns(churn=10 * X[:, 2] + X[:, 4]).write_csv("t.csv")
    result = run.json(SELECT)
    assert (result["selected"][0], result["leaks"][0]["name"]) == ("x2", "x2")
    assert "x2" not in run.json(f"{SELECT} --leaks drop")["selected"]


def test_a_copy_of_the_classes_goes_even_among_noise(run, table):
    table.drop("x2", "x4").with_columns(leak=Y).write_csv("t.csv")
    assert list(run.json(SELECT)["left_out"]) == ["leak"]


def test_a_leak_of_a_curve_goes(run, table):
    churn = np.cos(2 * X[:, 2])  # No straight line sees it.
    table.with_columns(churn=churn, leak=np.exp(churn)).write_csv("t.csv")
    assert "leak" in run.json(SELECT)["left_out"]


def test_an_identifier_that_follows_the_target_goes(run, table):
    table.sort("churn").with_row_index("id").drop("x2", "x4").write_csv("t.csv")
    assert list(run.json(SELECT)["left_out"]) == ["id"]


@pytest.fixture
def visits(run):
    """Ten visits of 60 patients. Age tells something, and height only who the patient is."""
    rng = np.random.default_rng(0)
    patient, (age, height, luck) = np.repeat(np.arange(60), 10), rng.normal(size=(3, 60))
    churn = (age + 0.7 * luck > 0)[patient].astype(int)
    columns = {"patient": patient, "age": age[patient], "height": height[patient]}
    frame = pl.DataFrame(columns | {"pulse": rng.normal(size=600), "bill": churn, "churn": churn})
    frame.write_csv("t.csv")
    return frame


def test_what_is_fixed_per_group_is_no_leak_under_groups(run, visits):
    result = run.json(f"{SELECT} --groups patient -k 1")
    assert (result["selected"], list(result["left_out"])) == (["age"], ["patient", "bill"])
    assert {"age", "height"} <= run.json(f"{SELECT} -k 1")["left_out"].keys()


def test_groups_reach_the_assessment(run, visits):
    line = "select t.csv --target churn --drop age --drop bill --method mrmr --scoring accuracy"
    line += " --model knn --leaks keep --keep height -k 1 --quiet"
    grouped, shuffled = (run.json(f"{line} {o} patient") for o in ("--groups", "--drop"))
    assert grouped["assessment"]["score"] < 0.7 < 0.95 < shuffled["assessment"]["score"]


def shuffled_halves(n_splits, data, seed):
    """Only the halves of stability selection, which score nothing, may be drawn at random."""
    assert any(frame.function == "_halves" for frame in inspect.stack(0))
    return KFold(n_splits, shuffle=True, random_state=seed).split(data.target.values)


@pytest.mark.parametrize(
    "options",
    [
        "--method sequential",
        "--method sequential --groups shop",
        "--method tuned --set n_trials=2",
        "--method stability --set selector=sequential --set n_resamples=2",
    ],
)
def test_no_model_sees_the_time_that_scores_it(run, table, monkeypatch, options):
    day = np.random.default_rng(0).permutation(200) // 7
    dates = np.datetime64("2024-01-01") + day
    table.with_columns(day=dates, count=day, shop=np.arange(200) % 4).write_csv("t.csv")
    gaps = []

    def watch(splitter, X, y=None, groups=None):
        folds = list(split(splitter, X, y, groups))
        if isinstance(X, pl.DataFrame):
            gaps.extend(X["count"][test].min() - X["count"][train].max() for train, test in folds)
        return iter(folds)

    split = TimeOrderedSplit.split
    monkeypatch.setattr(TimeOrderedSplit, "split", watch)
    monkeypatch.setattr("featsift.models.splits._default_splits", shuffled_halves)
    line = f"select t.csv --target churn --time day {options} --folds 2 --set cv=2"
    result = run.json(f"{line} --model linear --jobs 1")
    assert "day" in result["left_out"]
    assert len(gaps) > 5
    assert min(gaps) > 0


def test_weights_decide_and_are_no_candidate(run):
    first = np.arange(200) < 100
    columns = {"a": X[:, 0], "b": X[:, 1], "churn": np.where(first, X[:, 0], X[:, 1])}
    pl.DataFrame(columns | {"w": first + 0.01, "v": ~first + 0.01}).write_csv("t.csv")
    for weights, other, best in (("w", "v", "a"), ("v", "w", "b")):
        result = run.json(f"{SELECT} -k 1 --weights {weights} --drop {other}")
        assert (result["selected"], set(result["left_out"])) == ([best], {"w", "v"})


def test_audit(run, table):
    table.with_columns(one=1, again=-X[:, 0], leak=Y).write_csv("t.csv")
    lines = run("audit t.csv --target churn")[1].splitlines()
    assert [line.split()[:2] for line in lines[1:4]] == [
        ["leak", "leak"],
        ["constant", "one"],
        ["copy", "again"],
    ]
    findings = run.json("audit t.csv --target churn --drop leak")["findings"]
    assert [row["name"] for row in findings] == ["one", "again"]
    assert "No column has a finding" in run("audit basic.csv --target churn")[1]


def test_bodyfat(run):
    line = "select --target BodyFat --method mrmr -k 3 --no-assess --out out"
    out = run(line, data_file("tabular/bodyfat.csv"))[1]
    assert out.startswith("Suspected leak: Density")
    assert "\n  Abdomen\n" in out
    assert "Suspected leak: Density" in Path("out/report.html").read_text("utf-8")
