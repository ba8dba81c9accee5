"""The cores or the cluster that a command runs on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from featsift.cli.options import Machine

_CONNECT_SECONDS = 10


@contextmanager
def running_on(machine: Machine) -> Iterator[None]:
    """Inside, the library spreads its work as the options say."""
    from featsift.parallel import using_cores

    with ExitStack() as stack:
        stack.enter_context(using_cores(machine.jobs))
        if machine.scheduler is not None:
            from joblib import parallel_config

            try:
                from distributed import Client
            except ImportError:
                raise ImportError(
                    '--scheduler needs Dask. In a clone of featsift, run: pip install ".[dask]"'
                ) from None
            try:
                stack.enter_context(Client(machine.scheduler, timeout=_CONNECT_SECONDS))
            except (OSError, ValueError) as error:
                raise ValueError(f"--scheduler {machine.scheduler}: {error}") from None
            stack.enter_context(parallel_config(backend="dask"))
        yield
