from types import SimpleNamespace

from featsift.data.files.formats import read_contents
from featsift.data.files.options import Options
from featsift.data.files.source import Source, naming


def read_columns(path, verbatim=False, **options):
    """All columns of a file as `X`, with their `names`; none is taken for the target."""
    with naming(path):
        contents = read_contents(Source.at(path), Options.of(options), verbatim)
        return SimpleNamespace(X=contents.take(contents.names), names=contents.names)
