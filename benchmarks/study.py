"""The PG-GFE study: six ways to halve the features, under two classifiers, on eight sets.

python -m benchmarks.study [REPEATS]

The four small sets are run REPEATS times, by default ten, and the others once.
Finished folds are kept on disk, so a broken run continues where it stopped.
Target: PG-GFE has the best mean rank under both classifiers.
"""

import sys

import numpy as np

from benchmarks.harness import print_table
from benchmarks.multilabel_runs import SETS, SMALL_SETS, run
from featsift.assessment.ranks import standings

METHODS = ["PG-GFE", "all", "random 0", "mRMR", "JointSparse", "MLACO"]
TITLES = ["PG-GFE", "All features", "Random", "mRMR", "JointSparse", "MLACO"]
#: Each metric's sign, such that greater is better.
METRICS = {"hamming_loss": -1, "average_precision": 1, "ranking_loss": -1, "micro_f1": 1}


def means(classifier, repeats):
    """By metric, a table with a row per set and a column per method."""
    runs = [
        [
            run(method, classifier, name, repeats if name in SMALL_SETS else 1, -1)
            for method in METHODS
        ]
        for name in SETS
    ]
    return {key: np.array([[one[key].mean() for one in row] for row in runs]) for key in runs[0][0]}


def print_metric(title, table, sign):
    def cells(values):
        best = sign * values == (sign * values).max()
        return [
            f"**{x:.4f}**" if is_best else f"{x:.4f}"
            for x, is_best in zip(values, best, strict=True)
        ]

    print_table(
        [title, *TITLES], ([name, *cells(row)] for name, row in zip(SETS, table, strict=True))
    )


def print_ranks(classifier, tables):
    results = {metric: standings(sign * tables[metric], 0) for metric, sign in METRICS.items()}

    def cells(result):
        rivals = zip(result.mean_ranks[1:], result.p_values[1:], strict=True)
        return [f"{result.mean_ranks[0]:.2f}", *(f"{rank:.2f} ({p:.3f})" for rank, p in rivals)]

    overall = np.mean([result.mean_ranks for result in results.values()], axis=0)
    rows = [[metric, *cells(result)] for metric, result in results.items()]
    header = [f"{classifier}: mean rank (Wilcoxon p against PG-GFE)", *TITLES]
    print_table(header, [*rows, ["All four", *(f"{rank:.2f}" for rank in overall)]])


def main(repeats=10):
    for classifier in ("ML-kNN", "BR-SVM"):
        tables = means(classifier, repeats)
        print_ranks(classifier, tables)
        for metric, sign in METRICS.items():
            print_metric(f"{classifier}: {metric}", tables[metric], sign)
    selecting = [0, 3, 4, 5]
    print_table(
        ["CPU seconds of a fit", *(TITLES[place] for place in selecting)],
        (
            [name, *map("{:.2f}".format, row[selecting])]
            for name, row in zip(SETS, tables["seconds"], strict=True)
        ),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
