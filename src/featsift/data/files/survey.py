"""What one pass over a delimited file's bytes rules out, more cheaply than one over its cells."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from featsift.arrays import Array
from featsift.data.files.source import Source

BLOCK = 1 << 18  # Small enough to stay in the processor's cache.


class Survey(NamedTuple):
    """Whether a field starts like 007; and whether all are ASCII and none ends in white space."""

    has_padded_code: bool
    is_clean: bool


def body_bytes(source: Source, start: int) -> Array:
    """The bytes from the line end before the body, mapped and not copied."""
    with source.open() as file:
        offset = sum(map(len, islice(file, start - 1)))
    if isinstance(source.content, bytes):
        return np.frombuffer(source.content, np.uint8)[max(offset - 1, 0) :]
    return np.asarray(np.memmap(source.content, mode="r"))[max(offset - 1, 0) :]


def survey(data: Array, separator: str, for_codes: bool, for_text: bool) -> Survey:
    """What is not asked for comes back False."""
    has_code = for_codes and len(data) > 1 and data[0] == ord("0") and data[:2].tobytes().isdigit()
    is_clean = for_text and len(data) > 0 and (data[-1] > ord(" ") or data[-1] == ord("\n"))
    for start in range(0, len(data), BLOCK):
        if not is_clean and (has_code or not for_codes):
            break
        block = data[start : start + BLOCK + 2]
        # One comparison takes in the comma, the quote and line ends, and rules most blocks out.
        is_edge = block <= ord(",")
        if separator > ",":
            is_edge |= block == ord(separator)
        has_code = has_code or (for_codes and _has_padded_code(block, is_edge, separator))
        is_clean = is_clean and _is_clean(block, is_edge)
    return Survey(bool(has_code), bool(is_clean))


def _has_padded_code(block: Array, is_edge: Array, separator: str) -> bool:
    found = block[1:-1] == ord("0")
    found &= is_edge[:-2]
    found &= block[2:] >= ord("0")
    if not found.any():
        return False
    places = np.flatnonzero(found)
    is_start = np.isin(block[places], list(f'{separator}\n"'.encode()))
    return bool((is_start & (block[places + 2] <= ord("9"))).any())


def _is_clean(block: Array, is_edge: Array) -> bool:
    found = block[:-1] <= ord(" ")
    found &= is_edge[1:]
    if found.any():  # The two bytes of a Windows line end are none.
        found &= (block[:-1] != ord("\r")) | (block[1:] != ord("\n"))
    return not found.any() and bool(block.max() < 127)
