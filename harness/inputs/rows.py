"""One row of a user's file, and the limits on such files."""

import gzip
import json
import math
import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError, require_known
from .saved_structures import saved_structure

MIB = 2**20
MOST_FILE_BYTES = 512 * MIB
MOST_ROW_CHARACTERS = 16 * MIB
MOST_ROWS = 1_000_000
MOST_NESTING = 32
HEADER_WITHIN_LINES = 30


class TypedFloat(float):
    """A JSON number that remembers its spelling, since the id 1.10 is not the id 1.1."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


@dataclass(frozen=True)
class Formatted:
    """A spreadsheet's number or date."""

    shown: str
    exact: str

    def __str__(self) -> str:
        return self.shown


@dataclass(frozen=True)
class Unusable:
    """A cell that is a mistake only if its column is used."""

    cause_and_fix: str


class Row(NamedTuple):
    path: Path
    line: int  # where it starts, from 1
    cells: Mapping[str, Any]  # by `column_key`
    unit: str = "line"  # "row" where the file's lines do not tell rows apart
    delimiter: str = ""
    names: tuple[str, ...] = ()  # of its columns, as the file spells them

    @property
    def place(self) -> str:
        return f"{self.unit} {self.line}"

    def error(self, cause_and_fix: str) -> UsageError:
        return UsageError(f"{self.path}, {self.place}: {cause_and_fix}.")

    def require_known(self, what: str, name: str, known: Collection[str]) -> None:
        try:
            require_known(what, [name], known)
        except UsageError as error:
            raise self.error(str(error).removesuffix(".")) from None

    def has(self, column: str) -> bool:
        return column_key(column) in self.cells

    def cell(self, column: str) -> Any:
        return self.cells.get(column_key(column))

    def typed(self, column: str) -> str:
        """As `text`, but a number keeps its zeros: 1.10 and 17.0 stay so."""
        cell = self.cell(column)
        return cell.typed if isinstance(cell, TypedFloat) else self.text(column)

    def text(self, column: str) -> str:
        """A single value as text: 17 and 17.0 give "17", and an absent or null one gives ""."""
        return self.text_of(column, self.cell(column))

    def structure(self, column: str) -> list[Any] | dict[Any, Any] | None:
        """The list or object in a cell, be it a real one or one saved as text."""
        cell = self.cell(column)
        return saved_structure(cell) if isinstance(cell, str) else cell if isinstance(cell, list | dict) else None

    def texts(self, column: str) -> list[str]:
        """A list of values, or a single one."""
        listed = self.structure(column)
        return [self.text_of(column, item) for item in (listed if isinstance(listed, list) else [self.cell(column)])]

    def text_of(self, column: str, value: Any) -> str:
        """Of a cell, or of a part of one."""
        if type(value) is str and value.isascii():
            return value.replace("\r\n", "\n")
        if value is None:
            return ""
        if isinstance(value, Unusable):
            raise self.error(f'"{column}" {value.cause_and_fix}')
        if isinstance(value, list | dict | bytes):
            found = "a list" if isinstance(value, list) else "an object" if isinstance(value, dict) else "binary data"
            raise self.error(f'"{column}" holds {found}; give one text or number')
        if isinstance(value, float) and math.isnan(value):
            return ""
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        return str(value).encode(errors="replace").decode().replace("\r\n", "\n")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Makes "Hidden Tests", "hiddenTests" and "hidden_tests" one column."""
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()


def row_of(path: Path, line: int, pairs: Iterable[tuple[str, Any]], unit: str = "line", delimiter: str = "") -> Row:
    names, values = [*zip(*pairs, strict=True)] or ((), ())
    names, keys = _named(names)
    row = Row(path, line, cells := dict(zip(keys, values, strict=True)), unit, delimiter, names)
    if len(cells) < len(keys) or "" in cells:
        cells.clear()
        for name, key, value in zip(names, keys, values, strict=True):
            if key and cells.setdefault(key, value) is not value and cells[key] != value:
                raise row.error(f'"{name[:40]}" is given twice, with different values; keep one')
    return row


@lru_cache(maxsize=16)
def _named(names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """One copy for all the rows that have these names, and their keys."""
    return names, tuple(map(column_key, names))


def read_text(path: Path, encoding: str | None = None, *, fix: str = "save it as UTF-8") -> str:
    """In Unicode, by its byte-order mark, unless told otherwise: a guessed code page garbles text in silence."""
    data = _read_bytes(path)
    try:
        return data.decode(encoding or json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except LookupError:
        raise UsageError(f"There is no encoding called {encoding!r}; use a name such as cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Row(path, line, {}).error(f"the text is not {encoding or 'UTF-8'}; {fix}") from None


def _read_bytes(path: Path) -> bytes:
    """Unzipped, if the name ends in .gz."""
    try:
        check_size(path, path.stat().st_size)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MOST_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from error
    check_size(path, len(data))
    return data


def unreadable(path: Path, error: Exception) -> UsageError:
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return UsageError(f"Cannot read {path} ({cause}); check the path and the file.")


def check_size(path: Path, size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise UsageError(f"{path} holds more than {MOST_FILE_BYTES // MIB} MiB; split it into smaller files.")


def too_long(row: Row) -> UsageError:
    return row.error(f"the row is longer than {MOST_ROW_CHARACTERS:,} characters; shorten or remove it")


def too_deep(row: Row) -> UsageError:
    return row.error(f"the row is nested more than {MOST_NESTING} levels deep; flatten it")


def too_many_rows(path: Path) -> UsageError:
    return UsageError(f"{path} holds more than {MOST_ROWS:,} rows; split it into smaller files.")


def collected(path: Path, rows: Iterable[Row]) -> list[Row]:
    found: list[Row] = []
    for row in rows:
        if len(found) == MOST_ROWS:
            raise too_many_rows(path)
        found.append(row)
    if not found:
        raise UsageError(f"{path} holds no rows; add at least one.")
    return found
