"""Reading the user's own files. Every complaint names the file and the line."""

from .outputs import RecordedOutput, read_outputs
from .rows import Row, column_key
from .tables import read_table

__all__ = ["RecordedOutput", "Row", "column_key", "read_outputs", "read_table"]
