"""Fits among threads, after a fork, in worker processes and from a read-only install."""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import featsift
from tests.contract.members import MEMBERS
from tests.support import basic

FORKING = """
import os, pickle, signal, sys
from featsift.models import learner
learner._CELLS_PER_THREAD = 1  # As on a large table, LightGBM starts threads of its own.
selectors, X, y = pickle.load(sys.stdin.buffer)
def rankings():
    return [selector.set_params(n_jobs=2).fit(X, y).ranking_.tolist() for selector in selectors]
expected = rankings()
if os.fork() == 0:
    signal.alarm(300)  # A child that hangs must fail, and not stall the suite.
    os._exit(rankings() != expected)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def ranking(selector):
    return clone(selector).set_params(n_jobs=2).fit(*basic()).ranking_.tolist()


def test_threads_fit_at_once():
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(ranking, [twin for twin in MEMBERS for _ in range(2)]))
    assert together[::2] == together[1::2] == list(map(ranking, MEMBERS))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_child_forked_after_fits_fits_alike():
    given = pickle.dumps((MEMBERS, *basic()))
    assert subprocess.run([sys.executable, "-c", FORKING], input=given).returncode == 0


def test_grid_search_on_two_processes():
    pipeline = Pipeline([("select", "passthrough"), ("model", LogisticRegression())])
    search = GridSearchCV(pipeline, {"select": MEMBERS}, cv=2, n_jobs=2, error_score="raise")
    assert search.fit(*basic()).cv_results_["mean_test_score"].min() > 0.8


def test_read_only_install(tmp_path):
    home = tmp_path / "featsift"
    shutil.copytree(Path(featsift.__file__).parent, home, ignore=lambda *_: ["__pycache__"])
    # Permissions do not stop root; a file in the place of each cache folder stops anyone.
    for folder in [home, *filter(Path.is_dir, home.rglob("*"))]:
        (folder / "__pycache__").touch()
    nowhere = str(home / "__pycache__" / "home")
    script = (
        "import featsift; print(featsift.__file__);"
        "print(featsift.metrics.coverage([[0, 1, 0]], [[0.9, 0.5, 0.1]]))"
    )
    places = {"PYTHONPATH": str(tmp_path), "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    environment = os.environ | places | {"NUMBA_CACHE_DIR": ""}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.splitlines() == [str(home / "__init__.py"), "2.0"]
