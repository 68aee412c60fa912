"""Cuts a trace into basic blocks: runs of statements that are entered at the top and left at the bottom."""

import ast
import itertools
import textwrap
from dataclasses import dataclass, field

from harness.replies import parse

from ..tracing import Event, Trace
from .context import clip

STATE_CHARACTERS = 600
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


@dataclass
class Block:
    function: str
    before: str
    after: str | None = None  # None where the trace stops short
    returned: str = ""
    raised: str = ""
    statements: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        return clip("\n".join(self.statements))


@dataclass(frozen=True)
class _Statement:
    block: int
    line: int
    source: str  # of a compound statement, only the header; empty for imports and definitions, which are not shown


def split_blocks(program: str, trace: Trace) -> list[Block]:
    """In the order in which they began. A call does not end the caller's block; the callee's blocks follow it."""
    statements = _statements_by_line(program)
    blocks: list[Block] = []
    running: dict[int, tuple[Block, list[_Statement]]] = {}  # by depth
    for previous, event in zip((None, *trace.events), trace.events, strict=False):
        if previous and event.step != previous.step + 1:
            running.clear()
        if event.kind == "call":
            running.pop(event.depth, None)
        elif event.kind != "line":
            if event.depth in running:
                _end(running.pop(event.depth)[0], event)
        elif statement := statements.get(event.line):
            if event.depth in running and not _continues(running[event.depth][1][-1], statement):
                _end(running.pop(event.depth)[0], event)
            if event.depth not in running:
                blocks.append(Block(event.function, _state(event)))
                running[event.depth] = blocks[-1], []
            block, seen = running[event.depth]
            if statement not in seen:  # one that spans lines has several events
                seen.append(statement)
                block.statements += [statement.source] if statement.source else []
    return [block for block in blocks if block.statements]


def _continues(last: _Statement, statement: _Statement) -> bool:
    """Going back up means that a `while True` has come round."""
    return statement.block == last.block and statement.line >= last.line


def _end(block: Block, event: Event) -> None:
    block.after = _state(event)
    if event.kind == "return":
        block.returned = event.value
    elif event.kind == "exception":
        block.raised = event.value


def _state(event: Event) -> str:
    return clip(", ".join(f"{variable.name} = {variable.value}" for variable in event.variables), STATE_CHARACTERS)


def _statements_by_line(program: str) -> dict[int, _Statement]:
    # A snippet may be indented, as the body of a function that its set-up opens.
    program = program if parse(program) else textwrap.dedent(program)
    tree, lines = parse(program), program.split("\n")
    found: dict[int, _Statement] = {}
    numbers = itertools.count()
    suites: list[list[ast.stmt]] = [tree.body] if tree else []
    while suites:
        block = next(numbers)
        for node in suites.pop():
            inner = _suites_of(node)
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            last = max(node.lineno, inner[0][0].lineno - 1) if inner else node.end_lineno or node.lineno
            is_shown = not isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
            source = textwrap.dedent("\n".join(lines[first - 1 : last])).rstrip() if is_shown else ""
            block = next(numbers) if isinstance(node, _LOOPS) else block
            if is_shown or not inner or last < inner[0][0].lineno:  # `def f(): return 1` is left to its body
                statement = _Statement(block, first, source)
                for line in range(first, last + 1):
                    found.setdefault(line, statement)
            suites += inner
            block = next(numbers) if inner and is_shown else block
    return found


def _suites_of(node: ast.stmt) -> list[list[ast.stmt]]:
    clauses = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    return [suite for each in clauses for name in ("body", "orelse", "finalbody") if (suite := getattr(each, name, []))]
