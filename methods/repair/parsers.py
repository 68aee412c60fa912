"""Reads what the methods ask of a model besides programs, in words, Markdown, JSON or XML.

Replies may be very long, so no pattern repeats without a bound.
"""

import re
from itertools import islice, pairwise

from harness import Case, UsageError
from harness.checking import parse_cases
from harness.replies import parse

ASSERT_LINES = 10
ASSERT_CHARACTERS = 2000
MOST_ASSERTS = 100  # looked at in one reply

_MARKUP = r"[^\w\n]{0,12}"
_BLOCK = re.compile(rf"^{_MARKUP}(?:\d{{1,3}}\.{_MARKUP})?(?:block{_MARKUP}){{1,2}}(\d{{1,3}})\b", re.I | re.M)
_NUMBERED = re.compile(rf"^{_MARKUP}(\d{{1,3}})\b", re.M)
_QUOTED_CODE = re.compile(r"```py.{0,4000}?```|`(?!(?:in)?correct`)[^`\n]{1,200}`", re.I | re.S)
_STRESSED = re.compile(r"(?:\*\*|[|:—–] {0,2})(?:in)?correct(?=\*\*| {0,2}(?:[|.,;:—–(-]|$))", re.I | re.M)
_VERDICT = re.compile(r"\bverdict\b(?: is)?", re.I)
_KEY = re.compile(r"""["'<]correct["'>]:?|\bcorrect: ?(?=true|false|yes|no)""", re.I)
_ECHO = re.compile(r"correct\W{0,3}(?:or|/)\W{0,3}(?:verdict: )?incorrect", re.I)
_JUDGEMENT = re.compile(
    r"(?P<no>\A\W{0,20}(?:no|false)\b|\b(?:incorrect(?:ly)?|wrong|mismatch|fail(?:s|ed)?)\b"
    r"|(?:\bnot|n't) (?:\w{1,12} )?(?:correct|right|match|pass))"
    r"|\A\W{0,20}(?:yes|true|right|ok)\b|\b(?:correct(?:ly)?|match(?:es)?|pass(?:es|ed)?)\b",
    re.I,
)
_RATING = re.compile(
    r"(?:\A\W{0,4}(?=[\d./% ]{1,10}\W{0,4}\Z)|\b(?:confidence|rating|score)\b[^\d\n]{0,30}[\s*`]{0,8})"
    r"(?<![-\d])(\d{1,3}(?:\.\d{1,3})?)(?!\.?\d|\s?(?:to|and|-|–)\s?100)(?: ?(?:/|out of) ?([1-9]\d{0,2}))?",
    re.I,
)
_SCALE = re.compile(r"\((?:from )?0 ?(?:to|-|–) ?100\)")
_RATING_LABEL = re.compile(rf"^{_MARKUP}(?:final |overall )?confidence(?: score)? ?\*{{0,2}}(?::|$)", re.I | re.M)
_SECTION = re.compile(
    rf"^{_MARKUP}(?<!/)(?:\d\.{_MARKUP})?(?:(?P<example>(?:similar )?(?:problem|example) ?#?\d{{1,2}}\b|problem(?=>))"
    r"|(?:algorithm )?tutorial\b|algorithm(?=>))[*:.>]{0,4}",
    re.I | re.M,
)
_PLAN_LABEL = re.compile(rf"\A{_MARKUP}(?:revised )?plan[*]{{0,2}}:[*]{{0,2}}", re.I)
_FIRST_STEP = re.compile(rf"^{_MARKUP}(?:step )?1[.):]", re.I | re.M)
_CODE = re.compile(r"(?<!  )```(?:py|\s{0,4}\n(?:def|import|from|class) )", re.I)
_ASSERT = re.compile(r"^(?:[ \t>*`-]{0,20}|\d{1,2}\. `?)(?=assert\b)", re.M)


def read_verdict(reply: str) -> bool | None:
    """What follows the last "Verdict" that gives one, or a reply that is only a few words."""
    opening, *stated = _VERDICT.split(_ECHO.sub("", reply))
    if not stated:
        return _judgement(opening[:100]) if len(opening.split()) <= 4 else None
    verdicts = (_judgement(text[:100]) for text in reversed(stated))
    return next((verdict for verdict in verdicts if verdict is not None), None)


