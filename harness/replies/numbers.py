"""Which of a reply's numbers is its answer."""

import re
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from .circumstances import ASIDE, is_circumstance, without_asides
from .numerals import Mention, bare_number, canonical, mentions, respelled
from .prose import WINDOW, NoCommitmentError, bold_parts, sentences, without_reasons
from .quantities import asked_units, is_conversion, unit_of
from .revisions import AFFIRMS, CHECKS, CONCLUDES, revision_in

_ALTERNATIVES = re.compile(
    r"\W{0,3}(?:[a-z]{1,12},? )?\(?or(?: (?:maybe|perhaps|possibly|about))?\W{0,3}|%? ?(?:to|and|[,–-]) ?\$?"
    r"|[^\d=]{0,40}\b(?:maybe|perhaps|possibly|(?:could|might|may) (?:also )?be) \$?|.{0,20}\bif\b\D{0,60} or \$?"
)
_NEW_CLAUSE = re.compile(r" (?!or\b|and\b)[a-z]+ [a-z]+")
_AFTERWORD = re.compile(r"\n[#* (]{0,6}(?:Explanation|Reasoning|Note|Check|Verification)\b")
_STEP_NUMBER = re.compile(r"(?:^ {0,8}|(?<=[^\W\d]\. )|(?<=\d\. ))(?:Step )?\d{1,2}[.):] (?=\**[A-Z])", re.MULTILINE)
_FULL_HOUR = re.compile(r"(?<=\d):00(?![\d:])")
_EQUALS = re.compile(r"=|≈|\\approx")
_EQUALS_IN_WORDS = re.compile(r"(?<=\d) (?:is|equals|gives(?: us)?)(?= \$?-?\d)")
_PRONOUN = re.compile(r"\b(?:the|these|this|that|each|no) $")
_NOTES = re.compile(r"\W*(?:Note\b|(?:This|That) includes)")
_OPERATOR = re.compile(
    r" ?(?:[-+*×x÷/^:]|plus|minus|times|(?:divided|multiplied) by|\*\*|\\times|\\cdot|\\div) ?[$({]?"
)
_UNEVALUATED = re.compile(r"\\(?:sqrt|pi|[dt]?frac)|[√π]|\b(?:sqrt|log|exp)\(|\d ?\* ?[a-zA-Z]")
_DENIED = re.compile(r"\b(?:not|never|than|isn't|instead of)(?: be)? \$?$")
_SUMS_UP = re.compile(rf"{CONCLUDES.pattern}|\b(?:total|altogether|which is|rounds?|rounded)\b", re.IGNORECASE)
_LEADS_ON = re.compile(
    rf"{CONCLUDES.pattern}|\b(?:or|which|mean(?:s|ing)|(?:leav|giv|mak)ing|round\w*|total(?:s|ing| of| is))\b",
    re.IGNORECASE,
)


def bare(text: str, question: str) -> str | None:
    return stated(text, question) if bare_number(text) is not None else None


def stated(text: str, question: str) -> str | None:
    sentence = next(iter(sentences(text)), "")
    claim = without_reasons(_read(sentence))
    claim = _EQUALS.split(ASIDE.sub("", claim))[-1]
    found = mentions(claim, question)
    found = [mention for mention in found if not mention.in_words or mention.start == 0] or found
    if not found:
        return _of_sentence(sentence, question) if re.search(r"\d ?= ?[a-zA-Z]\W*$", sentence) else None
    leads = not re.search(r"[a-zA-Z]{2}", re.sub(r"about|approximately|exactly|either", "", claim[: found[0].start]))
    return _settle(claim, found, found[0], question) if leads else _of_sentence(sentence, question)


def concluded(reply: str, question: str) -> str | None:
    """The number that the last sentence with any arrives at, passing over checks and remarks."""
    if (afterword := _AFTERWORD.search(reply)) and _arrives(reply[: afterword.start()], reply[afterword.end() :]):
        reply = reply[: afterword.start()]
    ending = sentences(_STEP_NUMBER.sub("", reply[-WINDOW:]))[len(reply) > WINDOW :]
    has_digits = re.search(r"\d", reply) is not None
    remark = None
    for sentence in reversed(_without_check(ending, question)):
        counts = re.search(r"\d", sentence) or _SUMS_UP.search(sentence) or (not has_digits and len(ending) == 1)
        if counts and (answer := _of_sentence(sentence, question)) is not None:
            if not _is_remark(sentence, question):
                return answer
            remark = remark or answer
    return remark


def same(answer: str, reference: str) -> bool:
    """Within 0.001, and within 1% of a reference so small that 0.001 would be generous."""
    given, expected = bare_number(answer), bare_number(reference)
    if given is None or expected is None:
        return False
    return given == expected or abs(given - expected) < min(Fraction(1, 1000), abs(expected) / 100 or 1)


def _read(text: str) -> str:
    return _FULL_HOUR.sub("", respelled(text))


@lru_cache(maxsize=64)
def _given(question: str) -> dict[Fraction, set[str]]:
    """The question's numbers, each with the units that it has there."""
    text, given = _read(question[-WINDOW:]), defaultdict(set)
    for mention in mentions(text):
        given[mention.value].add(unit_of(text, mention))
    return dict(given)


