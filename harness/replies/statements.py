"""Finding where a reply states its answer, and where it has moved on to another question."""

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from .prose import WINDOW, ends_a_sentence, plain

_MOST_STATEMENTS = 32
_CUE = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)|(?P<tag><answer>)"
    # A heading such as "#### 1. Count the eggs" also has four hashes.
    r"|(?<![#\w])####\s{0,2}(?=[-$€£*\\( ]{0,6}\d(?:[\d,./:]{0,40}\d)?[%$*\\)]{0,5}"
    r"(?-i: [a-z][a-z/ ]{0,40})?(?: \(.{0,80}\))?[.!* ]{0,5}$)"
    r"|(?-i:^A:)"
    r"|\banswer(?: (?:to|for) (?:the|this|your)(?: question| problem| puzzle)?)?[*_]{0,2}"
    r"(?: (?:here|then|therefore))? (?:is|was|(?:would|should|must|will) be|seems to be)\b"
    r"(?! (?:found|obtained|calculated|computed|derived) (?:by|from)\b)"
    r"|\bfinal result(?: is\b|[*_]{0,2}:)"
    r"|\banswer[*_\"']{0,3} ?[:=]"
    r"|^[#* ]{0,8}(?:final )?answer[* ]{0,4}$"
    r"|\b(?:correct|right|best|final) (?:option|choice)(?: is\b|[*_]{0,2}:)"
    r"|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with)(?= (?:option )?\**\(?(?-i:[A-Z])\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SUPPOSING = re.compile(
    r"\b(?:if|whether|suppose|assume|assuming|unless|(?:wrong|incorrect|tempting|common)|(?:might|may|could) think"
    r"|to (?:find|get|calculate|determine)|check|verify|let me|(?:not|n't)(?: be)?)"
    r"(?: that)?(?: the| our| my)?(?: final| correct)? $",
    re.IGNORECASE,
)
_FILLER = re.compile(r"(?:[\s:]|\*\*(?=[\s:])|```\w{0,12}\n|\$\$|\\\[(?=\s)){0,40}")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|hmm+|actually|however|but|alternatively|let me|let's (?:check|verify|double|re))", re.IGNORECASE
)
_LISTS_ANOTHER = re.compile(
    r"[^\w=]*+(?:\d[.)]\W*+)?|\W*+(?:[a-z]++)?(?:,|,? and)\W*+|\W*and\W*+|\W*+(?:option|candidate) \w\W*+"
    r"|.*\b(?:or|if|otherwise|alternatively|maybe|perhaps|possibly|(?:could|might|may) (?:also |even )?be)\b[^.=]*",
    re.IGNORECASE | re.DOTALL,
)
_MOST_BETWEEN_ALTERNATIVES = 50
_FORMULA = re.compile(r"[=+]|\\[a-zA-Z]{2,9} [A-Z]\b")
_JSON_OPENS = re.compile(r'\{\s{0,20}"')
_UNESCAPED_LATEX = re.compile(r'(?<!\\)\\(?=boxed|frac|times|text|right|[^\\"/bfnrtu])')
_OPENING_LABEL = re.compile(r"\A\s{0,20}(?:A|\*{0,2}Answer\*{0,2}):(?:\*\*(?=\s))?")
_NEW_QUESTION = re.compile(
    r"^[#* ]{0,8}(?P<label>Q|Question|Problem|Exercise|User|Human)(?P<number> ?\d{1,3})?\*{0,2}:\**(?P<text>.{0,80})",
    re.MULTILINE,
)
_ASKED_AND_ANSWERED = re.compile(r"\?\s{1,4}(?:A|Answer):")


@dataclass(frozen=True)
class Statement:
    text: str  # from the answer onwards
    complete: bool  # it was not cut short, and the reply did not go on to doubt it
    start: int  # in the reply
    is_formula: bool = False  # a boxed equation, which may be working rather than the answer
    is_enclosed: bool = False  # in a box or tag


