"""Files as people have them, read into tables."""

from featsift.data.files.options import Options
from featsift.data.files.reading import FileTable, read_columns, read_file, read_table
from featsift.data.files.roles import Study, read_study

__all__ = ["FileTable", "Options", "Study", "read_columns", "read_file", "read_study", "read_table"]
