"""Every public path on every table, task and container, beside its nearest peer.

    python -m benchmarks.everywhere [--again] [--cells] [--plot] [WORD ...]

Targets: no path is slower than its peer, and no container costs more than twice another.
Times are warm one-thread CPU seconds. Cells are kept in benchmarks/results/everywhere/.
"""

import argparse
import os
import sys
from itertools import product

from benchmarks import everywhere_cells as cells
from benchmarks import everywhere_summary as summary
from benchmarks.everywhere_cells import Cell
from benchmarks.everywhere_paths import PATHS, untimed
from benchmarks.harness import ROOT, Peer, call_in

PEER = Peer(
    "everywhere",
    ("mrmr_selection", "Boruta", "iterative-stratification", "lightgbm==4.7.0", "pyarrow"),
)
#: A peer is stopped once it has taken this many seconds, and twice as long as featsift.
PEER_PATIENCE = 0.5


def all_cells():
    for name, path in PATHS.items():
        for table, task, container in product(path.tables, path.tasks, path.containers):
            holds_values = (table, container) != ("tall", "sparse")
            is_on_axis = task == path.tasks[0] or container == path.containers[0]
            if holds_values and (is_on_axis or not path.fits_models):
                yield Cell(name, table, task, container, path.fits_models)


def has_peer(cell):
    path = PATHS[cell.path]
    containers = ("pandas",) if path.fits_models else path.peer_containers
    return path.peer and cell.task in path.peer_tasks and cell.container in containers


def matches(cell, words):
    """Words for the same field are alternatives; any other word is part of a path's name."""
    fields = {"table": cells.SHAPES, "task": cells.TASKS, "container": cells.CONTAINERS}
    asked = {field: set(words) & set(known) for field, known in fields.items()}
    names = set(words).difference(*asked.values())
    is_named = not names or any(name in cell.path for name in names)
    return is_named and all(not own or getattr(cell, field) in own for field, own in asked.items())


def measure(wanted, again):
    # New processes, since the libraries size their thread pools on import.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
    known = {} if again else cells.load("featsift")
    if missing := [cell for cell in wanted if cell not in known]:
        call_in(sys.executable, "benchmarks.everywhere_paths", "measure", missing)
    ours, peers = cells.load("featsift"), cells.load("peers")
    jobs = {
        cell: (PATHS[cell.path].peer, max(PEER_PATIENCE, 2 * ours[cell][0]))
        for cell in filter(has_peer, wanted)
        if cell not in peers or (peers[cell][1] and peers[cell][0] < ours[cell][0])
    }
    if jobs:
        PEER.call("measure", jobs)
    return summary.join(wanted, ours, cells.load("peers"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help="tables, tasks, containers or parts of names")
    parser.add_argument("--again", action="store_true", help="time featsift's cells anew")
    parser.add_argument("--cells", action="store_true", help="print every cell")
    parser.add_argument("--plot", action="store_true", help="draw docs/images/speed.png")
    arguments = parser.parse_args()
    if names := untimed():
        sys.exit(f"Add a path for {', '.join(names)} to benchmarks/everywhere_paths.py.")
    chosen = [cell for cell in all_cells() if matches(cell, arguments.words)]
    if not chosen:
        parser.error("no cell matches these words")
    results = measure(chosen, arguments.again)
    (summary.print_cells if arguments.cells else summary.print_paths)(results)
    if arguments.plot:
        summary.draw(results, ROOT / "docs" / "images" / "speed.png")
