"""How long the commands take: python -m benchmarks.command_line [ROW ...]

Each time is that of a whole process. `--help` must take at most 6 times as long as an empty Python,
or 0.3 s; house_prices at most 200 fits of the default model; a first run at most 10 s more.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA, best_time, print_table

FEATSIFT = Path(sys.executable).with_name("featsift")
FILES = {
    "house_prices": ("tabular/house_prices.csv", "SalePrice"),
    "adult": ("tabular/adult.csv.gz", "income"),
    "wine": ("tabular/winequality-red.csv", "quality"),
    "madelon": ("tabular/madelon.mat", None),
    "enron": ("multilabel/arff/enron.arff", None),
}


def run(*command, **variables):
    return subprocess.run(command, capture_output=True, check=True, env=os.environ | variables)


def select(name, **variables):
    """The seconds from file to report, and what `--json` printed."""
    path, target = FILES[name]
    with tempfile.TemporaryDirectory() as folder:
        command = [FEATSIFT, "select", DATA / path, *["--target", target] * bool(target)]
        seconds, child = best_time(
            lambda: run(*command, "--json", "--out", folder, **variables), repeats=1
        )
        assert Path(folder, "report.html").stat().st_size
    return seconds, json.loads(child.stdout)


def default_fit(name):
    """The seconds of one fit of the default model, on all cores and already encoded columns."""
    from featsift import read_table
    from featsift.arrays import ALL
    from featsift.data.dataset import Dataset
    from featsift.models.learner import Learner

    path, target = FILES[name]
    learner = Learner(None, Dataset.build(*read_table(DATA / path, target)), seed=0)
    return best_time(lambda: learner.fit(ALL, ALL), repeats=5)[0]


def file_row(name):
    seconds, result = select(name)
    scores = result["assessment"]
    return (
        Path(FILES[name][0]).name,
        f"{len(result['selected'])} of {result['n_features']}",
        f"{scores['scoring']} {scores['score']:.3f} ({scores['score_all']:.3f})",
        f"{seconds:.1f} s",
        f"{seconds / default_fit(name):.0f}" if name == "house_prices" else "",
    )


def help_row():
    python = best_time(lambda: run(sys.executable, "-c", "pass"), repeats=10)[0]
    ours = best_time(lambda: run(FEATSIFT, "--help"), repeats=10)[0]
    return f"{python:.3f} s", f"{ours:.3f} s", f"{ours / python:.1f}"


def first_run_row(name):
    """With no compiled kernel and no list of fonts, as after an install."""
    with tempfile.TemporaryDirectory() as cache:
        first, later = (select(name, NUMBA_CACHE_DIR=cache, MPLCONFIGDIR=cache)[0] for _ in "12")
    return name, f"{first:.1f} s", f"{later:.1f} s", f"{first - later:.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["help", *FILES, "first:house_prices", "first:enron"]
    parser.add_argument("rows", nargs="*", default=usual, help=" ".join(usual))
    rows = parser.parse_args().rows
    if "help" in rows:
        print_table(["python -c pass", "featsift --help", "Ratio"], [help_row()])
    if files := [name for name in rows if name in FILES]:
        header = ["File", "Kept", "Held-out score (all columns)", "Time", "Default fits"]
        print_table(header, map(file_row, files))
    if first := [name.removeprefix("first:") for name in rows if name.startswith("first:")]:
        print_table(["File", "First run", "Later runs", "Added"], map(first_run_row, first))


if __name__ == "__main__":
    main()
