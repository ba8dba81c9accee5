"""Running tasks on the Dask cluster that the caller chose with `joblib.parallel_config`.

joblib's own backend would pickle the data anew into every task, and hangs if data is lost.
"""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import as_completed
from sklearn import config_context, get_config

from featsift.models.parcels import Crate, Depot, unpack

#: Each thread has a task waiting, so that it does not idle while a result travels.
_TASKS_PER_THREAD = 2
#: Data is sent again when the workers that held it have died, but not if they do nothing else.
_MAX_LOSSES_IN_A_ROW = 3


def run_tasks(
    depot: Depot, function: Callable[[Any], Any], tasks: Iterator[Any], n_threads: int
) -> Iterator[Any]:
    """`function` of each task, as they finish. A task is drawn when there is room for it."""
    client, configured = depot.client, (function, get_config())
    parcel, n_losses = depot.pack(configured), 0
    running: dict[Any, tuple[bytes, Any]] = {}
    finished = as_completed(loop=client.loop)

    def submit(task: bytes) -> None:
        future = client.submit(_run, task, *parcel, key=f"featsift-{uuid4().hex}")
        running[future] = task, parcel
        finished.add(future)

    def fill() -> None:
        for task in islice(tasks, _TASKS_PER_THREAD * n_threads - len(running)):
            submit(cloudpickle.dumps(task))

    try:
        fill()
        for future in finished:
            task, used = running.pop(future)
            try:
                result = future.result()
            except CancelledError:
                if used is parcel:
                    if (n_losses := n_losses + 1) > _MAX_LOSSES_IN_A_ROW:
                        raise
                    parcel = depot.pack(configured)
                submit(task)
                continue
            n_losses = 0
            yield result
            fill()
    finally:
        for future in running:
            future.release()


def _run(task: bytes, pickled: bytes, crates: list[Crate]) -> Any:
    function, config = unpack(pickled, crates)
    with config_context(**config):
        return function(pickle.loads(task))
