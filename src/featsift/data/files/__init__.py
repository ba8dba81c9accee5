"""Files as people have them, read into tables."""

from featsift.data.files.reading import read_file, read_table

__all__ = ["read_file", "read_table"]
