"""Which reader a file needs: its content decides first, since names often lie."""

import re
from collections.abc import Callable
from dataclasses import fields

from featsift.data.files.arff import read_arff
from featsift.data.files.contents import Contents
from featsift.data.files.delimited import read_delimited
from featsift.data.files.excel import read_excel
from featsift.data.files.matrices import read_mat, read_npz
from featsift.data.files.options import Options
from featsift.data.files.parquet import read_parquet
from featsift.data.files.source import Source
from featsift.data.files.svmlight import read_svmlight

Reader = Callable[..., Contents]

_BOM = rb"(?:\xef\xbb\xbf)?"
_BY_CONTENT: dict[bytes, Reader] = {
    rb"PAR1[\x00-\x08\x15]": read_parquet,
    rb"MATLAB \d\.\d MAT-file": read_mat,
    rb"(?s)PK\x03\x04.{26}[^\0]*?\.npy": read_npz,
    rb"(?s)PK\x03\x04.{26}(?:\[Content_Types|_rels/|docProps/|xl/|mimetype)": read_excel,
    rb"\xd0\xcf\x11\xe0": read_excel,
    _BOM + rb"(?:\s|%[^\r\n]*+)*+@(?i:relation)\s": read_arff,
    # A first row may have a label alone.
    _BOM + rb"(?:\s|#[^\r\n]*+)*+(?:[-+.,\deE]++\s++)*+(?:qid:\d+\s+)?"
    rb"(?<![^\s])\d+:[-+.\deE]+(?:\s|$)": read_svmlight,
}
_BY_SUFFIX: dict[str, Reader] = {
    ".arff": read_arff,
    ".mat": read_mat,
    ".npz": read_npz,
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], read_excel),
    **dict.fromkeys([".svm", ".svmlight", ".libsvm"], read_svmlight),
}
_FOREIGN = {
    rb"PK\x03\x04|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar": "an archive: unpack it first",
    _BOM + rb"\s*<(?i:\?xml|!doctype|html|table)": "HTML or XML: save the table as CSV",
    _BOM + rb'\s*(?:\[\s*)?\{\s*"': "JSON: save the table as CSV",
    _BOM + rb"version https://git-lfs": "a Git LFS pointer: fetch the file with git lfs pull",
    rb"\x93NUMPY": "a single array: save X and y with numpy.savez",
    rb"ARROW1|SQLite format|\x89HDF|\x89PNG|%PDF|\x80[\x02-\x05]|\xff\xd8\xff": (
        "in no format that is read: save the table as CSV or Parquet"
    ),
}
_OPTIONS: dict[Reader, set[str]] = {
    read_arff: {"encoding"},
    read_svmlight: {"encoding"},
    read_excel: {field.name for field in fields(Options)} - {"separator", "encoding"},
    read_delimited: {field.name for field in fields(Options)} - {"sheet"},
}


def read_contents(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """All columns of a file of any format; with `verbatim`, cells are not interpreted."""
    reader = reader_for(source)
    check_options(source, options)
    if verbatim and reader in (read_delimited, read_excel, read_arff):
        return reader(source, options, verbatim=True)
    return reader(source, options)


def check_options(source: Source, options: Options) -> None:
    """Refuse an option that would have no effect."""
    usable = options_for(source)
    for field in fields(options):
        if getattr(options, field.name) != field.default and field.name not in usable:
            raise ValueError(f"{field.name}= does not apply to a file of this format.")


def options_for(source: Source) -> set[str]:
    """The reading options that apply to this file's format."""
    return _OPTIONS.get(reader_for(source), set())


def reader_for(source: Source) -> Reader:
    """The function that reads this file."""
    if source.is_folder:
        return read_parquet
    head = source.head(1 << 16)
    for start, reader in _BY_CONTENT.items():
        if re.match(start, head):
            return reader
    if named := _BY_SUFFIX.get(source.plain_path.suffix.lower()):
        return named
    for start, advice in _FOREIGN.items():
        if re.match(start, head):
            raise ValueError(f"It is {advice}.")
    return read_delimited
