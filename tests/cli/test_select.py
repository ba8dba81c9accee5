import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from featsift.cli.main import main
from featsift.cli.methods import METHODS
from featsift.selectors.pggfe.elimination import Elimination
from tests.support import NAMES, basic, basic_labels, data_file


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(["select", *map(str, arguments)])
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    X, y = basic()
    pl.DataFrame(X, schema=NAMES).with_columns(churn=y).write_csv(tmp_path / "basic.csv")
    return tmp_path / "basic.csv"


@pytest.mark.parametrize("method", METHODS)
def test_every_method(run, table, method):
    size = [] if method == "boruta" else ["-k", 2]
    status, out, _ = run(table, "--target", "churn", "--method", method, *size, "--json")
    result = json.loads(out)
    assert (status, result["task"], set(result["selected"])) == (0, "classification", {"x2", "x4"})


def test_plain_output_and_progress(run, table):
    status, out, err = run(table, "--target", "churn", "--method", "pggfe", "-k", 0.3)
    assert status == 0
    assert out.splitlines() == [
        "pggfe kept 2 of 7 columns (classification, 200 rows), best first:",
        "  x2",
        "  x4",
    ]
    assert "PG-GFE" in err


def test_sparse_file_keeps_its_names(run, tmp_path):
    X, Y = basic_labels()
    header = [f"@attribute {name} {{0,1}}" for name in "abc"]
    header += [f"@attribute word{column} numeric" for column in range(7)]
    rows = [", ".join(f"{i} {v:g}" for i, v in enumerate(row) if v) for row in np.hstack([Y, X])]
    lines = ["@relation 'words: -C 3'", *header, "@data", *(f"{{{row}}}" for row in rows)]
    (tmp_path / "words.arff").write_text("\n".join(lines))
    options = ["--method", "pggfe", "-k", 3, "--set", "keep=word0", "--json"]
    result = json.loads(run(tmp_path / "words.arff", *options)[1])
    assert (result["task"], set(result["selected"])) == ("multilabel", {"word0", "word2", "word4"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--method pggfe", "--target"),
        ("--method pggfe --target chrun", "Did you mean 'churn'"),
        ("--method pggfe --target x0", "cannot do regression"),
        ("--method best --target churn", "--method must be one of"),
        ("--method pggfe --target churn -k 0", "-k must be"),
        ("--method pggfe --target churn -k many", "'many'"),
        ("--method pggfe --target churn --seed x", "--seed"),
        ("--method pggfe --target churn --set alpah=1", "Did you mean 'alpha'"),
        ("--method pggfe --target churn --set alpha", "NAME=VALUE"),
        ("--method pggfe --target churn --set alpha=high", "alpha must be a number"),
        ("--method pggfe --target churn --colour", "--colour"),
        ("--target churn", "--method"),
    ],
)
def test_bad_option_gets_one_line(run, table, arguments, cause):
    status, out, err = run(table, *arguments.split())
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_missing_file_gets_one_line(run, tmp_path):
    status, out, err = run(tmp_path / "absent.csv", "--method", "pggfe")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert "absent.csv" in err


def test_interrupt_prints_the_best_so_far(run, table, monkeypatch):
    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Elimination, "advance", press_ctrl_c)
    status, out, _ = run(table, "--target", "churn", "--method", "pggfe", "-k", 2, "--json")
    result = json.loads(out)
    assert (status, result["interrupted"], set(result["selected"])) == (130, True, {"x2", "x4"})


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "featsift", "select", "--help"]
    child = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--method" in child.stdout
    assert "numpy" not in child.stderr


def test_enron(run):
    path = data_file("multilabel/arff/enron.arff")
    result = json.loads(run(path, "--method", "pggfe", "-k", 0.8, "--json")[1])
    names = set(np.load(data_file("multilabel/enron.npz"))["feature_names"])
    assert (result["task"], len(result["selected"])) == ("multilabel", 800)
    assert set(result["selected"]) <= names
