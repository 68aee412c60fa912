"""The parts of a reply: its markup and its sentences.

Replies are untrusted and may be megabytes long, so patterns that see a whole one repeat nothing without a bound.
"""

import re
from itertools import pairwise

from .characters import ordinary, with_carets, with_straight_quotes

WINDOW = 4000
"""Characters read of one stated answer, and of a reply's opening and ending."""

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|Mt|vs|Rs))(?<!\bMrs)(?<!\bapprox)[.!?][*_\"”]{0,3}(?=\s)|\n"
)
_LATEX_TEXT = re.compile(r"\\(?:text(?:bf|it|tt|rm)?|math(?:bf|it|tt|rm)|mbox|boxed)\s?\{([^{}]{0,1000})\}")
_MARKUP = re.compile(
    r"</?answer>|\*\*|`|(?<!\w)__?(?=[^\W_])|(?<=[^\W_])__?(?!\w)|\\[()\[\]]|\\(?:left|right|displaystyle)\b"
)
_ITALICS = re.compile(r"(?<![\w*)])\*(?=\S)([^*\n]{1,200})(?<=\S)\*(?![\w(])")
_DANGLING = re.compile(r"(?:[,:=(]| [-+*/]|\b(?:and|or|the|of|is|[Ss]o))$")
_BOLD = re.compile(r"\*\*([^*\n]{1,300})\*\*")
_REASON = re.compile(
    r"[,;( ] ?(?:because|since|as (?:it|the|there|shown)|given that|but not|rather than)\b|[,;(] ?not\b"
)


class NoCommitmentError(Exception):
    """The reply hedges between answers or declines to give one, so no other part of it counts instead."""


def plain(text: str) -> str:
    """Without Markdown or LaTeX decoration."""
    text = with_carets(with_straight_quotes(ordinary(text)))
    for _ in range(2):
        text = _LATEX_TEXT.sub(r"\1", text)
    text = _ITALICS.sub(r"\1", _MARKUP.sub("", text))
    text = re.sub(r"(?<=[a-z}])~(?=[a-z\\])|\\[ ;:]|\\q?quad|(?<!\d)\\,", " ", text)
    return re.sub(r"\\([$%&{}_#])", r"\1", text).replace("−", "-").strip()


def sentences(text: str) -> list[str]:
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    parts = (text[start:end].strip() for start, end in pairwise(ends))
    return [part for part in parts if part.strip("*_`$\\")]


def ends_a_sentence(text: str) -> bool:
    """Whether something follows its first sentence, which shows that the sentence was not cut short."""
    return _SENTENCE_END.search(text) is not None


def breaks_off(reply: str) -> bool:
    """Whether it plainly stops mid-thought or in a loop. Recorded replies seldom say that they were cut off."""
    ending = reply.rstrip()[-400:]
    last_line = ending.rpartition("\n")[2]
    loops = len(ending) == 400 and ending.count(ending[-60:-20]) > 3
    is_prose = len(ending) > 80 and re.search(r"\w", last_line) is not None
    return loops or (is_prose and (last_line.count("(") > last_line.count(")") or bool(_DANGLING.search(last_line))))


def without_reasons(sentence: str) -> str:
    """The claim alone: "(B)" of "(B), because (A) is too late"."""
    return _REASON.split(sentence, maxsplit=1)[0]


def bold_parts(text: str) -> list[str]:
    """What is stressed, apart from headings such as "**Step 2:**"."""
    return [part for part in _BOLD.findall(text) if not part.endswith(":") and not part.startswith("Step")]
