"""How long `report.html` takes to draw: `python -m benchmarks.report`."""

import time

import numpy as np

import featsift
from benchmarks.harness import print_table
from featsift.measures.kept import redundancy_among_kept


def results(selector, n_columns):
    """A fitted selector and the other arguments of its page, on generated data."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, n_columns))
    y = X[:, :15].sum(axis=1) + rng.normal(size=300)
    return selector.fit(X, y), {
        "assessment": featsift.assess(selector, X, y, cv=3),
        "findings": featsift.audit(X, y),
        "redundancy": redundancy_among_kept(selector, X),
    }


def rows():
    cases = [
        results(featsift.AutoSelector(n_features_to_select=15), 80),
        results(featsift.MRMR(n_features_to_select=15), 6000),
    ]
    start = time.process_time()
    from featsift.report.page import render_report

    yield "Importing Matplotlib and Jinja", "", f"{time.process_time() - start:.2f}", ""
    for selector, arguments in cases:
        start = time.process_time()
        page = render_report(selector, **arguments)
        seconds, size = time.process_time() - start, len(page.encode()) / 1e6
        case = f"{type(selector).__name__}, {selector.n_features_in_:,} columns"
        yield case, page.count("<svg"), f"{seconds:.2f}", f"{size:.2f}"


if __name__ == "__main__":
    print_table(["Page", "Plots", "CPU seconds", "MB"], rows())
