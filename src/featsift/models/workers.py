"""Spreading model fits over joblib's workers, once that pays."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

from joblib.parallel import LokyBackend, get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from featsift.parallel import core_count, spans, using_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

#: Worker processes take about half this long to start and import scikit-learn.
_SECONDS_WORTH_PROCESSES = 3.0
#: joblib looks for results every 10 ms.
_SECONDS_WORTH_A_CALL = 0.05
_SECONDS_PER_TASK = 0.25


@dataclass(eq=False)
class Workers:
    """Runs jobs on `core_count()` cores, one core a job, so that no result depends on where.

    Jobs run in this process until enough work is in sight to pay for starting workers. A backend
    chosen with `joblib.parallel_config` is used from the first job. `threads` suits jobs that
    release the GIL. No job starts after `deadline`, a value of `time.monotonic`.
    """

    threads: bool = False
    deadline: float = math.inf
    _n_done: int = 0
    _seconds: float = 0.0

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """Results in order; fewer than there are jobs if the deadline passes."""
        for start, job in enumerate(jobs):
            if not self._has_time():
                return
            if self._should_spread(len(jobs) - start):
                yield from self._spread(function, jobs[start:])
                return
            yield from self._record(*_run(function, [job]))

    def _has_time(self, _: object = None) -> bool:
        return time.monotonic() < self.deadline

    @property
    def _seconds_per_job(self) -> float:
        return self._seconds / self._n_done if self._n_done else _SECONDS_PER_TASK

    def _should_spread(self, n_jobs: int) -> bool:
        backend, _ = get_active_backend()
        # Inside a worker, joblib itself sets another backend.
        if not isinstance(backend, LokyBackend) and not backend.nesting_level:
            return True
        if core_count() == 1 or n_jobs == 1 or not self._n_done:
            return False
        ahead = min(n_jobs * self._seconds_per_job, self.deadline - time.monotonic())
        is_worth_starting = self.threads or self._seconds + ahead > _SECONDS_WORTH_PROCESSES
        return is_worth_starting and ahead > _SECONDS_WORTH_A_CALL

    def _spread(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        cores = core_count()
        size = min(int(_SECONDS_PER_TASK / self._seconds_per_job), -(-len(jobs) // (4 * cores)))
        streams = get_active_backend()[0].supports_return_generator
        parallel = Parallel(
            n_jobs=cores,
            prefer="threads" if self.threads else None,
            batch_size=1,
            return_as="generator" if streams else "list",
        )
        tasks = takewhile(self._has_time, spans(len(jobs), size))
        for results, seconds in parallel(delayed(_run)(function, jobs[task]) for task in tasks):
            yield from self._record(results, seconds)

    def _record(self, results: list[Result], seconds: float) -> list[Result]:
        self._n_done += len(results)
        self._seconds += seconds
        return results


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _run(function: Callable[[Job], Result], jobs: Sequence[Job]) -> tuple[list[Result], float]:
    with using_cores(1), _openmp().limit(limits=1):
        start = time.perf_counter()
        return [function(job) for job in jobs], time.perf_counter() - start
