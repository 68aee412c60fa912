"""Tab-separated text has two dialects: Excel and pandas quote cells, and people and scripts write them as they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .rows import Row

Quoting = Literal["auto", "csv", "none"]

_OPENS_WITH_QUOTE = re.compile(r'(?<![^\t\n]) *+("[^\t\n]*)')
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"(?![^\t\n])')


@dataclass(frozen=True)
class _Cell:
    start: int
    end: int
    # "needless" quotes hide nothing; "doubtful" ones would hide what are whole rows without them.
    quotes: Literal["typed", "needed", "needless", "doubtful"]


def with_typed_quotes_escaped(body: str, width: int, first_row: Row) -> str:
    """The rows below the header, with cells such as `"Hello," she said` quoted as a CSV reader expects."""
    cells = list(_cells(body, width, trusts_doubtful=True))
    kinds = {cell.quotes for cell in cells}
    if "typed" not in kinds:
        if "doubtful" in kinds and "needed" not in kinds:
            start = next(cell.start for cell in cells if cell.quotes == "doubtful")
            raise first_row._replace(line=first_row.line + body.count("\n", 0, start)).error(
                "a quotation mark may join several cells into one, or be part of the text; "
                "add bench.quoting=csv or bench.quoting=none"
            )
        return body
    parts, done = [], 0
    for cell in _cells(body, width, trusts_doubtful=False):
        if cell.quotes != "needed":
            parts += [body[done : cell.start], '"', body[cell.start : cell.end].replace('"', '""'), '"']
            done = cell.end
    return "".join([*parts, body[done:]])


def _cells(body: str, width: int, *, trusts_doubtful: bool) -> Iterator[_Cell]:
    """Those that begin with a quotation mark."""
    position = 0
    while opening := _OPENS_WITH_QUOTE.search(body, position):
        cell = _Cell(*opening.span(1), "typed")
        if quoted := _QUOTED.match(body, cell.start):
            if not re.search("[\t\n]", quoted[1]) or not _lies_in_whole_rows(body, quoted, width):
                cell = _Cell(*quoted.span(), "needed" if re.search('["\t\n]', quoted[1]) else "needless")
            elif trusts_doubtful:
                cell = _Cell(*quoted.span(), "doubtful")
        yield cell
        position = cell.end


def _lies_in_whole_rows(body: str, quoted: re.Match[str], width: int) -> bool:
    end = body.find("\n", quoted.end())
    lines = body[body.rfind("\n", 0, quoted.start()) + 1 : end if end >= 0 else None].split("\n")
    return all(line.count("\t") == width - 1 for line in lines if line)
