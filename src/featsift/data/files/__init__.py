"""Files as people have them, read into tables."""

from featsift.data.files.options import Options
from featsift.data.files.reading import FileTable, read_columns, read_file, read_table

__all__ = ["FileTable", "Options", "read_columns", "read_file", "read_table"]
