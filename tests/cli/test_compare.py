"""`compare` and `demo`."""

from pathlib import Path

import pytest

import featsift
from featsift.cli.demo import CAUSES
from featsift.models.named import named_model

LINE = "compare basic.csv --target churn --model linear --folds 3 --quiet -k 2"


def test_compare_gives_the_table_of_the_library(run, table):
    table.with_columns(leak="churn").write_csv("basic.csv")
    result = run.json(f"{LINE} --method mrmr,sequential --set strategy=backward")
    model = named_model("linear", "classification", {})
    selectors = {
        "mrmr": featsift.MRMR(n_features_to_select=2),
        "sequential": featsift.SequentialSelector(model, n_features_to_select=2),
    }
    expected = featsift.compare(selectors, table.drop("churn"), table["churn"], cv=3)
    assert list(result["left_out"]) == ["leak"]
    assert {row["selector"]: row["score"] for row in result["comparison"]} == pytest.approx(
        dict(expected["selector", "score"].rows())
    )


def test_compare_prints_a_row_per_method(run, table):
    lines = run(f"{LINE} --method mrmr --method univariate")[1].splitlines()
    assert lines[2].split()[:2] == ["method", "score"]
    assert {line.split()[0] for line in lines[3:6]} == {"mrmr", "univariate", "all"}
    assert "no parameter 'strategy'" in run.error(f"{LINE} --method mrmr --set strategy=backward")


def test_the_demo_finds_the_truth(run):
    status, out, _ = run("demo --out demo")
    assert (status, set(featsift.load_selection("demo").selected)) == (0, set(CAUSES))
    assert "Suspected leak: cancelled_on" in out
    assert "cancelled_on" in Path("demo/report.html").read_text("utf-8")
