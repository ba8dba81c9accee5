"""The ARFF readers of liac-arff and SciPy."""

from pathlib import Path

import arff
from scipy.io.arff import loadarff

from benchmarks.harness import best_time


def times(path):
    """Seconds that each takes; None for SciPy on sparse rows, which it does not read."""
    is_sparse = "\n{" in Path(path).read_text()
    layout = arff.COO if is_sparse else arff.DENSE
    liac, _ = best_time(lambda: arff.loads(Path(path).read_text(), True, layout))
    return liac, None if is_sparse else best_time(lambda: loadarff(path))[0]
