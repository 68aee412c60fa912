"""`method.prompts=FILE`: one flat file of templates, which stand in for those of a method's several files."""

import re
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..contracts.problems import Problem
from ..errors import UsageError
from ..prompts import Prompts, Templates
from .rows import Row
from .yaml_nodes import named, read_nodes, text_of

_PROBLEM_HAS = {*(field.name for field in fields(Problem)), *(name for name in dir(Problem) if name[0] != "_")}
_ASKING = ("question", "task", "problem.statement")
_HEADING = """\
# Jinja templates. Change any, and delete the rest if you like: one that is left out stays as it is.
# Each may use the values named above it.
"""


@dataclass(frozen=True)
class _Own:
    text: str
    place: Row  # of its first line

    def at(self, line: int) -> Row:
        return self.place._replace(line=self.place.line + line - 1)

    def error(self, line: int, cause_and_fix: str) -> UsageError:
        return self.at(line).error(cause_and_fix.removesuffix("."))


class _Replaced(Templates):
    """A run folder from anyone can name such a file, so its templates reach nothing beyond their values."""

    def __init__(self, ours: Templates, own: Mapping[str, _Own]) -> None:
        super().__init__(
            {**ours.texts, **{name: each.text for name, each in own.items()}}, ImmutableSandboxedEnvironment
        )
        self._own = own

    def render(self, name: str, /, **values: Any) -> str:
        try:
            return super().render(name, **values)
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
            own = self._own.get(name) or next(iter(self._own.values()))
            line = frames[0].lineno or 1 if frames and name in self._own else 1
            raise own.error(line, f"the template failed ({str(error)[:200]})") from None


def read_prompts(path: Path, files: Sequence[Prompts]) -> tuple[dict[Path, Templates], dict[str, str]]:
    """The templates that replace those of each file, and the user's texts by name."""
    known, texts = dict(_names(files)), {}
    own: dict[Prompts, dict[str, _Own]] = {}
    for name, place, node in named(path, read_nodes(path), "templates"):
        place.require_known("template", name, known)
        prompts, its_name = known[name]
        texts[name] = text_of(path, node, f"the template {name}")
        first_line = node.start_mark.line + 1 + (getattr(node, "style", None) in ("|", ">"))
        own.setdefault(prompts, {})[its_name] = _Own(texts[name], place._replace(line=first_line))
    replaced: dict[Path, Templates] = {}
    for prompts, templates in own.items():
        replaced[prompts.path] = _Replaced(prompts.templates, templates)
        for template in templates.values():
            _check_syntax(template, replaced[prompts.path])
        for name, template in templates.items():
            _check_values(name, template, replaced[prompts.path], prompts.templates)
    return replaced, texts


def starting_prompts(files: Sequence[Prompts]) -> str:
    """The files as they are written, comments included, joined into one that `read_prompts` takes."""
    names = {place: name for name, place in _names(files)}
    parts = [_HEADING]
    for prompts in files:
        lines = prompts.path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
        for name, place, _ in named(prompts.path, read_nodes(prompts.path), "templates"):
            values = ", ".join(sorted(each for each in _used(name, prompts.templates) if "." not in each))
            renamed = lines[place.line - 1].replace(name, names[prompts, name], 1)
            lines[place.line - 1] = f"# Values: {values}\n{renamed}" if values else renamed
        parts.append("\n".join(lines) + "\n")
    return "\n".join(parts)


def _names(files: Sequence[Prompts]) -> Iterator[tuple[str, tuple[Prompts, str]]]:
    """Where two files have one name, the later file's is `coding.task`."""
    taken: set[str] = set()
    for prompts in files:
        for name in prompts.templates.texts:
            yield f"{prompts.path.stem}.{name}" if name in taken else name, (prompts, name)
            taken.add(name)


def _used(name: str, templates: Templates, seen: frozenset[str] = frozenset()) -> set[str]:
    """The values that a template and those it includes use, and the attributes of `problem` among them."""
    tree = templates.environment.parse(templates.texts[name])
    used = meta.find_undeclared_variables(tree) | {f"problem.{node.attr}" for node in _of_problem(tree)}
    included = {each for each in meta.find_referenced_templates(tree) if each} - seen - {name}
    return used.union(*(_used(each, templates, seen | {name}) for each in included))


def _of_problem(tree: nodes.Template) -> Iterator[nodes.Getattr]:
    return (node for node in tree.find_all(nodes.Getattr) if getattr(node.node, "name", "") == "problem")


def _check_syntax(own: _Own, templates: Templates) -> None:
    try:
        templates.environment.compile(own.text)
        tree = templates.environment.parse(own.text)
    except jinja2.TemplateSyntaxError as error:
        fix = "to show braces as they are, put them between {% raw %} and {% endraw %}"
        raise own.error(error.lineno, f"broken template ({str(error.message).removesuffix('.')}); {fix}") from None
    except (RecursionError, SyntaxError):
        raise own.error(1, "the template is nested too deeply; flatten it") from None
    for included in meta.find_referenced_templates(tree):
        if included not in templates.texts:
            raise own.error(_line_of(str(included), own.text), f"there is no template {included!r} to include")


def _check_values(name: str, own: _Own, theirs: Templates, ours: Templates) -> None:
    offered, used = _used(name, ours), _used(name, theirs)
    values = {each for each in offered if "." not in each}
    known = values | ({f"problem.{each}" for each in _PROBLEM_HAS} if "problem" in values else set())
    for value in sorted(used - known):
        if not known:
            raise own.error(_line_of(value, own.text), f"{name} is given no values, and so not {value!r}")
        own.at(_line_of(value, own.text)).require_known("value", value, known if "." in value else values)
    for value in sorted(known):
        if found := re.search(rf"(?<!{{){{ *{re.escape(value)} *}}(?!}})", own.text):
            line = own.text.count("\n", 0, found.start()) + 1
            raise own.error(line, f"{found[0]} would be sent as it is; write {{{{ {value} }}}}")
    for value in (value for value in _ASKING if value in offered and value not in used):
        raise own.error(1, f"{name} would leave out the problem; add {{{{ {value} }}}}")


def _line_of(word: str, text: str) -> int:
    found = re.search(rf"{{[{{%][^}}]*?\b({re.escape(word)})\b", text)
    return text.count("\n", 0, found.start(1)) + 1 if found else 1
