"""Text that stands for a value, and is the same in every process that builds that value."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from featsift.arrays import Array
from featsift.parallel import spans

#: Parameters, at any depth, that change no score.
NEUTRAL = frozenset(
    {"checkpoint", "n_jobs", "nthread", "thread_count", "verbose", "verbosity", "silent", "memory"}
)
_BLOCK_CELLS = 2**20


def digest(*values: Any) -> str:
    return blake2b(describe(values).encode(errors="backslashreplace"), digest_size=16).hexdigest()


def describe(value: Any, within: tuple[int, ...] = ()) -> str:
    """The `repr` of a plain value; of any other, text that covers all that it holds."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float | str | bytes):
        return repr(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return _describe_array(value)
    if id(value) in within:
        return "..."
    inner = partial(describe, within=(*within, id(value)))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inner, value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(inner, value)))}}}"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{inner(name)}: {inner(item)}' for name, item in value.items())}}}"
    if isinstance(value, type | ModuleType):
        return value.__name__
    parts = _parts(value)
    if parts is None:
        return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    return f"{kind_of(value)}{inner(parts)}"


def is_estimator(value: Any) -> bool:
    return not isinstance(value, type) and callable(getattr(value, "get_params", None))


def kind_of(value: Any) -> str:
    """The name of a value's class; for a model also its library's release."""
    library = sys.modules.get(type(value).__module__.partition(".")[0])
    release = getattr(library, "__version__", None) if is_estimator(value) else None
    return type(value).__qualname__ + (f" {release}" if release else "")


def settings_of(estimator: Any) -> dict[str, Any]:
    settings = sorted(estimator.get_params(deep=False).items())
    return {name: value for name, value in settings if name not in NEUTRAL}


def _parts(value: Any) -> Any:
    """What an object consists of; None if only its `repr` can tell."""
    if is_estimator(value):
        return settings_of(value)
    if sparse.issparse(value):
        matrix = value.tocsc()
        return matrix.shape, matrix.data, matrix.indices, matrix.indptr
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return array.tolist() if array.dtype.hasobject else array
    if isinstance(value, FunctionType):
        defaults = value.__defaults__, value.__kwdefaults__
        return value.__qualname__, value.__code__, defaults, _captured(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, np.random.RandomState):
        return value.get_state(legacy=False)
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if hasattr(value, "rvs") and hasattr(value, "dist"):  # It also holds NumPy's global generator.
        return value.dist.name, value.args, value.kwds
    return getattr(value, "__dict__", None) or None


def _captured(function: FunctionType) -> list[Any]:
    """A closure's values, but not its containers, which as a rule collect a log of its calls."""
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    return [value for value in values if not isinstance(value, list | dict | set)]


def _describe_array(array: Array) -> str:
    """In blocks of rows, so that memory order does not matter and no copy is large."""
    array, hasher = np.atleast_1d(array), blake2b(digest_size=16)
    for rows in spans(len(array), _BLOCK_CELLS // max(1, array[:1].size)):
        hasher.update(array[rows].tobytes())
    return f"<{array.dtype.str} {array.shape} {hasher.hexdigest()}>"
