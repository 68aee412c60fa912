"""Putting one program together from the statements of several blocks, without the examples that call it."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .blocks import parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DEMONSTRATES = frozenset({"print", "input", "exit", "quit", "__name__", "doctest", "unittest", "pytest"})
_TEST_NAME = re.compile(r"_?(?:run_)?[Tt]est|main$")


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with the comments and blank lines above it."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    changes: frozenset[str]  # names whose objects it alters
    reads: frozenset[str]


def statements_of(source: str) -> list[Statement]:
    tree = parse(source)
    lines = source.split("\n")
    found, done = [], 0
    body = tree.body if tree else []
    for node, following in zip(body, [*body[1:], None], strict=False):
        end = node.end_lineno or node.lineno
        shares_line = node.lineno <= done or (following is not None and following.lineno == end)
        if shares_line:
            own = [line.encode() for line in lines[node.lineno - 1 : end]]
            own[-1] = own[-1][: node.end_col_offset]
            text = b"\n".join(own)[node.col_offset :].decode()
        else:
            text = "\n".join(lines[done:end])
        found.append(Statement(node, text, _binds(node), _changes(node), _reads(node)))
        done = end
    return found


def without_examples(block: list[Statement], entry_point: str, tested: frozenset[str]) -> list[Statement]:
    """Definitions, and whatever sets up a name that they or the tests read."""
    wanted = {
        statement
        for statement in block
        if isinstance(statement.node, _DEFINITIONS) and not _TEST_NAME.match(statement.node.name)
    }
    callers = _callers(block, entry_point)
    providers: dict[str, list[Statement]] = defaultdict(list)
    alters = {each.node.name: _altered_by(each.node) for each in block if isinstance(each.node, ast.FunctionDef)}
    defined = False
    for statement in block:
        if isinstance(statement.node, (*_DEFINITIONS, *_IMPORTS)) or entry_point in statement.binds:
            names = statement.binds
        elif statement.reads & callers or isinstance(statement.node, ast.Assert):
            names = statement.binds - tested - vars(builtins).keys() if _is_assignment(statement) else frozenset()
        else:
            # An example's `list = [1, 2]` would hide the built-in from the function above it.
            names = statement.binds | statement.changes | _effects(statement.node, alters)
            names -= vars(builtins).keys() if defined else set()
            names -= statement.changes if statement.reads & _DEMONSTRATES and defined else set()
        if _is_standard_import(statement) or _raises_recursion_limit(statement):
            wanted.add(statement)
        for name in names:
            providers[name].append(statement)
        defined |= entry_point in statement.binds
    wanted |= _needed({entry_point, *tested}.union(*(statement.reads for statement in wanted)), providers)
    return [statement for statement in block if statement in wanted]


def assemble(main: list[Statement], others: list[list[Statement]], given: list[Statement], entry_point: str) -> str:
    """`main` after the starter's statements (`given`) and what it needs from other blocks, the first preferred."""
    repeated = {statement.text.strip() for statement in main}
    redefined = {entry_point}.union(*(each.binds for each in main if isinstance(each.node, _DEFINITIONS)))
    given = [
        statement
        for statement in given
        if statement.text.strip() not in repeated
        and not (isinstance(statement.node, _DEFINITIONS) and statement.binds <= redefined)
    ]
    settled = {entry_point}.union(*(statement.binds for statement in (*given, *main)))
    providers: dict[str, list[Statement]] = defaultdict(list)
    for block in others:
        for statement in block:
            hidden = vars(builtins).keys() if _is_assignment(statement) else set()
            if entry_point not in statement.reads or isinstance(statement.node, _DEFINITIONS):
                for name in (statement.binds | statement.changes) - settled - hidden:
                    providers[name].append(statement)
        settled.update(*(statement.binds for statement in block))
    needed = _needed({"*"}.union(*(statement.reads for statement in main)), providers)
    borrowed = [statement for block in reversed(others) for statement in block if statement in needed]
    program = sorted((*given, *borrowed, *main), key=lambda each: getattr(each.node, "module", "") != "__future__")
    return "\n".join(statement.text for statement in program).strip("\n") + "\n"


