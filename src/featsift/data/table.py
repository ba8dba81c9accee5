"""The caller's container, sliced without changing its kind or its dtypes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2.dependencies import is_pandas_dataframe
from scipy import sparse
from sklearn.utils import check_array

from featsift.arrays import ALL, Index, IntArray
from featsift.data.by_name import polars_columns
from featsift.parameters import suggest

_MANY_COLUMNS = 200
DEFAULT_LIBRARY = "polars"
LAZY_ADVICE = (
    "UnivariateSelector, MRMR, TwoStageFilter, InformationSelector, PGGFE and the searches with "
    "LinearRegression or Ridge read Dask input by partition. For any other method, compute a "
    "sample of the rows, or the columns that one of these keeps."
)


@dataclass(frozen=True, eq=False)
class Table:
    """An array, a sparse matrix or a data frame; `frame` is None unless it is the last."""

    native: Any
    frame: nw.DataFrame[Any] | None
    given_names: list[Any] | None = None

    @classmethod
    def wrap(cls, X: Any, names: list[str] | None = None) -> "Table":
        """Check that X is a table with rows and columns; `names` name those of a bare matrix."""
        if isinstance(X, cls):
            return X
        if is_lazy(X):
            raise TypeError(f"X is a Dask collection, which this step cannot read. {LAZY_ADVICE}")
        if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
            return cls(X, None, names)  # The checks below would take a tenth of a small fit.
        frame = None if sparse.issparse(X) else nw.from_native(_relabelled(X), pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            raise TypeError("X is a lazy frame: collect it first.")
        if isinstance(frame, nw.DataFrame):
            if 0 in frame.shape:
                raise ValueError(f"X is empty: its shape is {frame.shape}.")
            return cls(X, frame)
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(float), np.nan)
        elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
            X = np.array(X, dtype=object)  # NumPy would turn the numbers beside text into text.
        array = check_array(
            X, accept_sparse=["csr", "csc"], dtype=None, ensure_all_finite=False, input_name="X"
        )
        return cls(array, None, names)

    @property
    def shape(self) -> tuple[int, int]:
        return self.native.shape

    @cached_property
    def labels(self) -> list[Hashable] | None:
        """A frame's column labels, which pandas does not require to be text."""
        return list(self.frame.columns) if self.frame is not None else self.given_names

    @cached_property
    def names(self) -> list[str]:
        """Column names for people: the labels as text, or x0, x1, ..."""
        if self.labels is None:
            return [f"x{column}" for column in range(self.shape[1])]
        return [str(label) for label in self.labels]

    @property
    def library(self) -> str:
        """The frame library in which results go back to the caller."""
        return DEFAULT_LIBRARY if self.frame is None else self.frame.implementation.value

    def take(self, rows: Index = ALL, columns: Index = ALL) -> Any:
        """Rows and columns by position, in a container of the original kind."""
        if self.frame is None:
            return take(self.native, rows, columns)
        if self.library == "pandas":
            return self.native.iloc[:, columns].iloc[rows]
        if isinstance(columns, slice):
            return self.frame[:, columns][rows].to_native()
        if len(columns) == 0:
            return self.frame[rows].drop(self.frame.columns).to_native()
        if self.library == "polars":
            labels = self.labels or []
            return polars_columns(self.native, [labels[column] for column in columns])[rows, :]
        return self.frame[:, columns][rows].to_native()

    def part(self, rows: Index = ALL, columns: Index = ALL) -> "Table":
        """`take` as a table, in which a bare matrix keeps the names that it was given."""
        names = self.given_names and np.array(self.given_names, dtype=object)[columns].tolist()
        return Table.wrap(self.take(rows, columns), names)

    def shuffled(self, columns: IntArray, order: IntArray) -> Any:
        """A container like this one, in which only these columns have their rows in `order`."""
        if self.library == "pandas":  # Its labels need not be text, and its index would realign.
            result = self.native.copy(deep=False)
            for column in columns.tolist():
                result.isetitem(column, result.iloc[order, column].set_axis(result.index))
            return result
        if self.frame is not None:
            return self.frame.with_columns(*self.frame[order, columns].iter_columns()).to_native()
        if sparse.issparse(self.native):
            result = self.native.tocoo(copy=True)
            moves = np.isin(result.col, columns)
            result.row[moves] = np.argsort(order)[result.row[moves]]
            return result.asformat(self.native.format)
        result = self.native.copy()
        result[:, columns] = take(self.native, order, columns)
        return result

    def locate(self, wanted: Any, parameter: str) -> IntArray:
        """Positions of the columns that `parameter` gives by name or by index."""
        if isinstance(wanted, str | Integral):
            wanted = [wanted]
        wanted, positions = list(wanted), []
        by_name = {name: position for position, name in enumerate(self.names)} if wanted else {}
        for column in wanted:
            if isinstance(column, str):
                if column not in by_name:
                    hint = suggest(column, by_name)
                    raise ValueError(f"{parameter} names {column!r}, which is no column.{hint}")
                positions.append(by_name[column])
            elif isinstance(column, bool) or not isinstance(column, Integral):
                raise TypeError(f"{parameter} takes column names or indices, not {column!r}.")
            elif -len(by_name) <= int(column) < len(by_name):
                positions.append(int(column) % len(by_name))
            else:
                raise ValueError(f"{parameter} has index {column}; X has {len(by_name)} columns.")
        return np.array(positions, dtype=np.intp)

    def match(self, labels: Sequence[Hashable]) -> IntArray:
        """Positions in this frame of columns that another frame had."""
        position_of = dict(zip(self.labels or [], count()))
        absent = [label for label in labels if label not in position_of]
        if absent:
            raise ValueError(f"X lacks columns seen in fit: {', '.join(map(repr, absent))}.")
        return np.array([position_of[label] for label in labels], dtype=np.intp)


def _relabelled(X: Any) -> Any:
    """narwhals walks through pandas' labels, which is twenty times slower if Arrow holds them."""
    if not (is_pandas_dataframe(X) and X.shape[1] > _MANY_COLUMNS and X.columns.dtype == "str"):
        return X
    view = X.copy(deep=False)
    view.columns = X.columns.astype(object)
    return view


def is_lazy(X: Any) -> bool:
    """Whether X is a Dask collection; Dask is not imported to tell."""
    return type(X).__module__.partition(".")[0] == "dask"


def take(matrix: Any, rows: Index = ALL, columns: Index = ALL) -> Any:
    """Rows and columns of a dense or sparse matrix, with no larger matrix made on the way."""
    if sparse.issparse(matrix):
        by_column = matrix.format == "csc"
        return matrix[:, columns][rows] if by_column else matrix[rows][:, columns]
    if isinstance(rows, slice) or isinstance(columns, slice):
        return matrix[rows, columns]
    return matrix[np.ix_(rows, columns)]


def new_table(columns: Mapping[str, Any], library: str = DEFAULT_LIBRARY) -> Any:
    """A data frame of `library` from named columns."""
    backend = nw.Implementation.from_string(library)
    return nw.from_dict(columns, backend=backend).to_native()  # type: ignore[arg-type]
