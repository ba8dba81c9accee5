"""One level of parallelism: our threads over fixed blocks, with BLAS held to one thread.

Blocks do not depend on the number of cores, so neither does any result.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

import joblib
from numba import njit
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Cores(threading.local):
    """What the current thread may use. `count` is None outside `using_cores`."""

    count: int | None = None
    pool: ThreadPoolExecutor | None = None


class _SerialBlas:
    """BLAS limits are per process, so concurrent fits share one and the last restores it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limit = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if self.users == 0:
                self.limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self.users += 1

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.users -= 1
            if self.users == 0:
                self.limit.close()


_cores = _Cores()
_serial_blas = _SerialBlas()
_is_forked = False


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _machine_cores() -> int:
    return joblib.cpu_count()


def _run_serially() -> None:
    _cores.count, _cores.pool = 1, None


def _forget_parent_threads() -> None:
    global _is_forked
    _is_forked = True
    _cores.pool = None
    _serial_blas.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent_threads)


def is_cluster(backend: Any) -> bool:
    """Whether this is joblib's Dask backend; asking does not import Dask."""
    return type(backend).__name__ == "DaskDistributedBackend"


def is_nested() -> bool:
    """Whether this thread runs one of joblib's parallel jobs."""
    backend, _ = joblib.parallel.get_active_backend()
    if is_cluster(backend):  # It keeps no count of levels.
        from distributed.utils import thread_state  # type: ignore[attr-defined]

        return hasattr(thread_state, "execution_state")
    return bool(backend.nesting_level)


def core_count(n_jobs: int | None = None) -> int:
    """Resolve `n_jobs`; None is all cores at top level and one inside a parallel job."""
    if n_jobs is None:
        if _cores.count is not None:
            return _cores.count
        return 1 if is_nested() else _machine_cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, _machine_cores() + 1 + n_jobs)


def model_threads() -> int:
    """The threads that one model may start. GNU OpenMP hangs on its parent's in a forked child."""
    return 1 if _is_forked else core_count()


@contextmanager
def using_cores(n_jobs: int | None) -> Iterator[None]:
    """Let `thread_map` use `n_jobs` cores in this thread."""
    outer = _cores.count, _cores.pool
    count = core_count(n_jobs)
    pool = ThreadPoolExecutor(count, initializer=_run_serially) if count > 1 else None
    _cores.count, _cores.pool = count, pool
    try:
        with _serial_blas:
            yield
    finally:
        _cores.count, _cores.pool = outer
        if pool is not None:
            pool.shutdown(cancel_futures=True)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order; serial outside `using_cores` and inside another `thread_map`."""
    items = list(items)
    if _cores.pool is None or len(items) < 2:
        return [function(item) for item in items]
    return list(_cores.pool.map(function, items))


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into consecutive slices of at most `size`."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a serial loop on first use, free of the GIL so that `thread_map` can spread it."""
    if function is None:
        return lambda function: kernel(function, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # A read-only install with no writable cache folder.
        return njit(**options)(function)
