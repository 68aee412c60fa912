"""The interpreters whose variables last from one block of code to the next. Their modules run inside the sandbox."""

from pathlib import Path

from harness import Guest

from . import cells, recursive

PLAIN = Guest.of(Path(cells.__file__))
RECURSIVE = Guest.of(Path(recursive.__file__), Path(cells.__file__))
