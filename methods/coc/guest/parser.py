"""Parse a program, turning each line that is not Python into one that always fails."""

import ast
import re
import warnings
from dataclasses import dataclass
from types import CodeType

FILENAME = "<program>"
RUNTIME = "__coc__"  # the builtin through which a rewritten program reaches the interpreter
MAX_CHARACTERS = 100_000
MAX_UNPARSABLE = 50

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"""|\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\Z)'''
    r"""|"(?:\\.|[^\\"\n])*+"?|'(?:\\.|[^\\'\n])*+'?|\#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)
_NAMES = r"[^\W\d]\w*+(?:, *+[^\W\d]\w*+)*+"
_HEADER = re.compile(rf"((?:if|elif|while|for {_NAMES} in) )(.+)(:)")
_STATEMENT = re.compile(rf"(return |{_NAMES} *+(?:: *+\w++ *+)?[-+*/]?=(?!=) *+|)(.+)()")


@dataclass(frozen=True)
class Program:
    tree: ast.Module
    lines: list[str]
    unparsable: dict[int, str]  # what was written, by line number


def parse(source: str, *, recover: bool) -> Program:
    """Raises `SyntaxError` when the block structure cannot be told, or for any fault without `recover`."""
    if len(source) > MAX_CHARACTERS:
        raise SyntaxError(f"the program is longer than {MAX_CHARACTERS:,} characters")
    lines = re.split(r"\r\n?|\n", source)
    unparsable: dict[int, str] = {}
    while True:
        try:
            compile_quietly("\n".join(lines))  # finds more than parsing does, such as a stray `return`
            return Program(ast.parse("\n".join(lines)), lines, unparsable)
        except SyntaxError as error:
            if not recover or isinstance(error, IndentationError) or not error.lineno:
                raise
            first, last = _statement_around(lines, min(error.lineno, len(lines)) - 1)
            written = " ".join(line.strip() for line in lines[first : last + 1]).strip()
            if not written or first + 1 in unparsable or len(unparsable) == MAX_UNPARSABLE:
                raise
            unparsable[first + 1] = written
            stand_in = lines[first][: _indent(lines[first])] + _stand_in(written, error.msg)
            lines[first : last + 1] = [stand_in] + [""] * (last - first)


def compile_quietly(source: str | ast.Module) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(source, FILENAME, "exec", dont_inherit=True)


def unparsable_text(node: ast.AST) -> str | None:
    """What was written where `node` stands in, if it is a stand-in."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(name), "unparsable"), [ast.Constant(str(text)), _]) if name == RUNTIME:
            return text
    return None


def _stand_in(written: str, message: str) -> str:
    """Keep a header's keyword and an assignment's targets, so that the model is asked for the right thing."""
    if "outside function" in message:
        opening, rest, closing = "", written, ""
    else:
        parts = _HEADER.fullmatch(written) or _STATEMENT.fullmatch(written)
        assert parts
        opening, rest, closing = parts.groups()
    return f"{opening}{RUNTIME}.unparsable({rest.strip()!r}, {message!r}){closing}"


def _statement_around(lines: list[str], index: int) -> tuple[int, int]:
    """The first and last of the lines that brackets, strings or backslashes join to the given one."""
    first = current = depth = 0
    for token in _TOKEN.findall("\n".join(lines) + "\n"):
        if token == "\n" and not depth:
            if current >= index:
                return first, current
            first = current + 1
        elif token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
        current += token.count("\n")

    # Something was never closed, so only indentation says where the statement ends.
    last = first = min(first, index)
    while not lines[last].rstrip().endswith(":") and last + 1 < len(lines):
        if _indent(lines[last + 1]) <= _indent(lines[first]):
            break
        last += 1
    return first, last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
