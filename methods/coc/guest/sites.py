"""What is known about each step of a program before it runs."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .parser import RUNTIME

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Site:
    """A simple statement, or the header of a compound one."""

    line: int
    source: str
    asked: str = ""  # the line that the model simulates if Python fails; empty if there is no such line
    result: str = ""  # for an expression, the name under which the model gives its value
    targets: dict[str, str] = field(default_factory=dict)  # names the model must give, each with its type or ""
    reads: tuple[str, ...] = ()
    binds: tuple[str, ...] = ()
    mutates: tuple[str, ...] = ()  # may change in place
    within: tuple[int, ...] = ()  # the branches and loops around it, by site number
    governs: tuple[str, ...] = ()  # assigned somewhere under this header
    number: int = 0


def names_read(node: ast.AST) -> tuple[str, ...]:
    names = [part.id for part in _walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)]
    if isinstance(node, ast.AugAssign):
        names += roots([node.target])
    return _unique(name for name in names if name != RUNTIME)


def names_bound(*nodes: ast.AST) -> tuple[str, ...]:
    parts = (part for node in nodes for part in _walk(node))
    return _unique(part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store))


def names_mutated(*nodes: ast.AST) -> tuple[str, ...]:
    changed: list[ast.expr] = []
    for part in (part for node in nodes for part in _walk(node)):
        match part:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                changed.append(part)
            case ast.AugAssign(target) | ast.Expr(ast.Call(ast.Attribute(target))):
                changed.append(target)
    return roots(changed)


def roots(targets: Iterable[ast.expr]) -> tuple[str, ...]:
    """`a` and `b` for `a[i], *b`. An attribute has none, since a literal cannot replace its object."""
    found: list[str] = []
    for target in targets:
        match target:
            case ast.Name(name):
                found.append(name)
            case ast.Subscript(inner) | ast.Starred(inner):
                found += roots([inner])
            case ast.Tuple(parts) | ast.List(parts):
                found += roots(parts)
    return _unique(found)


def assignment_targets(node: ast.stmt) -> dict[str, str]:
    match node:
        case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
            return {name: declared_type(value) or ast.unparse(annotation)}
        case ast.Assign(targets, value):
            whole = {target.id for target in targets if isinstance(target, ast.Name)}
            return {name: declared_type(value) if name in whole else "" for name in roots(targets)}
        case ast.AugAssign(target) | ast.AnnAssign(target, value=ast.expr()):
            return dict.fromkeys(roots([target]), "")
    return {}


def declared_type(value: ast.expr) -> str:
    keywords = value.keywords if isinstance(value, ast.Call) else []
    return next((ast.unparse(keyword.value) for keyword in keywords if keyword.arg == "ret_type"), "")


def suspends(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in _walk(node))


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """In source order, without the bodies of definitions or the variables of comprehensions."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, ast.comprehension):
            waiting += reversed([part.iter, *part.ifs])
        elif not isinstance(part, _DEFINITIONS):
            waiting += reversed(list(ast.iter_child_nodes(part)))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
