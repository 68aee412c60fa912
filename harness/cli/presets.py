"""The user's own configuration: the harness's presets, and those in `--config-dir`."""

import argparse
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from ..runner.instantiate import annotations_of
from ..runner.source import targets_in, values_in
from .usage import CONF


class Presets:
    def __init__(self, arguments: Sequence[str]) -> None:
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--config-dir", "-cd", nargs="?")
        own = parser.parse_known_args(arguments)[0].config_dir
        self._folders = [CONF, *([Path(own).expanduser()] if own else [])]
        self.flags = [f"--config-dir={own}"] if own else []
        self._typed = [argument.partition("=")[2] for argument in arguments if "._target_=" in argument]

    @cached_property
    def targets(self) -> set[str]:
        return {*targets_in(self._files), *self._typed}

    def values_of(self, option: str) -> Iterator[Any]:
        """Every value that a preset gives to an option of this name."""
        return values_in(self._files, option)

    def names(self, group: str) -> list[str]:
        """As they are typed."""
        folders = (folder / group for folder in self._folders)
        return [file.relative_to(each).with_suffix("").as_posix() for each in folders for file in each.rglob("*.yaml")]

    def having(self, group: str, option: str) -> list[str]:
        """The group's presets that set the option."""
        return sorted({file.stem for file, keys in self._files.items() if file.parent.name == group and option in keys})

    def annotations(self, option: str) -> list[Any]:
        """In every class that has an option of this name."""
        return [hints[option] for hints in self._hints if option in hints]

    @cached_property
    def _hints(self) -> list[dict[str, Any]]:
        hints = []
        for target in self.targets:
            with suppress(Exception):  # a broken class matters only to a job that builds it, which then says so
                hints.append(annotations_of(pkgutil.resolve_name(target)))
        return hints

    @cached_property
    def _files(self) -> dict[Path, Any]:
        loaded = {}
        for file in (file for folder in self._folders for file in folder.rglob("*.yaml")):
            with suppress(yaml.YAMLError, OSError):  # likewise
                loaded[file] = yaml.load(file.read_bytes(), yaml.CSafeLoader) or {}
        return loaded
