"""`method.exemplars=FILE`: a list for every task, or one for each task that it names. YAML, or any table."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from ..contracts.problems import FileExemplar
from .rows import Row, column_key, row_of
from .tables import read_table
from .yaml_nodes import named, place_of, read_nodes, text_of

EVERY_TASK = ""
_PARTS = ("question", "reasoning", "program", "simulated", "answer")
_MOST_VALUES = 100_000  # in `simulated`, where aliases could make a few lines into billions
_HEADING = """\
# Each exemplar needs a question and an answer, and whichever of reasoning and program the method shows.
# `simulated` holds the value of each step of the program that calls an undefined function.
"""


def read_exemplars(path: Path, tasks: Collection[str]) -> dict[str, tuple[FileExemplar, ...]]:
    """By task, or under `EVERY_TASK`."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    found: dict[str, list[FileExemplar]] = {}
    for row in _yaml_rows(path, tasks) if is_yaml else read_table(path, (*_PARTS, "task")):
        task = row.typed("task").strip()
        row.require_known("task", task, [*tasks] if task else [task])
        found.setdefault(task, []).append(_exemplar(row, "\n" if is_yaml else None))
    return {task: tuple(exemplars) for task, exemplars in found.items()}


def starting_exemplars(by_task: Mapping[str, Sequence[FileExemplar]]) -> str:
    """As `read_exemplars` takes them."""
    lists = {
        task: [{part: value for part in _PARTS if (value := getattr(each, part))} for each in exemplars]
        for task, exemplars in by_task.items()
    }
    first, *others = lists.values()
    shown = first if all(other == first for other in others) else lists
    return _HEADING + yaml.dump(shown, Dumper=_Readable, allow_unicode=True, sort_keys=False, width=2**30)


class _Readable(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml_rows(path: Path, tasks: Collection[str]) -> Iterator[Row]:
    root = read_nodes(path)
    is_by_task = isinstance(root, yaml.MappingNode)
    for task, place, listed in named(path, root, "tasks") if is_by_task else [(EVERY_TASK, place_of(path, root), root)]:
        if not isinstance(listed, yaml.SequenceNode) or not listed.value:
            raise place.error('expected a list of exemplars, each starting with "- question:"')
        place.require_known("task", task, [*tasks] if task else [task])
        for entry in listed.value:
            cells: list[tuple[str, Any]] = [("task", task)]
            for name, where, node in named(path, entry, "an exemplar's parts"):
                where.require_known("part", part := column_key(name), _PARTS)
                cells.append((part, _values(where, node) if part == "simulated" else text_of(path, node, name)))
            yield row_of(path, place_of(path, entry).line, cells)


def _values(place: Row, node: yaml.Node) -> Any:
    try:
        values = yaml.constructor.SafeConstructor().construct_document(node)
        if next(islice(json.JSONEncoder().iterencode(values), _MOST_VALUES, None), None) is None:
            return values
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        pass
    raise place.error("simulated takes a short list of plain values; put a date in quotes")


def _exemplar(row: Row, padding: str | None) -> FileExemplar:
    """A YAML block ends in a newline, and a cell may have stray spaces."""
    for part in (part for part in ("question", "answer") if not row.text(part).strip()):
        raise row.error(f'the exemplar has no "{part}"; add it')
    simulated = row.structure("simulated") if row.cell("simulated") not in (None, "") else []
    if not isinstance(simulated, list):
        raise row.error('"simulated" is not a list; write it like [true, "fruit"]')
    texts = row.text("question"), row.typed("answer"), row.text("reasoning"), row.text("program")
    question, answer, reasoning, program = (text.strip(padding) for text in texts)
    return FileExemplar(
        question, answer, reasoning, program, simulated=tuple(simulated), place=f"{row.path}, {row.place}"
    )
