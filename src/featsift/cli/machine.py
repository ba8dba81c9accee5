"""The cores or the cluster that a command runs on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from featsift.cli.options import Machine
from featsift.extras import import_optional

_CONNECT_SECONDS = 10


@contextmanager
def running_on(machine: Machine) -> Iterator[None]:
    """Inside, the library spreads its work as the options say."""
    from featsift.parallel import using_cores

    with ExitStack() as stack:
        stack.enter_context(using_cores(machine.jobs))
        if machine.scheduler is not None:
            from joblib import parallel_config

            connect = import_optional("distributed", "--scheduler").Client
            try:
                stack.enter_context(connect(machine.scheduler, timeout=_CONNECT_SECONDS))
            except (OSError, ValueError) as error:
                raise ValueError(f"--scheduler {machine.scheduler}: {error}") from None
            stack.enter_context(parallel_config(backend="dask"))
        yield
