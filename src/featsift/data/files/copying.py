"""Some columns of one file as another file, with their values unchanged."""

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from featsift.data.files import writers
from featsift.data.files.contents import Contents, find_columns, quoted_columns
from featsift.data.files.excel import read_excel
from featsift.data.files.formats import check_options, reader_for
from featsift.data.files.options import Options
from featsift.data.files.parquet import copy_parquet, read_parquet
from featsift.data.files.remembered import read_remembering
from featsift.data.files.source import Source, decode, naming
from featsift.data.files.svmlight import only_columns, read_svmlight

_DECIMAL_COMMA = r"^[^\w]*[0-9. ]*[0-9],[0-9]"
_FORMATS = {
    **{f".{name}": name for name in ("csv", "tsv", "parquet", "xlsx", "arff", "svmlight")},
    **{".txt": "csv", ".pq": "parquet", ".svm": "svmlight", ".libsvm": "svmlight"},
}
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


@dataclass(frozen=True)
class Copy:
    """What was written, and the remembered reading options that it took."""

    n_rows: int
    n_columns: int
    reused: dict[str, Any]


def format_of(out: Path) -> str:
    """The format that a file's name asks for."""
    suffix = (out.with_suffix("") if out.suffix.lower() in _PACKERS else out).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(
            f"{out}: the name must end in .csv, .tsv, .parquet, .xlsx, .arff or .svm, which "
            ".gz, .bz2 or .xz may follow."
        )
    return _FORMATS[suffix]


def copy_columns(
    path: Path,
    columns: Sequence[str],
    file: BinaryIO,
    name: Path,
    *,
    among: Sequence[str] = (),
    by_name: bool = True,
    target: Sequence[str] = (),
    also: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> Copy:
    """Write `columns` of `path`, then those that `also` matches, in the format of `name`.

    They were chosen `among` these. Unless `by_name`, their positions there count, in the file less
    its `target`. `remembered` are the reading options that another file needed.
    """
    kind = format_of(name)

    def pick(available: list[str], own_target: Callable[[], list[str]] = list) -> list[str]:
        if by_name:
            names = find_columns(columns, available, "The selection", patterns=False, others=among)
        else:
            names = _by_position(available, columns, among, target or own_target())
        names = list(dict.fromkeys(names + find_columns(also, available, "keep=")))
        if not names:
            raise ValueError("The selection kept no column, so there is nothing to write.")
        return names

    with naming(path):
        source = Source.at(path)
        reader = reader_for(source)
        if kind == "svmlight" and reader is not read_svmlight:
            raise ValueError("Only a svmlight file can be written as one: write .csv or .parquet.")
        if kind == "parquet" and reader is read_parquet:
            check_options(source, Options.of(dict(options or {})))
            with _packed(file, name) as stream:
                return Copy(*copy_parquet(source, pick, stream), {})
        verbatim = kind in ("csv", "tsv") or (kind == "xlsx" and reader is read_excel)
        contents, given, reused = read_remembering(
            source, columns if by_name else (), verbatim, options or {}, remembered or {}
        )
        names = pick(contents.names, contents.own_target)
    with _packed(file, name) as stream:
        if kind == "svmlight":
            stream.write(only_columns(decode(source.head(), given.encoding), names).encode())
        else:
            _write(_frame(contents, names), stream, kind, contents, _needs_bom(source, given))
    return Copy(contents.n_rows, len(names), reused)


def _by_position(
    available: list[str], columns: Sequence[str], among: Sequence[str], target: Sequence[str]
) -> list[str]:
    features = [name for name in available if name not in target]
    if len(features) != len(among):
        raise ValueError(
            f"The selection was made among {len(among)} columns without names, so the file needs "
            f"as many besides its target, not {len(features)}."
        )
    name_for = dict(zip(among, features, strict=True))
    return [name_for[column] for column in columns]


def _write(frame: pl.DataFrame, file: BinaryIO, kind: str, origin: Contents, bom: bool) -> None:
    if kind == "parquet":
        frame.write_parquet(file)
    elif kind == "xlsx":
        writers.write_workbook(frame, file)
    elif kind == "arff":
        writers.write_arff(frame, file)
    else:
        writers.write_delimited(frame, file, "\t" if kind == "tsv" else _separator(origin), bom)


def _separator(origin: Contents) -> str:
    """Whoever has decimal commas has a spreadsheet that expects semicolons."""
    columns = quoted_columns(origin.frame) if origin.separator == ";" else []
    return ";" if any(column.str.contains(_DECIMAL_COMMA).any() for column in columns) else ","


def _frame(contents: Contents, names: list[str]) -> pl.DataFrame:
    """A sparse file's numbers are all held as floats, though it says 1 and not 1.0."""
    frame = contents.take(names, dense=True)
    if contents.matrix is None:
        return frame
    return pl.DataFrame({column.name: _whole_if_exact(column.alias("")) for column in frame})


def _whole_if_exact(column: pl.Series) -> pl.Series:
    is_whole = column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**53)).all()
    return column.cast(pl.Int64) if is_whole else column


def _needs_bom(source: Source, options: Options) -> bool:
    """Excel shows UTF-8 rightly only behind this mark; files from other programs get none."""
    if options.encoding:
        return not codecs.lookup(options.encoding).name.startswith("utf-8")
    marks = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
    return not source.is_folder and source.head(3).startswith(marks)


@contextmanager
def _packed(file: BinaryIO, name: Path) -> Iterator[BinaryIO]:
    """polars would write past a packing stream, straight to the file below it."""
    pack = _PACKERS.get(name.suffix.lower())
    buffer = io.BytesIO()
    yield buffer if pack else file
    if pack:
        file.write(pack(buffer.getvalue()))
