"""svmlight and LIBSVM files, with one label to a row or several."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np

from featsift.data.files import limits
from featsift.data.files.contents import Contents, quoted
from featsift.data.files.matrices import matrix_contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, decode, reading_as

_NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|nan|inf)"
# One line: labels, if it has any, then index:value pairs.
_LINE = re.compile(
    rf"\s*(?:(?P<labels>{_NUMBER}(?:,{_NUMBER})*)(?!\S)\s*)?(?:qid:\d+\s*)?"
    rf"(?P<pairs>(?:\d+:{_NUMBER}(?!\S)\s*)*)(?:#.*)?",
    re.ASCII,
)
_BYTES_PER_NAME = 200


def read_svmlight(source: Source, options: Options) -> Contents:
    """A column is named after its index in the file, so that all files of a set agree."""
    text = re.sub(r"#[^\r\n]*", "", decode(source.head(), options.encoding))
    lines = text.splitlines()
    firsts = [line.split(maxsplit=1)[0] for line in lines if line and not line.isspace()]
    has_several = any("," in first or ":" in first for first in firsts)
    try:
        X, y = _load("\n".join(lines), has_several)
    except ValueError:
        _name_bad_line(lines)
        raise
    limits.check_cells(1, X.shape[1], _BYTES_PER_NAME)
    first_index = int(X.shape[1] > 1 and not (X.indices == 0).any())
    names = [f"x{index}" for index in range(first_index, X.shape[1])]
    if not has_several:
        is_whole = (np.abs(y) < 2**53).all() and (y == np.round(y)).all()
        Y, labels = (y.astype(np.int64) if is_whole else y)[:, None], ["y"]
    else:
        values, columns = np.unique([label for row in y for label in row], return_inverse=True)
        limits.check_cells(len(y), len(values), 1)
        Y, labels = np.zeros((len(y), len(values)), np.uint8), [f"y{v:.15g}" for v in values]
        Y[np.repeat(np.arange(len(y)), list(map(len, y))), columns] = 1
    contents = matrix_contents(X[:, first_index:], names, Y, labels)
    return replace(contents, implied="x(?:0|[1-9][0-9]*)")


def only_columns(text: str, names: list[str]) -> str:
    """A file's text less the pairs of all other columns; the rest keep their indices."""
    kept = set(names)

    def keep(match: re.Match[str]) -> str:
        return match[0] if match[1] is None or f"x{int(match[1])}" in kept else ""

    return re.sub(r"#[^\r\n]*|[ \t]*(?<!\S)(\d+):[^\s#]+", keep, text)


def _load(text: str, has_several: bool) -> Any:
    from sklearn.datasets import load_svmlight_file  # Slow to import, and needed here only.

    with reading_as("svmlight"):
        file = io.BytesIO(text.encode())
        return load_svmlight_file(file, zero_based=True, multilabel=has_several)


def _name_bad_line(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if not (match := _LINE.fullmatch(line)):
            raise ValueError(f"Line {number} is no label with index:value pairs: {quoted(line)}.")
        indices = [int(pair.partition(":")[0]) for pair in match["pairs"].split()]
        if indices != sorted(set(indices)):
            raise ValueError(f"The indices in line {number} do not rise: {quoted(line)}.")
