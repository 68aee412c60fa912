"""Finding the code in a reply. Code is parsed here, and never run."""

import ast
import re
import warnings
from dataclasses import dataclass

MOST_CODE = 100_000
"""Characters of one block that are parsed. A longer one is handed on as it is."""
_MOST_BLOCKS = 64
_MOST_REPAIRS = 24

_FENCE = re.compile(r"(?P<before>.*?)(?P<marks>```+|^ *~~~+) ?(?P<label>[\w+#.-]*)(?P<after>.*)")
_CODE_LINE = re.compile(
    r"^(?:(?:async )?def \w|class \w|import \w|from [\w.]{1,80} import |@\w|(?:for|while|if|with|try)\b.{0,300}:$"
    r"|[\w.\[\]]{1,80}(?:, ?\w{1,40}){0,9}(?:: [\w\[\], ]{1,60})? ?=|[\w.]{1,80}\()",
    re.MULTILINE,
)
_CONTINUES = re.compile(r"[\s)\]}#]|$|(?:else|elif|except|finally)\b")
_NEW_QUESTION = re.compile(r"(?:Q|Question|Problem):")


@dataclass(frozen=True)
class Block:
    text: str
    label: str = ""
    closed: bool = True


def parse(source: str, most: float = MOST_CODE) -> ast.Module | None:
    if len(source) > most:
        return None
    try:
        return parse_or_raise(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def statements_of(source: str, most: float = MOST_CODE) -> list[ast.stmt]:
    return tree.body if (tree := parse(source, most)) else []


def is_code(text: str) -> bool:
    """Whether it is Python that does something, at whatever indentation. A lone word parses, but is prose."""
    tree = parse(text) or parse(f"if True:\n{text}")
    idle = (ast.Name, ast.Constant)
    return tree is not None and any(
        not (isinstance(node, ast.Expr) and isinstance(node.value, idle))
        and not (isinstance(node, ast.AnnAssign) and node.value is None)
        for node in tree.body
    )


def has_code_line(text: str) -> bool:
    return _CODE_LINE.search(text) is not None


def fenced_blocks(reply: str) -> list[Block]:
    """In order, counting one whose fence the prompt opened and one that is never closed."""
    blocks: list[Block] = []
    lines: list[str] = []
    opener: re.Match[str] | None = None
    for line in reply.split("\n"):
        fence = _FENCE.fullmatch(line) if len(line) < 2000 and ("```" in line or "~~~" in line) else None
        if opener is None and blocks and _NEW_QUESTION.match(line):
            break
        if fence is None or (opener is not None and not _ends(opener, fence)):
            lines.append(line)
        elif opener is not None:
            blocks.append(_block([*lines, fence["before"]], opener))
            lines, opener = [], fence if fence["label"] else None
        elif "```" in fence["after"]:
            blocks.append(Block(line[fence.end("marks") :].partition("```")[0].removeprefix("python").strip()))
        elif not blocks and _was_open(before := "\n".join([*lines, fence["before"]]), fence):
            blocks.append(Block(before))
            lines, opener = [], fence if fence["label"] else None
        elif not fence["before"].strip() or not fence["after"].strip():
            lines, opener = [], fence
        else:
            lines.append(line)
    if opener is not None:
        blocks.append(Block(_block(lines, opener).text, opener["label"].lower(), closed=False))
    blocks = [block for block in blocks if block.text.strip()][-_MOST_BLOCKS:]
    while sum(len(block.text) for block in blocks if len(block.text) <= MOST_CODE) > 2 * MOST_CODE:
        del blocks[0]
    return blocks


def without_prose(text: str) -> str:
    """The top-level statements that parse. Sentences, printed output and a cut-off ending go."""
    if len(text) > MOST_CODE:
        return ""
    lines = text.split("\n")
    for _ in range(min(_MOST_REPAIRS, 3 * MOST_CODE // (len(text) + 1))):
        try:
            parse_or_raise("\n".join(lines))
        except SyntaxError as error:
            start = min(error.lineno or 1, len(lines)) - 1
            # "Expected an indented block" points past the statement at fault.
            start -= start > 0 and "expected an indented block" in error.msg
            while start > 0 and _CONTINUES.match(lines[start]):
                start -= 1
            end = next((at for at in range(start + 1, len(lines)) if _CODE_LINE.match(lines[at])), len(lines))
            del lines[start:end]
        except (ValueError, RecursionError, MemoryError):
            break
        else:
            return "\n".join(lines)
    return ""


def parse_or_raise(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # replies and data sets are full of invalid escapes
        return ast.parse(source)


def _ends(opener: re.Match[str], fence: re.Match[str]) -> bool:
    """A fence that is indented further, shorter or followed by code lies in a string or comment."""
    marks, before = fence["marks"].strip(), fence["before"]
    if not marks.startswith(opener["marks"].strip()):
        return False
    if before.strip():
        return not fence["label"] and not fence["after"].strip() and not before.lstrip().startswith("#")
    return len(before) <= _indentation(opener) + 3


def _was_open(before: str, fence: re.Match[str]) -> bool:
    if is_code(before):
        return True
    last_line = before.rstrip().rpartition("\n")[2]
    return not fence["label"] and last_line.startswith((" ", "\t")) and not last_line.endswith((":", "."))


def _indentation(opener: re.Match[str]) -> int:
    return 0 if opener["before"].strip() else len(opener["before"])


def _block(lines: list[str], opener: re.Match[str]) -> Block:
    margin = " " * _indentation(opener)
    if all(line.startswith(margin) or not line.strip() for line in lines):
        lines = [line.removeprefix(margin) for line in lines]
    return Block("\n".join(lines).rstrip(), opener["label"].lower())
