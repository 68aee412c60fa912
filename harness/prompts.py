"""Prompts live in YAML files of named Jinja templates."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import jinja2
import yaml

_SHORT = 4000  # characters


class Prompts:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _templates(self) -> jinja2.Environment:
        return jinja2.Environment(
            loader=jinja2.DictLoader(yaml.safe_load(self.path.read_text(encoding="utf-8"))),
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
        return self._templates.get_template(name).render(values)

    _remembered = lru_cache(maxsize=1024)(_render)
