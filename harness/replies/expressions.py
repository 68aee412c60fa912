"""Mathematical answers, as text. Nothing here parses or evaluates one."""

import re

from .prose import WINDOW, NoCommitmentError, breaks_off, sentences, without_reasons
from .statements import statements

_SPAN = re.compile(r"(?<!\\)\$\$?((?:\\.|[^$\\]){1,1000})\$\$?|\\[(\[](.{1,1000}?)\\[)\]]", re.DOTALL)
_OPENS_WITH_MATHS = re.compile(r"[*\s]{0,9}[-\d$\\(\[]")
_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:/\d+)?")
_WORDS_AFTER = re.compile(r"(?<=[\d})\]])(?: (?!or\b|and\b|sqrt\b|pi\b|[cs][oie][stnc]\b|tan\b|log\b|ln\b)[a-z]{3,})+$")
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|[bB]igg?[lr]?)(?![a-zA-Z])|(?<!\\)\\[!,;: ]|~|^\*\*|\*\*$|`")
_TEXT = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm)|mbox) ?\{([^{}]*)\}")
_SYMBOLS = {"−": "-", "π": r"\pi ", "∞": r"\infty ", "°": r"^\circ ", "×": r"\times ", "·": r"\cdot ", "±": r"\pm "}
_SYMBOLS |= {"\N{UNION}": r"\cup ", "²": "^2", "³": "^3", "≤": r"\le ", "≥": r"\ge "}
_ROOT = re.compile(r"√\(([^()]*)\)|√ ?([\d.]+|[a-z])")
_SHORT = 200  # characters of a reply that is the answer alone


def read(reply: str, finished: bool) -> str | None:
    """The last box, unless a formula is stated after it. Without either, what a finished reply ends on."""
    in_words = None
    for statement in statements(reply):
        if not (finished or statement.complete):
            continue
        if statement.is_enclosed:
            return canonical(statement.text.replace(" or ", ", ") if "\\text" not in statement.text else statement.text)
        if _OPENS_WITH_MATHS.match(statement.text):
            return _of_sentence(statement.text)
        in_words = in_words or statement.text
    if in_words:
        return _of_sentence(in_words)
    if not finished or breaks_off(reply):
        return None
    if len(reply) <= _SHORT and len(re.findall(r"(?<![\\a-z])[a-z]{3,} ", reply)) < 2 and "\n" not in reply.strip():
        return _of_sentence(reply)
    last = next(reversed(sentences(reply[-WINDOW:])), "")
    found = [span[1] or span[2] for span in _SPAN.finditer(last)] or _NUMBER.findall(last)
    return canonical(found[-1].rpartition("=")[2]) if found else None


def canonical(text: str) -> str | None:
    """Without what only affects the layout, so that a vote counts most spellings of one answer together."""
    text = _ROOT.sub(lambda root: rf"\sqrt{{{root[1] or root[2]}}}", text[:WINDOW].strip())
    text = _LAYOUT.sub("", text.translate(str.maketrans(_SYMBOLS)))
    text = re.sub(r"\\[dt]frac", r"\\frac", re.sub(r"(?<!\\)\$", "", text))
    text = re.sub(r"\s+", " ", text).strip().removesuffix(".").strip()
    return (text if "\\text" in text else re.sub(r" ?([-+=^_/(){}\[\]]) ?", r"\1", text)) or None


def same(answer: str, reference: str) -> bool:
    """As text, which settles words and names. Other pairs need a computer algebra system."""
    return _spelling(answer) == _spelling(reference)


def _spelling(text: str) -> str:
    text = re.sub(r"[ .]+$| ", "", _TEXT.sub(r"\1", canonical(text) or "").replace("{,}", ","))
    if words := re.fullmatch(r"\(([A-Z])\)|([A-Za-z]{3,})", text):
        return words[1] or words[2].lower()
    return text


def _of_sentence(text: str) -> str | None:
    if (opening := _SPAN.match(text)) and "\n" in opening[0]:  # set on lines of its own
        return canonical(opening[1] or opening[2])
    claim = without_reasons(next(iter(sentences(text)), ""))
    if spans := [span[1] or span[2] for span in _SPAN.finditer(claim)]:
        if len(spans) > 1 and re.search(r"\b(?:maybe|perhaps|possibly)\b", claim):
            raise NoCommitmentError
        return canonical(", ".join(spans))
    return canonical(_WORDS_AFTER.sub("", claim.rstrip(".* ")))
