"""How much may be read, so that a file too large is refused before it fills the memory."""

from contextlib import suppress
from pathlib import Path

import psutil

_BYTES_PER_CELL = 8


def memory() -> int:
    """Bytes of memory in this machine, or in this container where that is less."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def byte_limit() -> int:
    """The most bytes that a file may hold once it is unpacked."""
    return memory() // 4


def check_bytes(size: int) -> None:
    """Refuse a file that holds `size` bytes, or more, once it is unpacked."""
    if size > (limit := byte_limit()):
        raise ValueError(
            f"It holds more than {_amount(limit)} unpacked, the limit (a quarter of the memory). "
            "Use a sample of its rows."
        )


def check_cells(n_rows: int, n_columns: int, bytes_per_cell: int = _BYTES_PER_CELL) -> None:
    """Refuse a dense table that would take more than half of the memory."""
    size, limit = n_rows * n_columns * bytes_per_cell, memory() // 2
    if size > limit:
        raise ValueError(
            f"{n_rows:,} rows x {n_columns:,} columns need {_amount(size)}, and the limit is "
            f"{_amount(limit)} (half of the memory). Use a part of the file."
        )


def _amount(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
