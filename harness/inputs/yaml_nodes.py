"""YAML as nodes, which know their lines and keep each value as it was typed: `answer: No` is not false."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from ..errors import UsageError
from .rows import MIB, Row, read_text

MOST_CHARACTERS = 4 * MIB
BLOCK = 'write text on indented lines after "|-"'


def read_nodes(path: Path) -> yaml.Node:
    text = read_text(path)
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{path} holds more than {MOST_CHARACTERS:,} characters; shorten it.")
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        is_unclosed = "end of stream" in str(error.problem) or "could not find" in str(error.problem)
        mark = error.context_mark if is_unclosed and error.context_mark else error.problem_mark
        raise Row(path, mark.line + 1 if mark else 1, {}).error(f"broken YAML ({error.problem}); {BLOCK}") from None
    except yaml.reader.ReaderError as error:
        raise Row(path, text.count("\n", 0, error.position) + 1, {}).error("remove the control character") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply; flatten it.") from None
    if root is None:
        raise UsageError(f"{path} is empty; `python -m harness copy` writes one to start from.")
    return root


def place_of(path: Path, node: yaml.Node) -> Row:
    return Row(path, node.start_mark.line + 1, {})


def named(path: Path, node: yaml.Node, what: str) -> Iterator[tuple[str, Row, yaml.Node]]:
    """Each name, its place and its value."""
    if not isinstance(node, yaml.MappingNode):
        raise place_of(path, node).error(f'expected {what}, each as "name: value"')
    lines: dict[str, int] = {}
    for key, value in node.value:
        name, place = text_of(path, key, "a name"), place_of(path, key)
        if name in lines:
            raise place.error(f"{name[:40]!r} is also on line {lines[name]}; keep one")
        lines[name] = place.line
        yield name, place, value


def text_of(path: Path, node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise place_of(path, node).error(f"{what} reads as a list or mapping; {BLOCK}")
    return str(node.value)
