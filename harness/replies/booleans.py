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
_CONTRAST = re.compile(r"\b(?:but|yet|(?:al)?though|however|albeit|if|or)\b|\(", re.IGNORECASE)
_LEANINGS = _TRUTH | dict.fromkeys(("likely", "probable", "possible"), True)
_LEANINGS |= dict.fromkeys(("unlikely", "improbable", "impossible", "doubtful"), False)
_DOUBT = re.compile(r"uncertain|unclear|unsure|debatable|questionable|depends|not (?:sure|certain)")
_FILLERS = re.compile(
    r"\b(?:it|that|this|i|am|m|is|s|also|very|quite|rather|somewhat|still|most|maybe|perhaps|could|may|might|be"
    r"|(?!(?:un)?likely)\w+ly)\b"
)
_UNSURE = re.compile(r"\b(?:whether|if|cannot|can't|unclear|unsure|not sure)\b|\?", re.IGNORECASE)


def bare(text: str, question: str) -> str | None:
    word = plain(text).strip(" .!\"'()$").casefold()
    return _spelled(_TRUTH.get(word, {"1": True, "0": False}.get(word)), question)


def stated(text: str, question: str) -> str | None:
    opening = [plain(sentence) for sentence in sentences(text)[:2]] or [""]
    _refuse_wavering(" ".join(opening) if _CONTRAST.match(opening[-1]) else opening[0])
    claim = without_reasons(opening[0])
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
    _refuse_wavering(plain(last))
    stressed = bold_parts(last)
    claim = without_reasons(plain(stressed[0] if len(stressed) == 1 and "not **" not in last else last))
    result = re.split(r"=|\b(?:is|evaluates to|simplifies to)\b(?!n't)", claim)[-1]
    truth = _verdict(result)
    return _spelled(_verdict(claim) if truth is None else truth, question)


def same(answer: str, reference: str) -> bool:
    given = bare(answer, "")
    return given is not None and given == bare(reference, "")


def _refuse_wavering(sentence: str) -> None:
    """A verdict is taken back by "but unlikely", and not by "though its premise is false"."""
    first, *others = _CONTRAST.split(sentence.casefold())
    leanings: set[bool | None] = set(_verdicts(first)[-1:])
    for part in [first, *others] if others else []:
        claim = re.split(r" (?:to|in|given)\b", without_reasons(part.lstrip(" ,")))[0]
        words = " ".join(re.findall(r"\w+", _FILLERS.sub("", claim)))
        if _DOUBT.fullmatch(words):
            leanings.add(None)
        elif words == "not":
            leanings.add(False)
        elif (word := words.removeprefix("not ")) in _LEANINGS:
            leanings.add(_LEANINGS[word] == (word == words))
    if len(leanings) > 1:
        raise NoCommitmentError


def _verdict(claim: str) -> bool | None:
    claim = re.split(r"=|\bevaluates to\b", claim)[-1]
    verdicts = set(_verdicts(claim))
    if len(verdicts) > 1:
        raise NoCommitmentError
    return verdicts.pop() if verdicts else None


def _verdicts(text: str) -> list[bool]:
    return [_TRUTH[found["word"].lower()] != bool(found["denied"]) for found in _VERDICT.finditer(text)]


def _spelled(truth: bool | None, question: str) -> str | None:
    if truth is None:
        return None
    if "invalid" in question:
        return "valid" if truth else "invalid"
    if "True" in question or "False" in question:
        return str(truth)
    return "Yes" if truth else "No"