def _needed(names: Iterable[str], providers: dict[str, list[Statement]]) -> set[Statement]:
    needed: set[Statement] = set()
    waiting = list(names)
    while waiting:
        for statement in providers.pop(waiting.pop(), ()):
            if statement not in needed:
                needed.add(statement)
                waiting.extend(statement.reads)
    return needed


def _callers(block: list[Statement], entry_point: str) -> set[str]:
    """The entry point, and the definitions that lead to it."""
    readers: dict[str, list[str]] = defaultdict(list)
    for statement in block:
        if isinstance(statement.node, _DEFINITIONS):
            for name in statement.reads:
                readers[name].append(statement.node.name)
    callers, waiting = set(), [entry_point]
    while waiting:
        callers.add(name := waiting.pop())
        waiting.extend(readers.pop(name, ()))
    return callers


def _effects(node: ast.stmt, functions: dict[str, frozenset[str]]) -> frozenset[str]:
    """The globals that a call such as `fill(table)` may alter, given those that each function alters."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name), arguments)) if name in functions:
            return functions[name].union(*map(_loaded, arguments))
    return frozenset()


def _altered_by(function: ast.FunctionDef) -> frozenset[str]:
    shared = {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
    return frozenset(shared.union(*map(_changes, function.body))) & _reads(function)


def _raises_recursion_limit(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and "setrecursionlimit(" in statement.text


def _is_assignment(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign | ast.AnnAssign)


def _is_standard_import(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.ImportFrom):
        return "*" in statement.binds or (node.module or "").partition(".")[0] in sys.stdlib_module_names
    return isinstance(node, ast.Import) and all(
        alias.name.partition(".")[0] in sys.stdlib_module_names for alias in node.names
    )


def _own_scope(root: ast.AST) -> Iterator[ast.AST]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
            waiting.extend(ast.iter_child_nodes(node))


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, _DEFINITIONS):
        return node.name
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else None


def _binds(statement: ast.stmt) -> frozenset[str]:
    return frozenset(filter(None, map(_bound_by, _own_scope(statement))))


def _changes(statement: ast.stmt) -> frozenset[str]:
    names = set()
    for node in _own_scope(statement):
        stores = isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
        calls_method = isinstance(node, ast.Expr) and isinstance(getattr(node.value, "func", None), ast.Attribute)
        if stores or calls_method:
            while isinstance(node, ast.Expr | ast.Attribute | ast.Subscript | ast.Call):
                node = node.func if isinstance(node, ast.Call) else node.value
            names.add(getattr(node, "id", ""))
    return frozenset(names - {""})


def _reads(statement: ast.stmt) -> frozenset[str]:
    """The global names that it uses."""
    if isinstance(statement, ast.ClassDef):
        parts = (*statement.bases, *statement.keywords, *statement.decorator_list)
        return frozenset().union(*map(_reads, statement.body), *map(_loaded, parts))
    if not isinstance(statement, _FUNCTIONS):
        return _loaded(statement)
    local = set(map(_bound_by, (*_own_scope(statement.args), *(n for s in statement.body for n in _own_scope(s)))))
    shared = {name for node in ast.walk(statement) if isinstance(node, ast.Global) for name in node.names}
    outside = map(_loaded, (statement.args, *statement.decorator_list))
    return (_loaded(statement) - local - _inner_names(statement)).union(shared, *outside)


def _inner_names(function: ast.stmt) -> set[str | None]:
    """Variables of comprehensions and arguments of lambdas."""
    scopes = (
        node.target if isinstance(node, ast.comprehension) else node.args
        for node in ast.walk(function)
        if isinstance(node, ast.comprehension | ast.Lambda)
    )
    return {_bound_by(node) for scope in scopes for node in _own_scope(scope)}


def _loaded(root: ast.AST) -> frozenset[str]:
    return frozenset(
        node.id for node in ast.walk(root) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    )
