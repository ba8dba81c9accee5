"""Parquet folders that exceed the memory, and `--scheduler`."""

import socket
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from featsift.data.files import limits, parquet

LINE = "select parts --target y --model linear --folds 2 --quiet"


@pytest.fixture
def parts(run, monkeypatch):
    """`late` matters only in rows that a sample of 200 misses; `leak` matters everywhere."""
    monkeypatch.setattr(parquet, "_SAMPLE_ROWS", (200, 200))
    monkeypatch.setattr(parquet, "_N_STRETCHES", 2)
    a, late, b, noise = np.random.default_rng(0).normal(size=(4, 2000))
    y = a + 0.6 * b + 3 * late * (abs(np.arange(2000) - 1000) < 850)
    frame = pl.DataFrame({"a": a, "late": late, "b": b, "noise": noise, "leak": y, "y": y})
    frame = frame.with_columns(
        y=frame["y"].scatter([500, 501, 502], None), w=1, shop=pl.row_index()
    )
    Path("parts").mkdir()
    for number, part in enumerate(frame.iter_slices(500)):
        part.write_parquet(f"parts/part.{number}.parquet")


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 100_000)


def test_a_large_folder_is_read_by_partition(run, parts, small_memory):
    result = run.json(f"{LINE} --method sequential -k 2 --weights w --groups shop --out out")
    assert (set(result["selected"]), "leak" in result["left_out"]) == ({"late", "a"}, True)
    counts = [result[key] for key in ("n_rows", "n_rows_left_out", "n_rows_sampled")]
    assert (counts, result["assessment"]["n_rows"]) == ([1997, 3, 200], 200)
    assert set(run.code_of_report()["selector"].get_feature_names_out()) == {"late", "a"}
    assert run("apply out parts -o kept.parquet")[0] == 0
    assert pl.read_parquet("kept.parquet").equals(pl.read_parquet("parts")["a", "late"])


@pytest.mark.filterwarnings("default:The folder is too large")
def test_a_method_that_needs_all_rows_says_that_it_samples(run, parts, small_memory):
    status, out, err = run(f"{LINE} --method importance -k 2 --no-assess")
    assert (status, "selects on a sample" in err) == (0, True)
    assert "These rows are a sample of 2,000." in out
    assert "  a\n  b\n" in out


@pytest.mark.parametrize(("method", "n_sampled"), [("mrmr", 200), ("importance", None)])
def test_a_cluster_does_the_work(run, parts, method, n_sampled):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        line = f"{LINE} --method {method} -k 2"
        result = run.json(f"{line} --scheduler {cluster.scheduler_address}")
        assert cluster.workers[0].state.executed_count > 0
    assert (result["selected"], result["n_rows_sampled"]) == (["late", "a"], n_sampled)
    if n_sampled is None:
        assert result == run.json(line)


def test_a_scheduler_that_does_not_answer(run, parts, monkeypatch):
    monkeypatch.setattr("featsift.cli.machine._CONNECT_SECONDS", 0.2)
    with socket.socket() as held:  # Ours, and not listening.
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        assert f"--scheduler {address}: " in run.error(f"{LINE} --scheduler {address}")