def _arrives(before: str, afterword: str) -> bool:
    """Whether the answer came before a remark such as "Note that ...", which draws no conclusion of its own."""
    return re.search(r"\d", before) is not None and not _SUMS_UP.search(afterword) and afterword.strip().count("\n") < 1


def _without_check(ending: list[str], question: str) -> list[str]:
    """Without a closing check, which works back to the question's numbers instead of on to an answer."""
    start = next((at for at in reversed(range(len(ending))) if CHECKS.search(ending[at])), 0)
    check = [sentence for sentence in ending[start:] if re.search(r"\d", sentence)]
    if not check or not re.search(r"\d", "".join(ending[:start])):
        return ending
    revision = revision_in(" ".join(ending[start:]))
    concludes = CONCLUDES.match(check[-1]) and not _EQUALS.search(check[-1])
    if concludes or (revision and revision.admits_error):
        return ending
    last = mentions(_read(check[-1]))[-1:]
    works_back = len(check) == 1 or any(mention.value in _given(question) for mention in last)
    return ending[:start] if works_back else ending


def _is_remark(sentence: str, question: str) -> bool:
    """Whether its numbers are only circumstances, as in "That is her pay for 2 days", or confirm the question's."""
    text, given = _read(sentence), _given(question)
    claim = ASIDE.sub("", text)
    found = mentions(claim, question)
    if _EQUALS.search(text):
        checks = AFFIRMS.search(text) or re.search(r"\b(?:[Cc]heck|Proof|Indeed)\b", text)
        return bool(checks) and any(last.value in given for last in mentions(text, question)[-1:])
    if CONCLUDES.search(text) and any(unit_of(claim, mention) in asked_units(question) for mention in found):
        return False
    is_known = all(mention.in_words or mention.value in given for mention in mentions(text, question))
    return bool(_NOTES.match(text)) or (is_known and all(is_circumstance(claim, each, question) for each in found))


def _of_sentence(sentence: str, question: str) -> str | None:
    stressed = [part for part in bold_parts(sentence) if re.search(r"\d", part)]
    text = _read(stressed[0] if len(stressed) == 1 else sentence)
    claim = without_asides(text, question)
    if not re.search(r"\d", claim) or (_EQUALS.search(text) and _only_repeats(claim, question)):
        claim = text
    *working, result = _EQUALS.split(_EQUALS_IN_WORDS.sub(" =", claim))
    if working and re.fullmatch(r" ?[a-zA-Z]\W*", result):  # "25 = x"
        working, result = [], working[-1]
    given, asked = _given(question), asked_units(question)
    found = mentions(result, question)
    found = [each for each in found if not (each.in_words and _PRONOUN.search(result[: each.start][-10:]))]
    found = [each for each in found if not each.in_words or unit_of(result, each) in asked] or found
    if not found:
        return None
    # An equation's result is the answer, unless the sentence draws something more from it.
    leads_on = _LEADS_ON.search(result, found[0].end)
    candidates = [
        each for each in found if not working or each is found[0] or (leads_on and each.start > leads_on.start())
    ]
    last_inference = max((word.end() for word in CONCLUDES.finditer(result)), default=0)

    def likelihood(mention: Mention) -> tuple[bool, int, int]:
        asserted = not _DENIED.search(result, max(0, mention.start - 15), mention.start)
        unit = unit_of(result, mention)
        is_given = mention.value in given and (unit not in asked or unit in given[mention.value])
        is_new = not is_given or (bool(working) and mention is found[0])
        is_claimed = not is_circumstance(result, mention, question)
        is_asked_for = unit in asked and (is_new or is_claimed)
        return asserted, is_new + is_claimed + 2 * is_asked_for + (mention.start >= last_inference), mention.start

    return _settle(result, found, max(candidates, key=likelihood), question)


def _only_repeats(text: str, question: str) -> bool:
    given = _given(question)
    return all(is_circumstance(text, mention, question) and mention.value in given for mention in mentions(text))


def _settle(text: str, found: list[Mention], chosen: Mention, question: str) -> str:
    """The chosen number, unless it is denied, one of several, or part of a sum that was never worked out."""
    if _UNEVALUATED.search(text) or _DENIED.search(text[: chosen.start]):
        raise NoCommitmentError
    for left, right in pairwise(found):
        if chosen not in (left, right):
            continue
        between = text[left.end : right.start]
        if _OPERATOR.fullmatch(between):
            raise NoCommitmentError
        if not _offers_both(between, text[right.end :]):
            continue
        if not is_conversion(text, left, right):
            raise NoCommitmentError
        chosen = max((chosen, left, right), key=lambda mention: unit_of(text, mention) in asked_units(question))
    return canonical(chosen.value)


def _offers_both(between: str, after: str) -> bool:
    """As in "18 or 19", and "18 a day or 19 a day"."""
    if between in (", ", " and ") and _NEW_CLAUSE.match(after):
        return False
    phrase, has_or, rest = between.partition(" or ")
    repeats = has_or and not rest.strip("$") and after.startswith(phrase.rstrip(","))
    return bool(repeats or _ALTERNATIVES.fullmatch(between))
