"""A fingerprint of the code behind a method or benchmark, so that an edit is noticed without a new `version`."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from ..digests import digest

_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def values_in(config: Any, option: str) -> Iterator[Any]:
    """Of every option of this name, at any depth."""
    if isinstance(config, Mapping):
        yield from [config[option]] if option in config else []
        config = list(config.values())
    for value in config if isinstance(config, list | tuple) else ():
        yield from values_in(value, option)


def targets_in(config: Any) -> set[str]:
    return set(map(str, values_in(config, "_target_")))


def source_digest(names: Iterable[str]) -> str:
    """Of the modules that hold these dotted names, and of all that they import but for other people's libraries."""
    waiting = list(names)
    own = {name.partition(".")[0] for name in waiting} | {"harness"}
    seen: set[str] = set()
    sources: dict[Path, bytes] = {}
    while waiting:
        if (name := waiting.pop().replace(":", ".")) in seen:
            continue
        seen.add(name)
        package, _, _ = name.rpartition(".")
        waiting += [package] if package else []
        path = _file_of(name, own)
        if path is None or path in sources:
            continue
        sources[path] = path.read_bytes()
        imports, runs_guests = imports_of(sources[path], name if path.stem == "__init__" else package)
        waiting += imports
        if runs_guests:  # they are read as files, never imported
            beside = [*path.parent.glob("guest*/*.py"), *path.parent.glob("*.py")]
            sources |= {
                file.with_suffix(".guest"): file.read_bytes()
                for file in beside
                if file.parent != path.parent or file.name.encode() in sources[path]
            }
    return digest(sorted(source.decode(errors="replace") for source in sources.values()))[:16]


def _file_of(name: str, own: set[str]) -> Path | None:
    """Found without importing anything."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names:
        return None
    file, _ = _found(name)
    if file is None or not file.endswith(".py"):
        return None
    path = Path(file)
    return path if top in own or not any(map(path.is_relative_to, _LIBRARIES)) else None


def _found(name: str) -> tuple[str | None, list[str]]:
    """A module's file, and a package's folders."""
    if module := sys.modules.get(name):
        return vars(module).get("__file__"), list(vars(module).get("__path__", ()))
    package, _, _ = name.rpartition(".")
    spec = PathFinder.find_spec(name.rpartition(".")[2], _found(package)[1] if package else None)
    return (spec.origin, list(spec.submodule_search_locations or ())) if spec else (None, [])


@lru_cache(maxsize=512)
def imports_of(source: bytes, package: str) -> tuple[list[str], bool]:
    """What a module imports, wherever it does so, and whether it makes a `Guest` from files."""
    names: list[str] = []
    try:
        waiting: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):
        return names, False
    while waiting:
        match waiting.pop():
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases, level=level) if level <= len(package.split(".")) * bool(
                package
            ):
                parent = resolve_name("." * level + (module or ""), package)
                names += [f"{parent}.{alias.name}" for alias in aliases]
            case node if not isinstance(node, ast.expr):
                waiting += ast.iter_child_nodes(node)
    return names, b"Guest.of(" in source
