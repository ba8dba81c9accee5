"""Which file a run writes to, and whether it is the user's own call or a fit inside one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from featsift.checkpoint.facts import data_facts, parameter_facts, software_facts
from featsift.checkpoint.fingerprints import digest
from featsift.checkpoint.journal import NO_JOURNAL, Journal
from featsift.checkpoint.log import Log
from featsift.data.dataset import Dataset

CheckpointPath: TypeAlias = str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class Enclosure:
    """The run around a fit. That fit, on part of the rows, say, writes to its log.

    `kept` holds what should last as long as the outermost run does, in this process.
    """

    log: Log | None = None
    kept: dict[Any, Any] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return Enclosure, (self.log,)


_enclosure: ContextVar[Enclosure | None] = ContextVar("enclosure", default=None)


def enclosure() -> Enclosure:
    """What `enclosing` needs to carry the present run into another thread or process."""
    return _enclosure.get() or Enclosure()


@contextmanager
def enclosing(run: Enclosure) -> Iterator[None]:
    token = _enclosure.set(run)
    try:
        yield
    finally:
        _enclosure.reset(token)


@contextmanager
def resuming(
    checkpoint: CheckpointPath, call: str, data: Dataset, parameters: Mapping[str, Any]
) -> Iterator[Journal]:
    """The journal of a run. Searches that are fitted inside it write to the same file.

    `call` is one word, such as "fit" or "assess": a file serves one run of each, on one table.
    """
    outer = _enclosure.get()
    log, journal = None if outer is None else outer.log, NO_JOURNAL
    if log is not None or checkpoint is not None:
        facts = {
            "software": software_facts(),
            "data": data_facts(data),
            call: parameter_facts(parameters) | {"the task": data.task},
        }
        if log is None:
            log = Log.open(_file(checkpoint, f"{call}-{digest(facts)}.checkpoint"))
        journal = Journal(log, is_owner=outer is None)
        for topic in facts:
            journal = journal.given(topic, facts[topic].copy)
    with enclosing(Enclosure(log, enclosure().kept)):
        yield journal


def _file(checkpoint: Any, name: str) -> Path:
    """The path itself or, if it is a folder, the file of this name in it."""
    text = os.fspath(checkpoint) if isinstance(checkpoint, os.PathLike) else checkpoint
    if not isinstance(text, str) or not text:
        raise ValueError(f"checkpoint must be None or a path, not {checkpoint!r}.")
    path = Path(text).expanduser().absolute()
    if not (text.endswith(("/", os.sep)) or path.is_dir()):
        return path
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot use checkpoint={text!r}: {error.strerror}.") from None
    return path / name
