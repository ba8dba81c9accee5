"""How fast files are read: python -m benchmarks.reading [--megabytes N] [ROW ...]

A 500 MB CSV file must take at most 1.5 times as long as `polars.read_csv` takes on it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, Peer, best_time, print_table
from featsift import read_table

TARGET_RATIO = 1.5
ARFF_PEER = Peer("arff_readers", ("liac-arff", "scipy"))
ARFF_FILES = ["emotions.arff", "enron.arff", "Corel5k-sparse.arff"]
N_ROWS = 50_000


def floats(rng):
    return pl.DataFrame(rng.normal(size=(N_ROWS, 50)).round(6))


def integers(rng):
    return pl.DataFrame(rng.integers(0, 5000, size=(N_ROWS, 50)))


def words(rng, n_columns=20):
    levels = pl.Series(["Private", "Self-employed", "Local government", "Retired", "Student"])
    return pl.DataFrame({f"word_{i}": levels[rng.integers(0, 5, N_ROWS)] for i in range(n_columns)})


def mixed(rng):
    """A business table: an identifier, a date, amounts with gaps, counts and categories."""
    return pl.DataFrame(
        {
            "customer": [f"C{number}" for number in rng.integers(0, 10**9, N_ROWS)],
            "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, N_ROWS),
            **{f"count_{i}": rng.poisson(30, N_ROWS) for i in range(8)},
            **words(rng, 6).to_dict(),
            **{
                f"amount_{i}": np.where(rng.random(N_ROWS) < 0.1, np.nan, amounts)
                for i, amounts in enumerate(rng.lognormal(5, 2, (14, N_ROWS)).round(2))
            },
        }
    ).fill_nan(None)


def adult(rng):
    return pl.read_csv(DATA / "tabular" / "adult.csv.gz")


TABLES = {table.__name__: table for table in (floats, integers, mixed, words, adult)}


def csv_row(name, megabytes):
    block = TABLES[name](np.random.default_rng(0))
    header, body = block.write_csv().encode().split(b"\n", 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        with path.open("wb") as file:
            file.writelines([header, b"\n", *[body] * -(-megabytes * 10**6 // len(body))])
        theirs, shape = best_time(lambda: pl.read_csv(path).shape)
        target = [column.name for column in block if not column.has_nulls()][-1]
        ours, (n_rows, _) = best_time(lambda: read_table(path, target)[0].shape)
        assert n_rows == shape[0]
        size = f"{path.stat().st_size / 1e6:.0f} MB, {shape[0]:,} x {shape[1]}"
    verdict = "met" if ours <= TARGET_RATIO * theirs else "missed"
    return name, size, f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.2f}", verdict


def arff_row(name):
    path = DATA / "multilabel" / "arff" / name
    times = [best_time(lambda: read_table(path))[0], *ARFF_PEER.call("times", str(path))]
    return name, *("fails" if seconds is None else f"{1000 * seconds:.0f} ms" for seconds in times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[*TABLES, "arff"])
    parser.add_argument("--megabytes", type=int, default=500)
    arguments = parser.parse_args()
    if tables := [name for name in arguments.rows if name != "arff"]:
        header = ["Columns", "File", "polars", "read_table", "Ratio", f"At most {TARGET_RATIO}"]
        print_table(header, (csv_row(name, arguments.megabytes) for name in tables))
    if "arff" in arguments.rows:
        print_table(["File", "read_table", "liac-arff", "SciPy"], map(arff_row, ARFF_FILES))


if __name__ == "__main__":
    main()
