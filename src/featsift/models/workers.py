"""Spreading model fits over threads, processes or a cluster, once that pays."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import active_children
from typing import Any, ClassVar, NamedTuple, TypeVar

from joblib.parallel import LokyBackend, effective_n_jobs, get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from featsift.checkpoint import NO_JOURNAL, Enclosure, Journal, enclosing, enclosure
from featsift.models.learner import Learner
from featsift.parallel import core_count, is_cluster, is_nested, using_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

#: Worker processes take about half this long to start and import scikit-learn.
_SECONDS_WORTH_PROCESSES = 3.0
#: Up to this much work, threads that queue for the GIL now and then lose less than that start.
_SECONDS_WORTH_LEAVING_THREADS = 20.0
#: A shorter fit is mostly scikit-learn's checks, which hold the GIL.
_SECONDS_MOSTLY_COMPILED = 0.003
#: joblib looks for results every 10 ms.
_SECONDS_WORTH_A_CALL = 0.05
_SECONDS_PER_TASK = 0.25
#: A cluster's client and scheduler spend about half of this on each task, one task at a time.
_SECONDS_BETWEEN_TASKS = 0.02


class _Done(NamedTuple):
    """A task's results by their job's place, and the time that they took."""

    results: dict[int, Any]
    seconds: float


@dataclass(eq=False)
class Workers:
    """Runs jobs on `core_count()` cores, one core a job, so that no result depends on where.

    Unless workers are running, jobs stay in this process until starting them would pay. A backend
    chosen with `joblib.parallel_config` is used from the first job; a Dask cluster is sent the
    data that functions refer to once for all calls inside `resuming`, as every search's are.
    `threads` suits jobs that release the GIL, and `threads_at_first` those that do so for most of
    their time. No job starts after `deadline`, a value of `time.monotonic`. `n_expected` is the
    number of jobs over all calls, where that is known.
    """

    threads: bool = False
    deadline: float = math.inf
    n_expected: int = 0
    threads_at_first: bool = False
    _n_done: int = 0
    _seconds: float = 0.0
    #: Over all instances, so that many short fits, as in a grid search, also start the workers.
    _seconds_of_all: ClassVar[float] = 0.0

    @classmethod
    def for_fits(cls, learner: Learner) -> "Workers":
        """Workers for many fits of this model."""
        is_tree = type(learner.estimator).__module__.startswith("sklearn.tree.")
        return cls(threads=learner.is_booster, threads_at_first=is_tree or learner.is_booster)

    def map(
        self, function: Callable[[Job], Result], jobs: Sequence[Job], journal: Journal = NO_JOURNAL
    ) -> Iterator[Result]:
        """Results in order; fewer than there are jobs if the deadline passes.

        Those that `journal` holds are not computed, and the others enter it as they finish.
        """
        ready, n_given = journal.recall(jobs), 0
        waiting = [(place, job) for place, job in enumerate(jobs) if place not in ready]
        arrivals = self._compute(partial(_run, function, enclosure()), waiting)
        while True:
            while n_given in ready:
                yield ready.pop(n_given)
                n_given += 1
            if (done := next(arrivals, None)) is None:
                return
            self._n_done += len(done.results)
            self._seconds += done.seconds
            Workers._seconds_of_all += done.seconds
            for place, result in done.results.items():
                journal.note(jobs[place], result)
            ready |= done.results

    def __reduce__(self) -> tuple[Any, ...]:
        """A job may refer to its workers, whose clock means nothing where it runs."""
        return Workers, (self.threads,)

    def _compute(self, run: Callable[[Any], _Done], jobs: list[Any]) -> Iterator[_Done]:
        for start, job in enumerate(jobs):
            if not self._has_time():
                return
            if self._should_spread(len(jobs) - start):
                yield from self._spread(run, jobs[start:])
                return
            yield run([job])

    def _has_time(self) -> bool:
        return time.monotonic() < self.deadline

    @property
    def _seconds_per_job(self) -> float:
        return self._seconds / self._n_done if self._seconds else _SECONDS_PER_TASK

    def _should_spread(self, n_jobs: int) -> bool:
        if _chosen_backend() is not None:
            return True
        is_on_cluster = is_cluster(get_active_backend()[0])
        if core_count() == 1 or n_jobs == 1 or not self._n_done or is_on_cluster:
            return False
        time_left = self.deadline - time.monotonic()
        if min(n_jobs * self._seconds_per_job, time_left) < _SECONDS_WORTH_A_CALL:
            return False
        return self._suits_threads(n_jobs) or self._has_processes(n_jobs, _SECONDS_WORTH_PROCESSES)

    def _suits_threads(self, n_jobs: int) -> bool:
        return self.threads or (
            self.threads_at_first
            and self._seconds_per_job > _SECONDS_MOSTLY_COMPILED
            and not self._has_processes(n_jobs, _SECONDS_WORTH_LEAVING_THREADS)
        )

    def _has_processes(self, n_jobs: int, seconds: float) -> bool:
        """Whether they are running, or the work done and in sight exceeds `seconds`."""
        if any(child.name.startswith("Loky") for child in active_children()):
            return True
        ahead = max(n_jobs, self.n_expected - self._n_done) * self._seconds_per_job
        return Workers._seconds_of_all + min(ahead, self.deadline - time.monotonic()) > seconds

    def _spread(self, run: Callable[[Any], _Done], jobs: list[Any]) -> Iterator[_Done]:
        count, (backend, _) = worker_count(), get_active_backend()
        tasks = self._tasks(jobs, count)
        if is_cluster(_chosen_backend()):
            from featsift.models.cluster import run_tasks
            from featsift.models.parcels import Depot

            depots = enclosure().kept
            depot = depots.setdefault(backend.client, Depot(backend.client))
            yield from run_tasks(depot, run, tasks, count)
            return
        parallel = Parallel(
            n_jobs=count,
            prefer="threads" if self._suits_threads(len(jobs)) else None,
            batch_size=1,
            return_as="generator_unordered" if backend.supports_return_generator else "list",
        )
        with warnings.catch_warnings():  # Fits in threads race when they restore the filters.
            yield from parallel(delayed(run)(task) for task in tasks)

    def _tasks(self, jobs: list[Any], n_workers: int) -> Iterator[list[Any]]:
        """Runs of jobs, which shrink toward the end so that the workers finish together."""
        start, longest = 0, max(_SECONDS_PER_TASK, n_workers * _SECONDS_BETWEEN_TASKS)
        while start < len(jobs) and self._has_time():
            even_share = -(-len(jobs) // n_workers)
            least = min(_SECONDS_BETWEEN_TASKS / self._seconds_per_job, even_share)
            most = min(longest / self._seconds_per_job, (len(jobs) - start) / (2 * n_workers))
            size = int(max(1, least, most))
            yield jobs[start : start + size]
            start += size


def worker_count() -> int:
    """How many jobs `Workers` can run at once: the cores in use, or the threads of a cluster."""
    backend, n_configured = get_active_backend()
    if is_cluster(_chosen_backend()):
        return max(1, sum(backend.client.nthreads().values()))
    if _chosen_backend() is None or core_count() == 1:
        return core_count()
    return max(core_count(), effective_n_jobs(n_configured or backend.default_n_jobs))


def _chosen_backend() -> Any:
    """The caller's backend, if it is not joblib's default, nor the one set inside a worker."""
    backend, _ = get_active_backend()
    return None if isinstance(backend, LokyBackend) or is_nested() else backend


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _run(function: Callable[[Job], Any], run: Enclosure, task: list[tuple[int, Job]]) -> _Done:
    with using_cores(1), _openmp().limit(limits=1), enclosing(run):
        start = time.perf_counter()
        return _Done({place: function(job) for place, job in task}, time.perf_counter() - start)
