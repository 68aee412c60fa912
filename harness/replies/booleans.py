"""Yes or no, in whichever pair of words the question uses."""

import re

from .prose import WINDOW, NoCommitmentError, bold_parts, plain, sentences, without_reasons

_TRUTH = dict.fromkeys(("yes", "true", "valid", "plausible"), True)
_TRUTH |= dict.fromkeys(("no", "false", "invalid", "implausible"), False)
_VERDICT = re.compile(
    r"(?P<denied>(?:\bnot|n't) (?:(?:be|seem|an?|very|\w{1,20}ly) ){0,2}[\"']?)?"
    # "No" before a noun, as in "no doubt", is no verdict.
    r"\b(?P<word>yes|true|(?:in)?valid|(?:im)?plausible|false|no(?! (?!(?:or|and|it|s?he|they|you|we|the)\b)\w))\b",
    re.IGNORECASE | re.ASCII,
)
_OPENS_WITH_VERDICT = re.compile(r"(?:yes|no|true|false|valid|invalid)(?:[,.!;:]| [-–—])", re.IGNORECASE)
_UNSURE = re.compile(r"\b(?:whether|if|cannot|can't|unclear|unsure|not sure)\b|\?", re.IGNORECASE)


def bare(text: str, question: str) -> str | None:
    word = plain(text).strip(" .!\"'()$").casefold()
    return _spelled(_TRUTH.get(word, {"1": True, "0": False}.get(word)), question)


def stated(text: str, question: str) -> str | None:
    claim = without_reasons(plain(next(iter(sentences(text)), "")))
    if _OPENS_WITH_VERDICT.match(claim) and not re.search(r"\b(?:or|maybe) (?:yes|no|true|false)\b", claim, re.I):
        return bare(re.split(r"\W", claim)[0], question)
    return bare(claim, question) or _spelled(_verdict(claim), question)


def concluded(reply: str, question: str) -> str | None:
    """A verdict that opens the reply, or the one in its last sentence."""
    opening = plain(reply[:WINDOW])
    last = next(reversed(sentences(reply[-WINDOW:])), "")
    if _OPENS_WITH_VERDICT.match(opening) and not re.search(r"\b(?:wait|actually)\b", opening, re.IGNORECASE):
        return stated(opening, question)
    if _UNSURE.search(last):
        return None
    stressed = bold_parts(last)
    claim = without_reasons(plain(stressed[0] if len(stressed) == 1 and "not **" not in last else last))
    result = re.split(r"=|\b(?:is|evaluates to|simplifies to)\b(?!n't)", claim)[-1]
    truth = _verdict(result)
    return _spelled(_verdict(claim) if truth is None else truth, question)


def same(answer: str, reference: str) -> bool:
    given = bare(answer, "")
    return given is not None and given == bare(reference, "")


def _verdict(claim: str) -> bool | None:
    claim = re.split(r"=|\bevaluates to\b", claim)[-1]
    verdicts = {_TRUTH[found["word"].lower()] != bool(found["denied"]) for found in _VERDICT.finditer(claim)}
    if len(verdicts) > 1:
        raise NoCommitmentError
    return verdicts.pop() if verdicts else None


def _spelled(truth: bool | None, question: str) -> str | None:
    if truth is None:
        return None
    if "invalid" in question:
        return "valid" if truth else "invalid"
    if "True" in question or "False" in question:
        return str(truth)
    return "Yes" if truth else "No"