def read_block_verdicts(reply: str, count: int) -> dict[int, bool]:
    """Whether each of blocks 1 to `count` is correct, for those that the reply judges."""
    verdicts: dict[int, bool] = {}
    for mark, text in _sections(_BLOCK, reply) or _sections(_NUMBERED, reply):
        if 1 <= (number := int(mark[1])) <= count and (verdict := _block_verdict(text)) is not None:
            verdicts.setdefault(number, verdict)
    return dict(sorted(verdicts.items()))


def read_rating(reply: str) -> float | None:
    """From 0 to 100: the one under the last label, or else the last one stated."""
    reply = _SCALE.sub("", reply).strip()
    labelled = [
        rating for mark, text in _sections(_RATING_LABEL, reply) for rating in _RATING.findall(mark[0] + text)[:1]
    ]
    for number, scale in reversed(labelled or _RATING.findall(reply)):
        out_of = int(scale) if scale else 1 if "." in number and float(number) <= 1 else 100
        if float(number) <= out_of:
            return 100 * float(number) / out_of
    return None


def read_recalls(reply: str, most: int) -> tuple[list[str], str]:
    """The distinct solved problems, and the tutorial."""
    marks = list(_SECTION.finditer(reply))
    if any("problem" in mark[0].lower() for mark in marks):  # then "Example 1" is a part of one
        marks = [mark for mark in marks if "example" not in mark[0].lower()]
    sections = [(bool(mark["example"]), text.strip()) for mark, text in _split_at(marks, reply) if text.strip()]
    examples = dict.fromkeys(text for is_example, text in sections if is_example)
    return list(examples)[:most], next((text for is_example, text in sections if not is_example), "")


def read_plan(reply: str) -> str:
    """The words before the program. Code quoted ahead of the steps, or indented under one, does not end them."""
    step = _FIRST_STEP.search(reply)
    if step and (fences := reply.count("```", 0, step.start())) and fences % 2 == 0:
        reply = reply[step.start() :]
    return _PLAN_LABEL.sub("", _CODE.split(reply, maxsplit=1)[0].strip()).strip()


def read_asserts(reply: str, function: str, most: int) -> tuple[Case, ...]:
    """The distinct asserts that parse and call the function."""
    cases: dict[Case, None] = {}
    calls = re.compile(rf"\b{re.escape(function)}\(")
    for mark in islice(_ASSERT.finditer(reply), MOST_ASSERTS):
        lines = reply[mark.end() : mark.end() + ASSERT_CHARACTERS].split("\n")[:ASSERT_LINES]
        candidates = ("\n".join(lines[:end]).rstrip("` ") for end in range(1, len(lines) + 1))
        source = next(filter(parse, candidates), "")
        try:
            cases |= dict.fromkeys(case for case in parse_cases(source) if calls.search(case.source))
        except UsageError:  # nested too deeply
            continue
    return tuple(cases)[:most]


def _block_verdict(text: str) -> bool | None:
    """A verdict that stands out counts before the words around it, and the block's own code does not count."""
    words = _ECHO.sub("", _QUOTED_CODE.sub("", text))
    opening = re.match(r"[^\w\"'<]{0,20}(?:in)?correct\b", words, re.I)
    stressed = opening or _STRESSED.search(words)
    return _judgement(stressed[0] if stressed else words)


def _judgement(text: str) -> bool | None:
    found = _JUDGEMENT.search(_KEY.sub("", _ECHO.sub("", text)))
    return None if found is None else not found["no"]


def _sections(heading: re.Pattern[str], reply: str) -> list[tuple[re.Match[str], str]]:
    return _split_at(list(heading.finditer(reply)), reply)


def _split_at(marks: list[re.Match[str]], reply: str) -> list[tuple[re.Match[str], str]]:
    pairs = pairwise([*marks, None])
    return [(mark, reply[mark.end() : following.start() if following else None]) for mark, following in pairs if mark]
