"""Prompts live in YAML files of named Jinja templates."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import jinja2
import yaml

_SHORT = 4000  # characters


class Templates:
    """Texts by name, which may include each other."""

    def __init__(self, texts: Mapping[str, str], kind: type[jinja2.Environment] = jinja2.Environment) -> None:
        self.texts = texts
        self.environment = kind(
            loader=jinja2.DictLoader(texts),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def render(self, name: str, /, **values: Any) -> str:
        """Exemplars are rendered again for every problem, so short texts are remembered."""
        if all(type(value) is int or (type(value) is str and len(value) < _SHORT) for value in values.values()):
            return self._remembered(name, **values)
        return self._render(name, **values)

    def _render(self, name: str, /, **values: Any) -> str:
        return self.environment.get_template(name).render(values)

    _remembered = lru_cache(maxsize=1024)(_render)


_replaced: ContextVar[Mapping[Path, Templates] | None] = ContextVar("replaced", default=None)
_made: list["Prompts"] = []


class Prompts:
    """A method's. If `path` is among the method's `files`, then `method.prompts=FILE` can replace them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        _made.append(self)

    @cached_property
    def templates(self) -> Templates:
        return Templates(yaml.safe_load(self.path.read_text(encoding="utf-8")))

    def render(self, name: str, /, **values: Any) -> str:
        return ((_replaced.get() or {}).get(self.path) or self.templates).render(name, **values)


def prompts_at(path: Path) -> Prompts | None:
    return next((prompts for prompts in reversed(_made) if prompts.path == path), None)


def reread_prompts() -> None:
    """For a process that outlives an edit."""
    for prompts in _made:
        vars(prompts).pop("templates", None)


@contextmanager
def replacing(templates: Mapping[Path, Templates]) -> Iterator[None]:
    """In this task and those that it starts."""
    token = _replaced.set(templates)
    try:
        yield
    finally:
        _replaced.reset(token)
