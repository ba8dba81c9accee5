"""Which reader a file needs."""

from featsift.data.files.arff import read_arff
from featsift.data.files.contents import Contents
from featsift.data.files.delimited import read_delimited
from featsift.data.files.matrices import read_mat, read_npz
from featsift.data.files.options import Options
from featsift.data.files.source import Source

_READERS = {".arff": read_arff, ".mat": read_mat, ".npz": read_npz}


def read_contents(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """All columns of a file of any format."""
    reader = _READERS.get(source.plain_path.suffix.lower())
    return reader(source, options) if reader else read_delimited(source, options, verbatim)
