"""Finding where a reply states its answer, and where it has moved on to another question."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from .prose import WINDOW, ends_a_sentence

_MOST_STATEMENTS = 32
_CUE = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)|(?P<tag><answer>)"
    r"|(?P<hashes>^#### ?(?=[-$]{0,2}\d[\d,.]{0,40} ?$))"
    r"|(?-i:^A:)"
    r"|\banswer(?: (?:to|for) (?:the|this|your)(?: question| problem| puzzle)?)?[*_]{0,2}"
    r"(?: (?:here|then|therefore))? (?:is|was|(?:would|should|must|will) be|seems to be)\b"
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


def own_part(reply: str, question: str) -> tuple[str, bool]:
    """The reply up to where it starts on another question, and whether it did."""
    reply = _OPENING_LABEL.sub("", reply).strip()
    cue = _CUE.search(reply)
    answered_at = cue.end() if cue else len(reply)
    end = len(reply)
    for count, heading in enumerate(_NEW_QUESTION.finditer(reply)):
        restates = count < _MOST_STATEMENTS and heading["label"] != "Q" and heading["text"].strip() in question
        is_own = heading.start() == 0 or restates or heading["number"]
        if heading.start() >= answered_at or not is_own:
            end = heading.start()
            break
    if (unlabelled := _ASKED_AND_ANSWERED.search(reply, answered_at, end)) is not None:
        end = max(reply.rfind("\n", answered_at, unlabelled.start()), 0) or unlabelled.start()
    return reply[:end], end < len(reply)


def statements(reply: str) -> Iterator[Statement]:
    """Each place where the reply gives an answer outright, the last first."""
    for cue in reversed(deque(_CUE.finditer(reply), _MOST_STATEMENTS)):
        if _SUPPOSING.search(reply[max(0, cue.start() - 40) : cue.start()]):
            continue
        rest = reply[cue.end() : cue.end() + WINDOW]
        if cue["box"]:
            text, closed = _braced(rest)
            text = _with_alternative(reply[max(0, cue.start() - 200) : cue.start()], text)
        elif cue["tag"]:
            text, tag, _ = rest.partition("</answer>")
            closed = bool(tag)
        else:
            text = _FILLER.sub("", rest, count=1)
            closed = ends_a_sentence(text)
        yield Statement(text.strip(), closed and not _SECOND_THOUGHTS.search(rest))


def _braced(text: str) -> tuple[str, bool]:
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", text):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[: brace.start()], True
    return text, False


def _with_alternative(before: str, boxed: str) -> str:
    """Two boxes joined by "or" are one hedge."""
    other = re.search(r"\\boxed\{([^{}]*)\}[$\\)( ,]{0,6}or[$\\( ]{0,6}$", before)
    return f"{other[1]} or {boxed}" if other else boxed
