"""`selection.json`: a selection that outlives the process, and the transformer it loads as."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import BoolArray, IntArray
from featsift.assessment.json_values import as_json
from featsift.assessment.result import Assessment
from featsift.data.files.atomic import write_text
from featsift.data.files.options import Options
from featsift.data.table import Table
from featsift.selectors.base import BaseSelector

FORMAT = "featsift-selection"
#: Raised only when a reader of the last version would misread a file; new keys do not raise it.
VERSION = 1


@dataclass(kw_only=True, eq=False, repr=False)
class SavedSelection(SelectorMixin, BaseEstimator):
    """A finished selection as a transformer. `fit` chooses nothing, so it can be cloned.

    The attributes are the keys of `selection.json`, which docs/command-line.md describes.
    """

    selected: list[str]
    columns: list[str]
    by_name: bool = True
    left_out: dict[str, str] = field(default_factory=dict)
    task: str | None = None
    target: list[str] = field(default_factory=list)
    method: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    interrupted: bool = False
    reading: dict[str, Any] = field(default_factory=dict)
    command: str | None = None
    assessment: dict[str, Any] | None = None

    @property
    def selected_(self) -> IntArray:
        """Positions of the selected columns, best first."""
        position_of = {name: position for position, name in enumerate(self.columns)}
        return np.array([position_of[name] for name in self.selected], dtype=np.intp)

    @property
    def support_(self) -> BoolArray:
        return np.isin(np.arange(len(self.columns)), self.selected_)

    @property
    def n_features_in_(self) -> int:
        return len(self.columns)

    @property
    def feature_names_in_(self) -> Any:
        if not self.by_name:
            raise AttributeError("The selection was made on a table without column names.")
        return np.array(self.columns, dtype=object)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check that X has the selected columns."""
        self._locate(Table.wrap(X))
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns in their original order; those of a frame are found by name."""
        table = Table.wrap(X)
        return table.take(columns=self._locate(table))

    def _locate(self, table: Table) -> IntArray:
        columns = np.flatnonzero(self.support_)
        if self.by_name and table.labels is not None:
            return table.locate([self.columns[column] for column in columns], "The selection")
        if table.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {table.shape[1]} columns, but the selection was made among "
                f"{len(self.columns)}, and there are no names to match."
            )
        return columns

    def _get_support_mask(self) -> BoolArray:
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"SavedSelection({len(self.selected)} of {len(self.columns)} columns)"


def save_selection(
    selector: Any,
    path: str | os.PathLike[str],
    *,
    assessment: Assessment | None = None,
    target: str | Sequence[str] = (),
    columns: Sequence[str] | None = None,
    left_out: Mapping[str, str] | None = None,
    reading: Mapping[str, Any] | None = None,
    command: str | None = None,
) -> None:
    """Write a fitted selector's choice as JSON, whole or not at all.

    Parameters
    ----------
    selector : fitted selector of featsift
    path : str or path-like
    assessment : Assessment, optional
        What `assess` said about the selector.
    target : str or list of str, optional
        The names of the target columns.
    columns : list of str, optional
        All columns of the table, where the selector was given only some of them.
    left_out : dict, optional
        Why it was not given the others, by name.
    reading : dict, optional
        The options that `read_table` needed; `featsift apply` takes them up.
    command : str, optional
        How to repeat the run.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.datasets import load_iris
    >>> from featsift import MRMR, load_selection, save_selection
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "selection.json")
    ...     save_selection(MRMR(n_features_to_select=1).fit(X, y), path)
    ...     list(load_selection(path).transform(X))
    ['petal length (cm)']
    """
    if not isinstance(selector, BaseSelector):
        raise TypeError(f"save_selection takes a featsift selector, not {type(selector).__name__}.")
    check_is_fitted(selector)
    names, seed = selector._names, selector.random_state
    saved = SavedSelection(
        selected=[names[column] for column in selector.selected_],
        columns=list(names if columns is None else columns),
        by_name=selector._labels is not None,
        left_out=dict(left_out or {}),
        task=selector.task_,
        target=[target] if isinstance(target, str) else list(target),
        method=type(selector).__name__,
        parameters=as_json(selector)["parameters"],
        seed=int(seed) if isinstance(seed, int | np.integer) else None,
        interrupted=selector.interrupted_,
        reading=as_json(reading or {}),
        command=command,
        assessment=None if assessment is None else as_json(assessment.to_dict()),
    )
    _check(saved)
    heading = {"format": FORMAT, "version": VERSION, "featsift_version": version("featsift")}
    document = heading | {key.name: getattr(saved, key.name) for key in fields(saved)}
    write_text(path, json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def load_selection(path: str | os.PathLike[str]) -> SavedSelection:
    """Open a `selection.json`, or the folder that holds one, as a transformer. No code is run.

    Raises
    ------
    ValueError
        If the file is no selection, is damaged, or comes from a newer featsift.
    """
    path = Path(path).expanduser()
    path = path / "selection.json" if path.is_dir() else path
    try:
        return _parse(path.read_bytes())
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _parse(content: bytes) -> SavedSelection:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is no selection.json, or a damaged one ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("It is no selection of featsift's; `featsift select --out` writes one.")
    found = document.get("version")
    if type(found) is not int or found < 1:
        raise ValueError(f"Its format version must be a whole number from 1, not {found!r}.")
    if found > VERSION:
        raise ValueError(
            f"It has format version {found}, and this featsift reads up to {VERSION}: upgrade."
        )
    known = {key.name: document[key.name] for key in fields(SavedSelection) if key.name in document}
    required: dict[str, Any] = {"selected": None, "columns": None}
    saved = SavedSelection(**required | known)
    _check(saved)
    return saved


def _check(saved: SavedSelection) -> None:
    """People edit the list of selected columns by hand."""
    for key in ("selected", "columns", "target"):
        names = getattr(saved, key)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"{key!r} must be a list of column names.")
        if len(set(names)) < len(names):
            raise ValueError(f"{key!r} has a name twice.")
    if unknown := sorted(set(saved.selected).difference(saved.columns)):
        raise ValueError(f"'selected' has {unknown[0]!r}, which is not among 'columns'.")
    if not isinstance(saved.by_name, bool) or not isinstance(saved.reading, dict):
        raise ValueError("'by_name' must be true or false, and 'reading' an object.")
    known = {key.name for key in fields(Options)}
    Options.of({name: value for name, value in saved.reading.items() if name in known})
