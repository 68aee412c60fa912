"""Rows from JSON Lines, a JSON list, or an object that holds one list."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .rows import MOST_NESTING, MOST_ROW_CHARACTERS, Row, TypedFloat, column_key, read_text, row_of, too_deep, too_long

_GAP = re.compile(r"[\s,\ufeff]*")


class _Object(dict[str, Any]):
    """Remembers repeated keys, where `json` would keep the last in silence."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def json_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """`columns` tell a row from an object that wraps the rows."""
    text = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_Object, parse_float=TypedFloat, strict=False)
    keys = set(map(column_key, columns))
    start = _after_gap(text, 0)
    in_list = text.startswith("[", start)
    start = _after_gap(text, start + in_list)
    line, previous_line, counted, number = 1, 0, 0, 0
    while start < len(text) and not (in_list and text[start] == "]"):
        line, counted, number = line + text.count("\n", counted, start), start, number + 1
        here = Row(path, number, {}, "row") if line == previous_line else Row(path, line, {})
        value, end = _value(decoder, text, start, here)
        following = _after_gap(text, end)
        if number == 1 and following == len(text) and (inner := _wrapped_rows(value, keys)):
            yield from (_row(item, Row(path, at, {}, "row")) for at, item in enumerate(inner, start=1))
        elif end - start > MOST_ROW_CHARACTERS:
            raise too_long(here)
        else:
            yield _row(value, here)
        start, previous_line = following, line
    if in_list and (start == len(text) or _after_gap(text, start + 1) < len(text)):
        raise Row(path, line, {}).error("the file is not one whole JSON list; write one JSON object on each line")


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _value(decoder: json.JSONDecoder, text: str, start: int, here: Row) -> tuple[Any, int]:
    beyond = start + MOST_ROW_CHARACTERS
    if ".json" not in here.path.suffixes and beyond < len(text) and text.find("\n", start, beyond + 1) < 0:
        raise too_long(here)
    try:
        return decoder.raw_decode(text, start)
    except RecursionError:
        raise too_deep(here) from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise here.error(f"broken JSON ({error.msg.removesuffix(' at')} at {where}); mend or remove the row") from None
    except ValueError:
        raise here.error("a number has too many digits; put it in quotes") from None


def _wrapped_rows(value: Any, keys: set[str]) -> list[Any]:
    if not isinstance(value, dict) or keys & set(map(column_key, value)):
        return []
    lists = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    return lists[0] if len(lists) == 1 else []


def _row(value: Any, here: Row) -> Row:
    if not isinstance(value, _Object):
        raise here.error('the row is not a JSON object; write it as {"name": value, ...}')
    level: list[Any] = [value]
    for _ in range(MOST_NESTING):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        if not (level := [child for child in children if isinstance(child, list | dict)]):
            break
    else:
        raise too_deep(here)
    if sum(len(cell) for cell in value.values() if isinstance(cell, str)) > MOST_ROW_CHARACTERS:
        raise too_long(here)
    pairs = ((name, dict(cell) if isinstance(cell, dict) else cell) for name, cell in value.pairs)
    return row_of(here.path, here.line, pairs, here.unit)
