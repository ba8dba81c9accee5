"""A file's bytes, unpacked, and their text."""

import bz2
import gzip
import io
import json
import lzma
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from polars.exceptions import PanicException, PolarsError

from featsift.data.files import limits

_PACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_PACKED_SUFFIXES = (".gz", ".xz", ".bz2")
_BLOCK = 1 << 24


@dataclass(frozen=True)
class Source:
    """`content` is the path itself wherever a library can map the file instead of copying it."""

    path: Path
    content: Path | bytes

    @classmethod
    def at(cls, path: Path) -> "Source":
        """Unpack the file if its first bytes say that it is packed, whatever its name."""
        content: Path | bytes = path
        if path.is_dir():
            return cls(path, path)
        if not path.is_file():  # A pipe can be read once only; a missing file raises here.
            with path.open("rb") as pipe:
                content = _drain(pipe)
        source = cls(path, content)
        head = source.head(10)
        for magic, unpack in _PACKERS.items():
            if head.startswith(magic):
                with reading_as("a packed file"), source.open() as file, unpack(file) as stream:
                    content = _drain(stream)
        source = cls(path, content)
        limits.check_bytes(source.size)
        if not source.size:
            raise ValueError("The file is empty.")
        return source

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def plain_path(self) -> Path:
        """The path without a packer's suffix."""
        is_packed = self.path.suffix.lower() in _PACKED_SUFFIXES
        return self.path.with_suffix("") if is_packed else self.path

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.path.stat().st_size

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.path.open("rb")

    def head(self, size: int = -1) -> bytes:
        """The first `size` bytes; all of them by default."""
        with self.open() as file:
            return file.read(size)


def decode(data: bytes, encoding: str | None) -> str:
    """The text of a file: Unicode, unless the caller names an encoding.

    Code pages are not guessed, since a table has too few words to tell them apart.
    """
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"Line {line} has the byte {error.object[error.start]:#x}, which is not "
            f"{encoding or 'Unicode'} text. Say how the file was saved with encoding=: 'cp1252' "
            "for Windows in Western Europe and the Americas, else such as 'cp1250' or 'gbk'."
        ) from None


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except (ValueError, PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"{os.fspath(path)}: {cause}") from None


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into one line."""
    try:
        yield
    except (Exception, PanicException) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ValueError(f"It cannot be read as {kind}: {cause[:200]}") from None


def _drain(stream: BinaryIO) -> bytes:
    """Read to the end, or to just past the limit."""
    collected, limit = io.BytesIO(), limits.byte_limit()
    while collected.tell() <= limit and (block := stream.read(_BLOCK)):
        collected.write(block)
    return collected.getvalue()
