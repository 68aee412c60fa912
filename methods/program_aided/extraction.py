"""Find the program in a reply: bare, fenced, or amid prose."""

import re
import textwrap
from dataclasses import dataclass

from harness import Reply, Solution
from harness.replies import after_reasoning

_FENCE = re.compile(
    r"^[ \t]*+(?:A: *+)?```+ ?([\w+-]*+)[ \t]*+(?:\n|\Z)|```+[ \t]*+(?:\n|\Z)|```(python)\n", re.MULTILINE
)
_NEXT_QUESTION = re.compile(r"\n(?:Q|Question): ")
_PROSE = re.compile(r"\**+[A-Z][\w']*+(?:[,.!:]| [a-zA-Z])[^=]*+")
_PYTHON_LABELS = ("", "python", "python3", "py")


@dataclass(frozen=True)
class WrittenProgram:
    source: str
    cut_off: bool  # the token limit fell inside it

    def unusable(self) -> Solution | None:
        """The failure to report, if there is nothing worth running."""
        if self.cut_off:
            return Solution(failure="truncated", truncated=True, reason="The token limit fell inside the program.")
        if not self.source:
            return Solution(failure="no_answer", reason="The reply holds no program.")
        return None


def find_program(reply: Reply, result: re.Pattern[str]) -> WrittenProgram:
    """The last block that gives a `result`, after the earlier blocks that lead up to it without giving one."""
    pieces = _FENCE.split(after_reasoning(reply.text))
    texts = pieces[::3]
    labels = [(label or inline or "").lower() for label, inline in zip(pieces[1::3], pieces[2::3], strict=True)]
    if not labels or (not labels[0] and result.search(texts[0]) and len(labels) % 2):
        # Bare code, or code that closes a fence which it takes the prompt to have opened.
        code, *run_on = _NEXT_QUESTION.split(texts[0], maxsplit=1)
        return WrittenProgram(_without_prose(code), reply.truncated and not labels and not run_on)

    blocks: list[tuple[str, str, bool]] = []  # code, label, and whether the fence was closed
    for position in range(1, len(texts), 2):
        if blocks and _NEXT_QUESTION.search("\n" + texts[position - 1]):
            break
        if labels[position - 1] in _PYTHON_LABELS:
            blocks.append((texts[position], labels[position - 1], position < len(labels)))
    if not blocks:
        return WrittenProgram("", reply.truncated)
    # Beside a block that is labelled as Python, one that is not shows what the model expects it to print.
    last = max(range(len(blocks)), key=lambda at: (bool(result.search(blocks[at][0])), bool(blocks[at][1]), at))
    leading = [code for code, label, _ in blocks[:last] if label and not result.search(code)]
    code, _, closed = blocks[last]
    leading = [earlier for earlier in leading if not _is_excerpt(earlier, code)]
    source = "\n".join(map(_tidy, [*leading, code]))
    return WrittenProgram(source, reply.truncated and not closed)


def _is_excerpt(earlier: str, program: str) -> bool:
    """Lines that are quoted to explain them may not run on their own."""
    return set(map(str.strip, earlier.splitlines())) <= {"", *map(str.strip, program.splitlines())}


def _without_prose(text: str) -> str:
    lines = text.removeprefix("A:").split("\n")
    code = [position for position, line in enumerate(lines) if line.strip() and not _PROSE.fullmatch(line.strip())]
    return _tidy("\n".join(lines[code[0] : code[-1] + 1])) if code else ""


def _tidy(code: str) -> str:
    """A base model may put one space between the prompt and its first line."""
    code = code.lstrip("\n").rstrip()
    return textwrap.dedent(code if code.startswith("  ") else code.removeprefix(" "))
