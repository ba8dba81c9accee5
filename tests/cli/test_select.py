"""Methods, models, options and output of `select`."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import featsift
from featsift.cli.methods import METHODS
from featsift.models.learner import Learner
from featsift.models.named import MODELS
from featsift.selectors.base import BaseSelector
from featsift.selectors.pggfe.elimination import Elimination
from tests.support import basic, basic_labels, data_file, signal

BASIC = "select basic.csv --target churn --quiet"
QUICK = f"{BASIC} --no-assess"
SHORT = {
    "tuned": "--set n_trials=2 --set cv=2",
    "stability": "--set n_resamples=10",
    "boruta": "--set model__n_estimators=20",
    **dict.fromkeys(["sequential", "genetic", "annealing", "nsga2"], "--model linear"),
    **dict.fromkeys(["ant-colony", "particle-swarm"], "--model linear"),
}


@pytest.mark.parametrize("method", METHODS)
def test_every_method(run, table, method):
    size = "" if method == "boruta" else "-k 2"
    result = run.json(f"{QUICK} --method {method} {size} {SHORT.get(method, '')}")
    assert (result["task"], set(result["selected"])) == ("classification", {"x2", "x4"})


def test_every_selector_is_a_method(run):
    kinds = (getattr(featsift, name) for name in featsift.__all__)
    selectors = {k.__name__ for k in kinds if isinstance(k, type) and issubclass(k, BaseSelector)}
    assert {method["class"] for method in run.json("methods")["methods"]} == selectors
    assert "recursive-elimination" in run("methods")[1]
    assert "--set relevance='f'" in run("methods MRMR")[1]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_takes_a_raw_table(run, model):
    X, _ = basic()
    kind = np.where(X[:, 4] > 0, "new", "used")
    price = 10 * X[:, 2] + 15 * (kind == "new")
    columns = {"size": np.where(X[:, 0] > 1.5, np.nan, X[:, 2]), "noise": X[:, 1], "kind": kind}
    pl.DataFrame(columns | {"price": price}).write_csv("raw.csv")
    few = "--set model__n_estimators=10" * (model in ("forest", "xgboost"))
    line = f"select raw.csv --target price --method importance -k 2 --no-assess {few} --model"
    assert set(run.json(line, model)["selected"]) == {"size", "kind"}


@pytest.mark.parametrize("model", ["linear", "knn"])
def test_several_labels_with_a_tuned_model(run, table, model):
    labels = pl.DataFrame(basic_labels()[1], schema=["tag_a", "tag_b", "tag_c"])
    table.drop("churn").hstack(labels).write_csv("tags.csv")
    line = "select tags.csv --target tag_* --method tuned --set selector=importance -k 2"
    result = run.json(f"{line} --set n_trials=2 --set cv=2 --no-assess --model {model}")
    assert (result["task"], result["target"]) == ("multilabel", labels.columns)
    assert set(result["selected"]) == {"x2", "x4"}


def test_the_linear_model_is_scored_without_refits(run, table):
    run(f"{QUICK} --method sequential --model linear --out out")
    selector = run.code_of_report()["selector"]
    assert selector.n_refitted_ == 0 < selector.n_evaluations_


def test_text_output(run, table):
    table.with_columns(churn=table["churn"].scatter([3, 9], None)).write_csv("basic.csv")
    status, out, err = run("select basic.csv --target churn -k 0.3 --method mrmr --model linear")
    assert status == 0
    assert out.splitlines()[:6] == [
        "Task: classification of churn (2 classes), from basic.csv (198 rows, 7 columns).",
        "Left out for having no target: 2 rows.",
        "",
        "mrmr kept 2 of 7 columns, best first:",
        "  x2",
        "  x4",
    ]
    assert "all columns" in out
    assert "100%" in err


def test_the_command_and_the_code_repeat_the_run(run, table):
    odd = 'it\'s "x2"\\ $(date) </code>'
    rng = np.random.default_rng(1)
    more = {"leak": table["churn"], "day": rng.integers(0, 40, 200), "w": rng.integers(1, 4, 200)}
    table.rename({"x2": odd}).with_columns(**more).write_csv("basic.csv", separator=":")
    options = "--method sequential --model linear --set model__max_iter=500 --set strategy=backward"
    options += " --scoring roc_auc --time day --weights w --drop x[01] --folds 3 --seed 7"
    result = run.json(f"{BASIC} {options} --separator : --out out --keep", odd)
    assert set(result["selected"]) >= {odd, "x4"}

    names = run.code_of_report()
    selector = names["selector"]
    assert list(selector.feature_names_in_[selector.selected_]) == result["selected"]
    assert names["assessment"].to_dict() == result["assessment"]
    saved = featsift.load_selection("out")
    assert (saved.selected, saved.assessment) == (result["selected"], result["assessment"])
    assert (saved.seed, saved.parameters["strategy"]) == (7, "backward")
    assert run.json("", *shlex.split(saved.command)[1:]) == result


@pytest.mark.filterwarnings("default:Column")
def test_odd_names_stay_text(run, table):
    names = {"x0": "*", "x1": "^x.*$", "x2": "\x1b[2J[bold]<script>", "x4": "=1+1", "churn": "^a$"}
    pl.DataFrame({names.get(c.name, c.name): c for c in table}).write_parquet("odd.parquet")
    line = "select odd.parquet --target ^a$ --method mrmr --model linear -k 3 --keep * --out out"
    status, out, err = run(line)
    assert (status, out.splitlines()[3:6]) == (0, ["  *", "  \\x1b[2J[bold]<script>", "  =1+1"])
    assert "\x1b" not in out + err + run.error("select odd.parquet --target [2J[bold]<script")
    assert "[bold]<script>" not in Path("out/report.html").read_text("utf-8")
    assert run("apply out odd.parquet -o -")[1].split("\n")[0] == f"*,{names['x2']},=1+1"


def test_a_sparse_file_keeps_its_names(run):
    X, Y = basic_labels()
    header = [f"@attribute {name} {{0,1}}" for name in "abc"]
    header += [f"@attribute word{column} numeric" for column in range(7)]
    rows = [", ".join(f"{i} {v:g}" for i, v in enumerate(row) if v) for row in np.hstack([Y, X])]
    lines = ["@relation 'words: -C 3'", *header, "@data", *(f"{{{row}}}" for row in rows)]
    Path("words.arff").write_text("\n".join(lines))
    result = run.json("select words.arff --method mrmr -k 3 --keep word0 --drop word1 --out out")
    assert (result["task"], set(result["selected"])) == ("multilabel", {"word0", "word2", "word4"})
    kept = featsift.load_selection("out").transform(featsift.read_table("words.arff")[0])
    np.testing.assert_allclose(kept.toarray(), X[:, [0, 2, 4]], rtol=1e-5)


def test_a_files_other_labels_are_no_candidates(run):
    result = run.json("audit --target happy-pleased", data_file("multilabel/arff/emotions.arff"))
    assert list(result["left_out"].values()) == ["another label of the file"] * 5


def test_a_scorer_of_scikit_learn_serves_several_labels(run, table):
    labels = pl.DataFrame(basic_labels()[1], schema=["tag_a", "tag_b", "tag_c"])
    table.drop("churn").hstack(labels).write_csv("tags.csv")
    result = run.json("select tags.csv --target tag_* --method mrmr -k 2 --scoring roc_auc")
    assert (result["assessment"]["scoring"], result["assessment"]["score"] > 0.9) == (
        "roc_auc",
        True,
    )


def test_task_overrides_the_guess(run, table):
    table.with_columns(churn=signal(basic()[0]).round().astype(int)).write_csv("basic.csv")
    tasks = [run.json(f"{QUICK} --method mrmr {o}")["task"] for o in ("", "--task regression")]
    assert tasks == ["classification", "regression"]


def test_the_searches_share_the_time_budget(run, table, monkeypatch):
    budgets = []
    monkeypatch.setattr(featsift, "assess", lambda s, **_: budgets.append(s.time_budget))
    run.json(f"{BASIC} --method sequential --model linear --time-budget 600")
    assert budgets == [100]
    assert "The time budget ran out" in run(f"{QUICK} --method genetic --time-budget 1e-6")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--target"),
        ("--target chrun", "Did you mean 'churn'"),
        ("--target x0 --method pggfe", "cannot do regression"),
        ("--target churn --method best", "--method must be one of"),
        ("--target churn --method borute", "Did you mean 'boruta'"),
        ("--target churn --method boruta -k 2", "decides the number itself"),
        ("--target churn -k 0", "-k must be"),
        ("--target churn -k many", "'many'"),
        ("--target churn --seed x", "--seed"),
        ("--target churn --task ranking", "--task"),
        ("--target churn --model tree", "--model must be one of"),
        ("--target churn --model network", "regression only"),
        ("--target churn --method mrmr --scoring roc-auc", "Did you mean 'roc_auc'"),
        ("--target x0 --method mrmr --scoring roc_auc", "does not suit this target"),
        ("--target churn --time-budget nan", "--time-budget must be"),
        ("--target churn --method pggfe --set alpah=1", "Did you mean 'alpha'"),
        ("--target churn --method pggfe --set alpha", "NAME=VALUE"),
        ("--target churn --method pggfe --set alpha=high", "alpha must be a number"),
        ("--target churn --set model__num_leafs=4", "Did you mean 'num_leaves'"),
        ("--target churn --set estimator=forest", "use --model"),
        ("--target churn --method tuned --set selector=stability", "wraps a method itself"),
        ("--target churn --keep x9", "--keep names 'x9'"),
        ("--target churn --keep x1 --drop x1", "no candidate"),
        ("--target churn --drop churn", "--drop names the target"),
        ("--target churn --drop x*", "no column besides the target"),
        ("--target churn --groups churn", "is the target"),
        ("--target churn --weights x1", "--weights needs finite numbers from 0 up"),
        ("--target churn --out basic.csv", "Cannot write"),
        ("--target churn --checkpoint basic.csv", "never overwritten"),
        ("--target churn --checkpoint o/report.html --out o", "would both write"),
        ("--target churn --colour", "--colour"),
    ],
)
def test_a_bad_option_gets_one_line(run, table, arguments, cause):
    assert cause in run.error(f"select basic.csv --quiet {arguments}")
    assert os.listdir() == ["basic.csv"]


def test_a_missing_file_gets_one_line(run):
    assert "absent.csv: No such file" in run.error("select absent.csv")


def test_an_input_named_like_an_output_survives(run, table):
    Path("basic.csv").rename("report.html")
    assert "never overwritten" in run.error("select report.html --target churn --out .")


def press_ctrl_c(*arguments, **keywords):
    raise KeyboardInterrupt


def test_ctrl_c_in_the_search_gives_the_best_so_far(run, table, monkeypatch):
    monkeypatch.setattr(Elimination, "advance", press_ctrl_c)
    status, out, _ = run(f"{BASIC} --method pggfe -k 2 --json")
    result = json.loads(out)
    assert (status, result["interrupted"], set(result["selected"])) == (130, True, {"x2", "x4"})


@pytest.mark.parametrize(("stop", "status"), [(press_ctrl_c, 130), (lambda *_, **__: 1 / 0, 1)])
def test_a_stopped_assessment_does_not_lose_the_selection(run, table, monkeypatch, stop, status):
    monkeypatch.setattr(featsift, "assess", stop)
    found, out, err = run(f"{BASIC} --method mrmr -k 2 --out out")
    assert (found, "Not assessed" in out, "Traceback" in err) == (status, True, False)
    assert featsift.load_selection("out").selected == ["x2", "x4"]


def test_a_checkpoint_spares_the_fits(run, table, monkeypatch):
    fits, fit = [], Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    line = f"{BASIC} --method rfe --set cv=2 --set model__n_estimators=5 --folds 2 --checkpoint c"
    first, n_fits = run.json(line), len(fits)
    assert "other" in run.error(f"{line} --drop x0")
    assert run.json(line) == first
    assert len(fits) - n_fits < n_fits / 10


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "featsift", "select", "--help"]
    child = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--method" in child.stdout
    assert "numpy" not in child.stderr


def test_enron(run):
    path = data_file("multilabel/arff/enron.arff")
    result = run.json("select --method mrmr -k 0.1 --no-assess", path)
    names = set(np.load(data_file("multilabel/enron.npz"))["feature_names"])
    assert (result["task"], len(result["selected"])) == ("multilabel", 100)
    assert set(result["selected"]) <= names
