"""Writing a file whole or not at all, and never over an input."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    check_writable(Path(path).expanduser())
    target = Path(path).expanduser().resolve()  # A link goes on pointing to the result.
    draft = target.with_name(f".featsift-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Save text as UTF-8. What is no Unicode, as a file's name can be, is escaped."""
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def check_writable(path: Path, inputs: Iterable[Path] = (), *, make_folder: bool = False) -> None:
    """Refuse a path that `replacing` could not write, or that is an input under any name.

    Nothing is created. With `make_folder`, the caller will create the folders that are missing.
    """
    target = Path(os.path.realpath(path))
    for source in inputs:
        if target.exists() and source.exists() and target.samefile(source):
            raise ValueError(f"{path} is the input {source}, which is never overwritten.")
        if source.is_dir() and target.suffix == ".parquet" and source.resolve() in target.parents:
            raise ValueError(f"{path} would become a part of the input {source}.")
    if os.path.lexists(target) and not target.is_file():
        raise ValueError(
            f"Cannot write {path}: it is {'a folder' if target.is_dir() else 'no file'}."
        )
    if target.exists() and not os.access(target, os.W_OK):
        raise ValueError(f"Cannot write {path}: it is read-only.")
    folder = next(filter(os.path.lexists, target.parents)) if make_folder else target.parent
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror} ({folder}).") from None
