"""Files of named matrices: NumPy's .npz and MATLAB's .mat."""

import math
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy import io, sparse

from featsift.data.files import limits
from featsift.data.files.contents import Contents, check_distinct, frame_of, preview
from featsift.data.files.options import Options
from featsift.data.files.source import Source, reading_as

_FEATURE_KEYS = ("x", "data", "features", "fea")
_TARGET_KEYS = ("y", "target", "targets", "labels", "label", "gnd")
#: Runs in a process of its own, since SciPy's reader crashes on some damaged files.
_LOAD_MAT = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def read_npz(source: Source, options: Options) -> Contents:
    """Pickled arrays are refused, since loading one can run code."""
    with reading_as("a .npz file"), source.open() as file, zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(size)
    with reading_as("a .npz file"), source.open() as file, np.load(file) as arrays:
        variables = dict(arrays)
    return _from_variables(variables)


def read_mat(source: Source, options: Options) -> Contents:
    """MATLAB files up to version 7."""
    if source.head(10) == b"MATLAB 7.3":
        raise ValueError("MATLAB's version 7.3 files are not read: save it again with -v7.")
    with reading_as("a .mat file"), source.open() as file:
        listing = io.whosmat(file)
    for _, shape, kind in listing:
        if kind not in ("sparse", "logical"):  # A sparse matrix of booleans is listed as logical.
            limits.check_cells(shape[0], math.prod(shape[1:]))
    command = [sys.executable, "-P", "-c", _LOAD_MAT]
    child = subprocess.run(command, input=source.head(), capture_output=True, check=False)
    with reading_as("a .mat file"):
        if child.returncode:
            causes = child.stderr.decode(errors="replace").splitlines() or ["it is damaged"]
            raise ValueError(causes[-1])
        variables = pickle.loads(child.stdout)
        for matrix in filter(sparse.issparse, variables.values()):
            matrix.check_format()  # An index out of range would crash later.
        variables = {name: variables[name] for name, _, _ in listing}
    return _from_variables(variables)


def matrix_contents(X: Any, names: list[str], Y: Any, labels: list[str]) -> Contents:
    """Features, dense or sparse, followed by their target columns."""
    check_distinct(names + labels)
    targets = frame_of(Y, labels)
    if sparse.issparse(X):
        return Contents(names + labels, targets, sparse.csc_array(X), labels.copy)
    frame = pl.DataFrame([*frame_of(X, names), *targets])
    return Contents(names + labels, frame, own_target=labels.copy)


def _from_variables(variables: Mapping[str, Any]) -> Contents:
    features, target = _key(variables, _FEATURE_KEYS), _key(variables, _TARGET_KEYS)
    if features is None:
        raise ValueError(f"It has no matrix named X; it holds {preview(list(variables))}.")
    X = _plain(variables[features], features)
    if X.ndim != 2:
        raise ValueError(f"{features} must have rows and columns, but its shape is {X.shape}.")
    n_rows, n_columns = X.shape
    names = _names(variables, "feature_names", n_columns) or [f"x{i}" for i in range(n_columns)]
    if target is None:
        return matrix_contents(X, names, np.empty((n_rows, 0)), [])

    Y = _plain(variables[target], target)
    if Y.ndim not in (1, 2) or n_rows not in Y.shape:
        raise ValueError(f"{features} has {n_rows} rows, but the shape of {target} is {Y.shape}.")
    if sparse.issparse(Y):
        limits.check_cells(*Y.shape)
        Y = Y.toarray()
    # MATLAB users often store one label to a row.
    Y = np.atleast_2d(Y.T).T if len(Y) == n_rows else Y.T
    if Y.shape[1] == 1:
        return matrix_contents(X, names, Y, ["y"])
    labels = _names(variables, "label_names", Y.shape[1]) or [f"y{i}" for i in range(Y.shape[1])]
    # A word can be both a feature and a tag.
    taken = set(names)
    labels = [f"{label} (label)" if label in taken else label for label in labels]
    return matrix_contents(X, names, Y, labels)


def _key(variables: Mapping[str, Any], candidates: tuple[str, ...]) -> str | None:
    return next((key for known in candidates for key in variables if key.lower() == known), None)


def _plain(array: Any, key: str) -> Any:
    """Numbers or text, in a dtype that polars has."""
    if not sparse.issparse(array):
        array = np.asarray(array)
        if array.dtype == object and all(np.size(cell) == 1 for cell in array.flat):
            cells = [np.asarray(cell).item() for cell in array.flat]  # A MATLAB cell array.
            array = np.array(cells).reshape(array.shape)
    if array.dtype.kind == "S":
        return np.strings.decode(array)
    if array.dtype.kind not in "biufU":
        raise ValueError(f"{key} holds {array.dtype} values, not real numbers or text.")
    if array.dtype.kind == "f" and array.dtype.itemsize != 4:
        return array.astype(np.float64, copy=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _names(variables: Mapping[str, Any], key: str, count: int) -> list[str]:
    if key not in variables:
        return []
    names = [str(name).rstrip() for name in _plain(variables[key], key).ravel()]
    if len(names) != count:
        raise ValueError(f"{key} has {len(names)} names for {count} columns.")
    return names
