"""A session's own modules, compiled once in the warm parent and imported as the package `guest` in each fork."""

import ast
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

PACKAGE = "guest"


class CompiledGuest:
    def __init__(self, modules: list[tuple[str, str]]) -> None:
        self._first = f"{PACKAGE}.{modules[0][0]}"
        self._code = {f"{PACKAGE}.{name}": _prepare(name, source) for name, source in modules}

    def load(self) -> ModuleType:
        if PACKAGE not in sys.modules:
            package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
            package.__path__ = []
            sys.meta_path.insert(0, self)
        return importlib.import_module(self._first)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._code else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._code[module.__name__], vars(module))


def _prepare(name: str, source: str) -> CodeType | str:
    """Runs none of the module, but imports the standard modules that it will."""
    try:
        tree = ast.parse(source)
        code = compile(tree, f"<{PACKAGE}.{name}>", "exec")
    except (SyntaxError, ValueError):
        return source  # to fail in the session that imports it
    for imported in _top_level_imports(tree):
        if imported.partition(".")[0] in sys.stdlib_module_names:
            with suppress(ImportError):
                importlib.import_module(imported)
    return code


def _top_level_imports(tree: ast.Module) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            yield statement.module
