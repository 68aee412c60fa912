"""A program as a tree of functions. It is only parsed here, never run."""

import ast

from harness.replies import statements_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_STREAMS = frozenset({"input", "stdin", "open", "print", "stdout"})


def helpers_of(program: str, entry_point: str, most: int) -> list[str]:
    """The functions that the entry point leads to, leaves first. A script's root is the script itself."""
    body = statements_of(program)
    uses = {node.name: _names(node) for node in body if isinstance(node, _FUNCTIONS)}
    script = [name for node in body if not isinstance(node, _DEFINITIONS) for name in _names(node)]
    seen, order = {entry_point}, []

    def visit(names: list[str]) -> None:
        for name in names:
            if name in uses and name not in seen and len(seen) <= most:
                seen.add(name)
                visit(uses[name])
                order.append(name)

    visit(uses.get(entry_point, []) if entry_point else script)
    return order


def without_streams(script: str) -> str:
    """The imports, and the definitions and constants that depend on no input or output, which asserts can test."""
    body = [node for node in statements_of(script) if isinstance(node, (*_IMPORTS, *_DEFINITIONS, *_ASSIGNMENTS))]
    users: dict[str, list[ast.stmt]] = {}
    for node in body:
        for name in _names(node):
            users.setdefault(name, []).append(node)
    dropped: set[ast.stmt] = set()
    waiting = list(_STREAMS)
    while waiting:
        for user in users.pop(waiting.pop(), ()):
            if user not in dropped:
                dropped.add(user)
                waiting += _bound(user)
    lines = script.split("\n")
    return "\n".join(_text(lines, node) for node in body if node not in dropped) + "\n"


def definition(program: str, name: str) -> str | None:
    node = _definitions(statements_of(program)).get(name)
    return _text(program.split("\n"), node) if node else None


def merge(program: str, patch: str, name: str) -> str:
    """The program with the patch's definitions. Whatever is new goes just above `name`, which both define."""
    body, lines, patch_lines = statements_of(program), program.split("\n"), patch.split("\n")
    old, known = _definitions(body), {_text(lines, node) for node in body}
    replacements: dict[str, str] = {}
    new = []
    for node in statements_of(patch):
        text = _text(patch_lines, node)
        if isinstance(node, _DEFINITIONS) and node.name in old:
            replacements[node.name] = text
        elif text not in known:
            new.append(text)
    replacements[name] = "\n\n".join([*new, replacements[name]])
    for replaced in sorted(replacements, key=lambda each: -old[each].lineno):
        lines[_span(old[replaced])] = [replacements[replaced]]
    return "\n".join(lines)


def _definitions(body: list[ast.stmt]) -> dict[str, ast.stmt]:
    return {node.name: node for node in body if isinstance(node, _DEFINITIONS)}


def _names(node: ast.stmt) -> list[str]:
    """The globals and attributes that it reads."""
    parts = list(ast.walk(node))
    names = [part for part in parts if isinstance(part, ast.Name)]
    local: set[str] = set()
    if isinstance(node, _FUNCTIONS):
        local = {part.arg for part in parts if isinstance(part, ast.arg)}
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    read = [name.id for name in names if isinstance(name.ctx, ast.Load) and name.id not in local]
    return read + [part.attr for part in parts if isinstance(part, ast.Attribute) and part.attr in _STREAMS]


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, _DEFINITIONS):
        return [node.name]
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]


def _span(node: ast.stmt) -> slice:
    return slice(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1, node.end_lineno)


def _text(lines: list[str], node: ast.stmt) -> str:
    """Cut by column too, since simple statements may share a line."""
    own = [line.encode() for line in lines[_span(node)]]
    own[-1] = own[-1][: node.end_col_offset]
    return b"\n".join(own)[node.col_offset :].decode()
