"""The program that a reply gives: a function, a whole script, or lines to insert."""

import ast
import re
import textwrap

from ..contracts.problems import Problem, Solution
from .assembly import Statement, assemble, statements_of, without_examples
from .blocks import Block, fenced_blocks, has_code_line, is_code, parse, without_prose
from .thoughts import after_reasoning

_READS_INPUT = re.compile(r"\b(?:file)?input\b(?! ?=(?!.{0,40}input\b))|\bstdin\b|(?:open|read)\(0")
_WRITES_OUTPUT = re.compile(r"\bprint\b|\bstdout\b|\bwrite\(")
_SUPPLIES_INPUT = re.compile(
    r"(?:String|Bytes)IO\((?!\)|.{0,80}read)|^sys\.stdin ?= ?open\(['\"](?!/dev)|\bpatch\(|\bsubprocess\."
    r"|\binput ?= ?(?!.{0,80}(?:read|stdin|open\(0))(?:lambda|iter\()",
    re.MULTILINE,
)
_PYTHON_LABELS = ("", "python", "python3", "py", "py3")
_SURROGATES = re.compile("[\ud800-\udfff]")


def read_program(problem: Problem, solution: Solution) -> str | None:
    """The whole runnable program or, for a snippet, the lines to insert. None if the reply holds no code.

    Code that does not parse is returned as written, so that running it shows the error.
    """
    if solution.failure:
        return None
    if solution.form == "program":
        text = solution.text.replace("\r\n", "\n").replace("\r", "\n")
        if problem.kind != "function" or not text.strip():
            return text if text.strip() else None
        return _function(problem, [Block(text)]) or text
    reply = _SURROGATES.sub("\ufffd", after_reasoning(solution.text))
    if problem.kind == "snippet":
        return _snippet(problem, reply)
    blocks = fenced_blocks(reply)
    if solution.truncated and len(blocks) > 1 and not blocks[-1].closed and not is_code(blocks[-1].text):
        blocks.pop()
    unfenced = [Block(re.sub(r"</?code>|\[/?PYTHON\]|\[(?:BEGIN|DONE)\]", "", reply))]
    if problem.kind == "function" and problem.entry_point:
        return _function(problem, blocks or unfenced, unfenced[0] if blocks else None)
    return _script(blocks or unfenced)


def _function(problem: Problem, blocks: list[Block], whole_reply: Block | None = None) -> str | None:
    name = re.escape(problem.entry_point)
    defines = re.compile(rf"^(?:(?:async )?def +{name} *\(|class {name}\b|{name} *=(?!=))", re.MULTILINE)
    sources = [_dedented(block.text) for block in blocks]
    given = statements_of(problem.starter) or statements_of(f"{problem.starter.rstrip()}\n    pass")
    defining = [at for at, source in enumerate(sources) if defines.search(source)]
    # A block that only repeats the signature, or rebinds the name in an example, is not the solution.
    for at in [at for at in defining if not _is_stub(sources[at], problem.entry_point)][-1:]:
        return _whole(problem, sources[at], [*reversed(sources[:at]), *sources[at + 1 :]], given)
    if given and problem.entry_point in given[-1].binds:
        for block in reversed(blocks):
            if continued := _continued(problem, block.text):
                return _whole(problem, continued, [], [])
    if whole_reply and not defining and defines.search(whole_reply.text):
        return _whole(problem, whole_reply.text, sources[::-1], given)
    code = [source for source in sources if re.search(r"^ {0,8}(?:def|class) \w", source, re.MULTILINE)]
    return _whole(problem, code[-1], [], given) if code else None


def _whole(problem: Problem, source: str, others: list[str], given: list[Statement]) -> str:
    found = statements_of(source) or statements_of(without_prose(source))
    tests = (problem.test_setup, *(case.source for case in problem.visible_tests))
    tested = frozenset[str]().union(*(statement.reads for test in tests for statement in statements_of(test)))
    main = without_examples(found, problem.entry_point, tested)
    lost = set(re.findall(r"^(?:def|class) +(\w+)", source, re.MULTILINE)).difference(*(each.binds for each in found))
    if not main or lost & {problem.entry_point}.union(*(statement.reads for statement in main)):
        return assemble([], [], given, problem.entry_point).lstrip() + source.strip("\n") + "\n"
    return assemble(main, [statements_of(without_prose(other)) for other in others], given, problem.entry_point)


def _is_stub(source: str, entry_point: str) -> bool:
    tree = parse(source)
    functions = [node for node in (tree.body if tree else ()) if getattr(node, "name", "") == entry_point]
    return bool(functions) and all(
        isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in getattr(functions[-1], "body", ())
    )