def unpacked(reply: str) -> str:
    """With a JSON object of reasoning and answer turned into prose that ends on that answer."""
    if (opening := _JSON_OPENS.search(reply)) is None:
        return reply
    rest = _UNESCAPED_LATEX.sub(r"\\\\", reply[opening.start() :])
    try:
        fields, end = json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode(rest)
        texts = {key.lower(): _as_text(value) for key, value in fields.items()}
    except (ValueError, RecursionError):
        return reply
    answers = [texts.pop(key) for key in ("answer", "final_answer", "final answer") if key in texts]
    if not answers and "reasoning" not in texts:
        return reply
    stated = [f"<answer>{answer}</answer>" for answer in answers]
    prose = "\n".join([reply[: opening.start()], *texts.values(), *stated, rest[end:]])
    return prose.encode(errors="replace").decode()  # an escape can spell half a character


def own_part(reply: str, question: str) -> tuple[str, bool]:
    """The reply up to where it starts on another question, and whether it did."""
    reply = _OPENING_LABEL.sub("", reply).strip()
    cue = _CUE.search(reply)
    answered_at = cue.end() if cue else len(reply)
    end = len(reply)
    for count, heading in enumerate(_NEW_QUESTION.finditer(reply)):
        is_exemplar_form = heading[0].startswith("Q:")
        restates = count < _MOST_STATEMENTS and not is_exemplar_form and heading["text"].strip() in question
        is_own = heading.start() == 0 or restates or heading["number"]
        if heading.start() >= answered_at or not is_own:
            end = heading.start()
            break
    if (unlabelled := _ASKED_AND_ANSWERED.search(reply, answered_at, end)) is not None:
        end = max(reply.rfind("\n", answered_at, unlabelled.start()), 0) or unlabelled.start()
    return reply[:end], end < len(reply)


def statements(reply: str) -> Iterator[Statement]:
    """Each place where the reply gives an answer outright, the last first."""
    cues = deque(_CUE.finditer(reply), _MOST_STATEMENTS)
    while cues:
        cue = cues.pop()
        if _SUPPOSING.search(reply[max(0, cue.start() - 40) : cue.start()]):
            continue
        rest = reply[cue.end() : cue.end() + WINDOW]
        if cue["box"] or cue["tag"]:
            text, end = _enclosed(cue)
            text, closed = " or ".join(dict.fromkeys([*_listed_before(cue, cues), text.strip()])), end is not None
        else:
            text = _FILLER.sub("", rest, count=1)
            closed = ends_a_sentence(text)
        complete = closed and not _SECOND_THOUGHTS.search(rest)
        yield Statement(
            text.strip(), complete, cue.end(), bool(cue["box"] and _FORMULA.search(text)), bool(cue.lastgroup)
        )


def _as_text(value: object) -> str:
    if isinstance(value, list | dict):
        parts = [_as_text(part) for part in (value.values() if isinstance(value, dict) else value)]
        return ("\n" if any(" " in part for part in parts) else ", ").join(parts)
    return "" if value is None else str(value)


def _enclosed(cue: re.Match[str]) -> tuple[str, int | None]:
    """What a box or tag holds, and where in the reply it closes."""
    rest = cue.string[cue.end() : cue.end() + WINDOW]
    if cue["tag"]:
        text, tag, _ = rest.partition("</answer>")
        return text, cue.end() + len(text + tag) if tag else None
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", rest):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()], cue.end() + brace.end()
    return rest, None


def _listed_before(cue: re.Match[str], earlier: deque[re.Match[str]]) -> list[str]:
    """Boxes that are merely listed with this one, or offered instead of it, make one hedge with it."""
    others: list[str] = []
    for other in reversed([other for other in earlier if other.lastgroup == cue.lastgroup]):
        text, end = _enclosed(other)
        if end is None or not 0 <= cue.start() - end <= _MOST_BETWEEN_ALTERNATIVES or "=" in text:
            break
        if not _LISTS_ANOTHER.fullmatch(plain(cue.string[end : cue.start()])):
            break
        others.insert(0, text.strip())
        cue = other
    return others
