"""Splitting test code into cases. It is only parsed here, never run."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from harness.contracts.problems import Case
from harness.errors import UsageError
from harness.replies import parse_or_raise

MAX_CHARACTERS = 16 << 20
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_BUILTINS = frozenset(vars(builtins))


def parse_cases(source: str, entry_point: str = "") -> tuple[Case, ...]:
    """One case for each assert that stands alone, with the imports and definitions it may need.

    From the first other statement on, the rest is one case, since it may share state. The bodies of
    `check(candidate)` and of `test…()` functions that nothing calls count as tests too.
    """
    cases, characters = [], 0
    try:
        for case in _split(parse_or_raise(source).body, [], entry_point):
            cases.append(case)
            if (characters := characters + len(case.source)) > MAX_CHARACTERS:
                raise UsageError("A problem's tests exceed 16 MiB, counting set-up once for each assert; use fewer.")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"The tests are not valid Python ({error}); write them as assert statements.") from None
    return tuple(cases)


def entry_point_of(cases: Iterable[Case]) -> str:
    """The function that the cases call most, or "" if they call none of the program's."""
    own: Counter[str] = Counter()
    shadowed: Counter[str] = Counter()  # a task may ask for a function named like a builtin
    for case in cases:
        try:
            tree = parse_or_raise(case.source)
        except SyntaxError:
            continue
        bound = {"candidate", *_bound_names(tree)}
        called = [name for name in _called_names(tree) if name not in bound]
        own.update([name for name in called if name not in _BUILTINS][:1])
        shadowed.update(called[-1:])
    return next((name for name, _ in (own or shadowed).most_common(1)), "")


def _split(statements: Sequence[ast.stmt], shared: list[str], entry_point: str) -> Iterator[Case]:
    suites = [node for node in statements if isinstance(node, ast.FunctionDef) and _is_suite(node)]
    if suites:
        called = {name for node in statements if node not in suites for name in _called_names(node)}
        suites = [suite for suite in suites if suite.name not in called]
    plain = [node for node in statements if node not in suites and not _is_inert(node)]
    shared = [*shared]
    for position, statement in enumerate(plain):
        if isinstance(statement, _DECLARATIONS):
            shared.append(ast.unparse(statement))
        elif isinstance(statement, ast.Assert):
            yield Case("\n".join([*shared, ast.unparse(statement)]), **_sides(statement.test))
        else:
            rest = plain[position:]
            checks = ast.Assert if suites else ast.Assert | ast.Call
            if any(isinstance(node, checks) for part in rest for node in ast.walk(part)):
                yield Case("\n".join([*shared, *map(ast.unparse, rest)]))
            shared += [ast.unparse(part) for part in rest if not isinstance(part, ast.Assert)]
            break
    for suite in suites:
        nodes = list(ast.walk(suite))
        argument = (entry_point or "candidate") if suite.args.args else ""
        if argument:
            _rename(nodes, suite.args.args[0].arg, argument)
        if any(type(node) in (ast.Return, ast.Nonlocal) for node in nodes):
            yield Case("\n".join([*shared, ast.unparse(suite), f"{suite.name}({argument})"]))
        else:
            yield from _split(suite.body, shared, entry_point)


def _is_suite(function: ast.FunctionDef) -> bool:
    arguments = len(function.args.args)
    named_as_one = (function.name == "check" and arguments == 1) or (function.name.startswith("test") and not arguments)
    return named_as_one and any(isinstance(n, ast.Assert) for n in ast.walk(function))


def _is_inert(statement: ast.stmt) -> bool:
    """Docstrings, and the `assert True` with which HumanEval pads its tests."""
    match statement:
        case ast.Expr(ast.Constant() | ast.Name()) | ast.Pass() | ast.Assert(ast.Constant(True)):
            return True
    return False


def _rename(nodes: Iterable[ast.AST], old: str, new: str) -> None:
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new
        elif isinstance(node, ast.arg) and node.arg == old:
            node.arg = new


def _sides(test: ast.expr) -> dict[str, str]:
    """The call under test and the expected value, as far as they can be told."""
    match test:
        case (
            ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)]), [ast.Lt() | ast.LtE()])
            | ast.Call(ast.Attribute(attr="isclose") | ast.Name("isclose"), [left, right, *_])
            | ast.Compare(left, [ast.Eq() | ast.Is()], [right])
        ):
            if not isinstance(left, ast.Call) and isinstance(right, ast.Call):
                left, right = right, left
            return {"call": ast.unparse(left), "expected": ast.unparse(right)}
        case ast.UnaryOp(ast.Not(), ast.Call() as call) | ast.Compare(ast.Call() as call) | (ast.Call() as call):
            return {"call": ast.unparse(call)}
    return {}


def _called_names(tree: ast.AST) -> list[str]:
    """Outermost first."""
    return [node.func.id for node in ast.walk(tree) if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]


def _bound_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.arg(name) | ast.Name(name, ast.Store()):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name)
    return names