def _continued(problem: Problem, body: str) -> str | None:
    """The starter with this as the rest of its last function. Servers and chat models disturb the indentation."""
    starter, body = problem.starter.rstrip() + "\n", body.lstrip("\n")
    indented = body.startswith((" ", "\t"))
    if not indented and not re.search(r"^[ \t]{0,40}(?:return|yield)\b", body, re.MULTILINE):
        return None
    margin = re.findall(r"^[ \t]*(?=\S)", starter, re.MULTILINE)[-1] or "    "
    layouts = (body, textwrap.indent(textwrap.dedent(body), margin), margin + body.lstrip())
    whole = [source for layout in layouts if parse(source := starter + layout)]
    for source in (*whole, *(without_prose(starter + layout) for layout in layouts)):
        found = statements_of(source)
        stray_return = any(isinstance(statement.node, ast.Return) for statement in found)
        has_body = any(problem.entry_point in each.binds for each in found) and not _is_stub(
            source, problem.entry_point
        )
        if has_body and not stray_return and _returns_or_is_indented(found, problem.entry_point, indented):
            return source
    return starter + body if re.match(r"  |\t", body) and body.strip() else None


def _returns_or_is_indented(found: list[Statement], entry_point: str, indented: bool) -> bool:
    """Unindented code is a body only if it ends the function, and does more than define another."""
    function = [statement.node for statement in found if entry_point in statement.binds][-1]
    own = [node for node in getattr(function, "body", ()) if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return indented or any(isinstance(part, ast.Return | ast.Yield) for node in own for part in ast.walk(node))


def _script(blocks: list[Block]) -> str | None:
    sources = [_dedented(block.text) for block in blocks if block.label in _PYTHON_LABELS or is_code(block.text)]
    sources = [source for source in sources if has_code_line(source) or is_code(source)]
    if not sources:
        return None
    # A block that makes up its own input is a demonstration.
    own = [source for source in sources if not _does(_SUPPLIES_INPUT, source)]
    sources = own if any(_does(_READS_INPUT, source) for source in own) else sources
    roles = [(reads := _does(_READS_INPUT, source), reads and _does(_WRITES_OUTPUT, source)) for source in sources]
    at = max(range(len(sources)), key=lambda at: (roles[at], at))
    main = statements_of(sources[at])
    if not main:
        cleaned = without_prose(sources[at])
        code_lines = (sum(has_code_line(line) for line in text.split("\n")) for text in (cleaned, sources[at]))
        if len(set(code_lines)) > 1 or not (main := statements_of(cleaned)):
            return sources[at].strip("\n") + "\n"
    defined = frozenset[str]().union(*(statement.binds for statement in main))
    if all(isinstance(each.node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom) for each in main):
        later = [block for source in sources[at + 1 :] if (block := statements_of(source))]
        main += next((block for block in later if any(statement.reads & defined for statement in block)), [])
    return assemble(main, [statements_of(source) for source in reversed(sources[:at])], [], "")


def _does(action: re.Pattern[str], source: str) -> bool:
    return action.search(re.sub(r"(?<!\S)#.*", "", source)) is not None


def _snippet(problem: Problem, reply: str) -> str | None:
    """DS-1000's own cleaning, unless prose or an unlabelled fence comes before the code."""
    cleaned = _cleaned(reply)
    opening, *rest = re.split(r"```|<code>", reply, maxsplit=1)
    is_introduced = bool(rest) and bool(opening.strip()) and not is_code(opening) and not has_code_line(opening)
    if is_code(cleaned) or (cleaned.strip() and not is_introduced):
        return cleaned if is_code(cleaned) or has_code_line(textwrap.dedent(cleaned)) or rest else None
    blocks = [block.text for block in fenced_blocks(reply)] or reply.split("<code>")[1:]
    code = [text for block in blocks if is_code(text := _cleaned(re.split("BEGIN SOLUTION|SOLUTION START", block)[-1]))]
    wanted = re.findall(r"^(\w+)[\w, ]{0,80}= \.\.\. # put solution", problem.statement, re.MULTILINE)
    assigning = [text for text in code if wanted and re.search(rf"^{wanted[-1]}\b.{{0,80}}=", text, re.MULTILINE)]
    return next(iter(assigning or code), _cleaned(blocks[0]) if blocks else "") or None


def _cleaned(text: str) -> str:
    text = text.partition("</code>")[0].replace("```python", "").partition("```")[0]
    return re.split(r"(?:^|\n)END SOLUTION", text, maxsplit=1)[0].replace("<code>", "")


def _dedented(text: str) -> str:
    """Also without the space that a base model writes after "A:"."""
    text = textwrap.dedent(text) if text.lstrip("\n").startswith((" ", "\t")) else text
    return text[1:] if re.match(r" \S", text) else text
