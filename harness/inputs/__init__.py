"""Reading the user's own files. Every complaint names the file and the line."""

from .alignment import read_aligned_outputs
from .rows import Formatted, Row, column_key
from .tables import read_table
from .typed_quotes import Quoting

__all__ = ["Formatted", "Quoting", "Row", "column_key", "read_aligned_outputs", "read_table"]
