"""The file: a line that names the format, then a line per entry, `CHECKSUM KEY JSON`.

It is only ever appended to, and each entry brings its own leading line break. So several
processes can share it without a lock, and a torn entry costs no other.
"""

import json
import os
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

VERSION = 1
_FORMAT = b"featsift checkpoint "
_FIRST_LINE = _FORMAT + b"%d" % VERSION
#: A killed process loses nothing that it wrote; a power cut loses about this much.
_SECONDS_BETWEEN_SYNCS = 5.0


@dataclass(eq=False)
class Log:
    """The entries that the file held when it was first read, and a way to add more."""

    path: Path
    #: Lines that wait for the first score, so that a call that fails at once binds no other.
    _pending: list[bytes] = field(default_factory=list)
    _synced: float = field(default_factory=time.monotonic)

    @classmethod
    def open(cls, path: Path) -> "Log":
        """Create the file or check that it is a checkpoint."""
        try:
            start = b""
            if path.exists():
                if not path.is_file():
                    raise ValueError(f"checkpoint={str(path)!r} is neither a file nor a folder.")
                with path.open("rb") as file:
                    start = file.readline(len(_FIRST_LINE) + 8)
            _check_format(start, path)
            with path.open("ab") as file:
                if file.tell() == len(start) < len(_FIRST_LINE):  # New, or cut in its first line.
                    file.write(_FIRST_LINE[len(start) :] + b"\n")
        except OSError as error:
            raise ValueError(f"Cannot use checkpoint={str(path)!r}: {error.strerror}.") from None
        return cls(path)

    def __contains__(self, key: str) -> bool:
        return key.encode() in self._entries

    def __getitem__(self, key: str) -> Any:
        return json.loads(self._entries[key.encode()], object_hook=_decode)

    def add(self, key: str, value: Any) -> None:
        """Write an entry now."""
        pending, self._pending = self._pending, []
        with self.path.open("ab") as file:
            start = b"" if file.tell() else _FIRST_LINE  # The file was deleted meanwhile.
            file.write(b"".join([start, *pending, _line(key, value)]))
            if time.monotonic() > self._synced + _SECONDS_BETWEEN_SYNCS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()

    def settle(self, key: str, value: Any) -> Any:
        """The value on file; if there is none, this one, which is written with the next entry."""
        if key in self:
            return self[key]
        self._pending.append(_line(key, value))
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, list(self._pending))

    @cached_property
    def _entries(self) -> dict[bytes, bytes]:
        entries: dict[bytes, bytes] = {}
        with self.path.open("rb") as file:
            for line in file:
                checksum, _, entry = line.rstrip(b"\r\n").partition(b" ")
                if entry and checksum == b"%08x" % crc32(entry):
                    key, _, value = entry.partition(b" ")
                    entries.setdefault(key, value)
        return entries


def _reopen(path: Path, pending: list[bytes]) -> Log | None:
    """A worker shares the file if it can reach it; one on another machine goes without."""
    try:
        return Log(Log.open(path).path, pending) if path.is_file() else None
    except (OSError, ValueError):
        return None


def _check_format(start: bytes, path: Path) -> None:
    line = start.rstrip(b"\r\n")
    if line == _FIRST_LINE or _FIRST_LINE.startswith(start):
        return
    if line.startswith(_FORMAT) and (version := line.removeprefix(_FORMAT)).isdigit():
        raise ValueError(
            f"checkpoint={str(path)!r} has format version {int(version)}, and this featsift "
            f"reads version {VERSION}."
        )
    raise ValueError(f"checkpoint={str(path)!r} is some other file, which is never overwritten.")


def _line(key: str, value: Any) -> bytes:
    entry = f"{key} {json.dumps(_encode(value), separators=(',', ':'))}".encode()
    return b"\n%08x %s" % (crc32(entry), entry)


def _encode(value: Any) -> Any:
    """Every JSON object is a tag, so that tuples and arrays come back as they went in."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return {"array": [value.dtype.str, value.shape, b64encode(value.tobytes()).decode()]}
    if isinstance(value, tuple):
        return {"tuple": [_encode(item) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[_encode(name), _encode(item)] for name, item in value.items()]}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"A checkpoint cannot hold {value!r}.")


def _decode(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag == "array":
        dtype, shape, data = content
        return np.frombuffer(bytearray(b64decode(data)), dtype).reshape(shape)
    return tuple(content) if tag == "tuple" else dict(content)
