"""Whether a file's questions have options, and which are right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness import UsageError, replies
from harness.inputs import Row

from .keys import Key, common_namings, key_of, named_letters
from .layout import Layout, Naming
from .options import Options, Source, holds_lists, options_in, sources


@dataclass(frozen=True)
class Choice:
    statement: str
    letters: str  # of the right options


def read_choices(
    layout: Layout, rows: list[Row], questions: list[str], answers: list[list[str]], names: Mapping[str, str]
) -> tuple[dict[int, Choice], tuple[str, ...]]:
    """By the place of each row that has options, and the columns that held them."""
    for source in sources(layout, names):
        if len(source.columns) == 1 and not holds_lists(layout, rows, source.columns[0]):
            continue
        options = [_options(layout, row, question, source) for row, question in zip(rows, questions, strict=True)]
        keys = _keys(rows, answers, options)
        if keys and (layout.options is not None or _are_options(source, questions, options, keys)):
            _refuse_missing_options(layout, rows, questions, answers, options, source)
            return _choices(layout, questions, options, keys), source.columns
    if layout.answer_is == "auto":
        return {}, ()
    options = [Options(tuple(replies.options_of(question).values())) for question in questions]
    if not any(each.texts for each in options):
        raise UsageError(
            f"{layout.path} has no options for bench.answer_is; name their columns in bench.options=[A,B]."
        )
    return _choices(layout, questions, options, _keys(rows, answers, options)), ()


def _options(layout: Layout, row: Row, question: str, source: Source) -> Options:
    try:
        return options_in(layout, row, source.columns)
    except UsageError:
        # Columns that may not be options at all, or that only repeat the question's, are no reason to stop.
        if source.certainty == "sure" and not replies.options_of(question):
            raise
        return Options()


def _keys(rows: list[Row], answers: list[list[str]], options: list[Options]) -> list[tuple[int, Key]]:
    return [
        (at, key_of(rows[at], answer, offered))
        for at, offered in enumerate(options)
        if offered.texts
        for answer in answers[at]
    ]


def _are_options(source: Source, questions: list[str], options: list[Options], keys: list[tuple[int, Key]]) -> bool:
    """The answers tell. A question such as "Which is larger, 3 or 4?" needs no list of the columns a and b."""
    found = [key for _, key in keys]

    def mostly(*namings: Naming) -> bool:
        return 2 * sum(not key.letters.keys().isdisjoint(namings) for key in found) >= len(found)

    if mostly("letter"):
        return True
    if all(_has_all(questions[at], options[at].texts) for at, _ in keys):
        return source.certainty == "sure" and (mostly("index0") or mostly("index1"))
    # "answer1" and "answer2" may be the votes behind "answer", which a list of them would give away.
    are_votes = source.columns[0].casefold().startswith("ans") and "text" in common_namings(found)
    is_named = mostly("letter", "text", "index0", "index1")
    return source.certainty == "sure" or (source.certainty == "likely" and is_named and not are_votes)


def _has_all(question: str, texts: Sequence[str]) -> bool:
    words, *parts = (" ".join(["", *re.findall(r"\w+", replies.folded(text)), ""]) for text in (question, *texts))
    return all(part in words for part in parts)


def _refuse_missing_options(
    layout: Layout,
    rows: list[Row],
    questions: list[str],
    answers: list[list[str]],
    options: list[Options],
    source: Source,
) -> None:
    """Open questions may stand among the others, but their answer is no option's letter."""
    for row, question, accepted, offered in zip(rows, questions, answers, options, strict=True):
        if not offered.texts and not replies.options_of(question):
            options_in(layout, row, source.columns)  # raises what `_options` passed over
            if re.fullmatch(r"\(?[A-Z]\)?", accepted[0]):
                raise row.error(f"the answer is {accepted[0]!r}, but the row has no options; fill them in")


def _choices(
    layout: Layout, questions: list[str], options: list[Options], keys: list[tuple[int, Key]]
) -> dict[int, Choice]:
    letters: dict[int, str] = {}
    for (at, _), found in zip(keys, named_letters(layout, [key for _, key in keys]), strict=True):
        letters[at] = letters.get(at, "") + found
    return {at: Choice(options[at].shown_after(questions[at]), found) for at, found in letters.items()}
