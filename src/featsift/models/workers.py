"""Spreading model fits over joblib's workers, once that pays."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from multiprocessing import active_children
from typing import Any, ClassVar, TypeVar

from joblib.parallel import LokyBackend, effective_n_jobs, get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from featsift.checkpoint import NO_JOURNAL, Enclosure, Journal, enclosing, enclosure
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

    Unless workers are running, jobs stay in this process until starting them would pay. A backend
    chosen with `joblib.parallel_config` is used from the first job. `threads` suits jobs that
    release the GIL. No job starts after `deadline`, a value of `time.monotonic`. `n_expected` is
    the number of jobs over all calls, where that is known.
    """

    threads: bool = False
    deadline: float = math.inf
    n_expected: int = 0
    _n_done: int = 0
    _seconds: float = 0.0
    #: Over all instances, so that many short fits, as in a grid search, also start the workers.
    _seconds_of_all: ClassVar[float] = 0.0

    def map(
        self, function: Callable[[Job], Result], jobs: Sequence[Job], journal: Journal = NO_JOURNAL
    ) -> Iterator[Result]:
        """Results in order; fewer than there are jobs if the deadline passes.

        Those that `journal` holds are not computed, and the others enter it as they finish.
        """
        ready, n_given = journal.recall(jobs), 0
        places = [place for place in range(len(jobs)) if place not in ready]
        arrivals = enumerate(self._compute(function, [jobs[place] for place in places]))
        while True:
            while n_given in ready:
                yield ready.pop(n_given)
                n_given += 1
            if (arrival := next(arrivals, None)) is None:
                return
            place, result = places[arrival[0]], arrival[1]
            journal.note(jobs[place], result)
            ready[place] = result

    def _compute(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        for start, job in enumerate(jobs):
            if not self._has_time():
                return
            if self._should_spread(len(jobs) - start):
                yield from self._spread(function, jobs[start:])
                return
            yield from self._record(*_run(function, [job], enclosure()))

    def _has_time(self, _: object = None) -> bool:
        return time.monotonic() < self.deadline

    @property
    def _seconds_per_job(self) -> float:
        return self._seconds / self._n_done if self._n_done else _SECONDS_PER_TASK

    def _should_spread(self, n_jobs: int) -> bool:
        if _chosen_backend() is not None:
            return True
        if core_count() == 1 or n_jobs == 1 or not self._n_done:
            return False
        time_left = self.deadline - time.monotonic()
        if min(n_jobs * self._seconds_per_job, time_left) < _SECONDS_WORTH_A_CALL:
            return False
        if self.threads or any(child.name.startswith("Loky") for child in active_children()):
            return True
        ahead = max(n_jobs, self.n_expected - self._n_done) * self._seconds_per_job
        return Workers._seconds_of_all + min(ahead, time_left) > _SECONDS_WORTH_PROCESSES

    def _spread(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        cores, (backend, n_configured) = core_count(), get_active_backend()
        if _chosen_backend() is not None and cores > 1:  # A cluster has more cores than we do.
            cores = max(cores, effective_n_jobs(n_configured or backend.default_n_jobs))
        size = min(int(_SECONDS_PER_TASK / self._seconds_per_job), -(-len(jobs) // (4 * cores)))
        parallel = Parallel(
            n_jobs=cores,
            prefer="threads" if self.threads else None,
            batch_size=1,
            return_as="generator" if backend.supports_return_generator else "list",
        )
        tasks = takewhile(self._has_time, spans(len(jobs), size))
        run = enclosure()
        with warnings.catch_warnings():  # Fits in threads race when they restore the filters.
            for done in parallel(delayed(_run)(function, jobs[task], run) for task in tasks):
                yield from self._record(*done)

    def _record(self, results: list[Result], seconds: float) -> list[Result]:
        self._n_done += len(results)
        self._seconds += seconds
        Workers._seconds_of_all += seconds
        return results


def _chosen_backend() -> Any:
    """The caller's backend, if it is not joblib's default, nor the one set inside a worker."""
    backend, _ = get_active_backend()
    return None if isinstance(backend, LokyBackend) or backend.nesting_level else backend


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _run(
    function: Callable[[Job], Result], jobs: Sequence[Job], run: Enclosure
) -> tuple[list[Result], float]:
    with using_cores(1), _openmp().limit(limits=1), enclosing(run):
        start = time.perf_counter()
        return [function(job) for job in jobs], time.perf_counter() - start
