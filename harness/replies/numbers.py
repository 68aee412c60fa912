"""Numbers as people write them: with currency, separators, units, fractions or words."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from .prose import WINDOW, NoCommitmentError, bold_parts, plain, sentences, without_reasons

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_SMALL |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SMALL_WORD, _SCALE_WORD = (f"(?:{'|'.join(words)})\\b" for words in (_SMALL, _SCALES))

_DECIMAL = r"(?:\d{1,3}(?:,\d{3}){1,40}(?!\d)|\d{1,2}(?:,\d\d){1,9},\d{3}(?!\d)|\d{1,1000})(?:\.\d{1,100})?|\.\d{1,100}"
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)%])[-–](?=[$€£¥₹]?\.?\d)[$€£¥₹]?|\bnegative |(?<!\d )\bminus )?"
    rf"(?:(?<![\d_])(?<!\d\.)(?<![^\W\d])(?:(?P<whole>\d{{1,9}}) (?:and )?(?=\d{{1,3}}/\d))?(?P<digits>{_DECIMAL})"
    rf"(?:e(?P<exponent>[-+]?\d{{1,3}}))?(?: ?/ ?(?P<below>{_DECIMAL}))?(?!\d)(?: (?P<scale>{_SCALE_WORD})|(?P<k>k\b))?"
    rf"|\b(?P<words>(?:{_SMALL_WORD}|a(?= {_SCALE_WORD}))"
    rf"(?:[ -](?:{_SCALE_WORD}(?: and(?= {_SMALL_WORD}))?|{_SMALL_WORD})){{0,20}}))"
    r"(?P<half> and a half\b)?",
    re.IGNORECASE,
)
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{,\}|,\\!", ","),
        (r"(?<=\d)(?:\\,|[\u2009_'])(?=\d{3}\b)", ","),
        (r"(?<![\d.,])\d{1,3}(?: \d{3}){1,9}(?![\d/-])", lambda groups: groups[0].replace(" ", ",")),
        (r"(?<=\d)(?=\\[dt]?frac|[½¼¾])", " "),
        (r"\\[dt]?frac ?\{(-?[\d,.]{1,40})\} ?\{([\d,.]{1,40})\}", r"\1/\2"),
        (r"[½¼¾]", lambda sign: {"½": "1/2", "¼": "1/4", "¾": "3/4"}[sign[0]]),
        (r"(?<=\d) ?(?:\\times|\\cdot|[×x*·]) ?10\^[{(]?([-+]?\d{1,3})[})]?", r"e\1"),
        (r"(?<=[a-z])\^\{?[23]\}?", ""),
        (r"\b(?:Rs\.?|USD|EUR)(?=\d)", "$"),
        (r"<<[^<>\n]{0,200}>>", ""),
        (r"(?m)^ {0,8}(?:Step )?\d{1,2}[.):] (?=[A-Z])", ""),
    )
]
_ALTERNATIVES = re.compile(
    r"\W{0,3}(?:[a-z]{1,12},? )?\(?or(?: (?:maybe|perhaps|possibly|about))?\W{0,3}|%? ?(?:to|and|[,–-]) ?\$?"
)
_NEW_CLAUSE = re.compile(r" (?!or\b|and\b)[a-z]+ [a-z]+")
_AFTERWORD = re.compile(r"\n[#* ]{0,6}(?:Explanation|Reasoning|Note|Check|Verification)\b")
_OPERATOR = re.compile(r" ?(?:[-+*×x÷/^:]|plus|minus|times|\*\*|\\times|\\cdot|\\div) ?[$({]?")
_UNEVALUATED = re.compile(r"\\(?:sqrt|pi|[dt]?frac)|[√π]|\b(?:sqrt|log|exp)\(|\d ?\* ?[a-zA-Z]")
_DENIED = re.compile(r"\b(?:not|never|than|isn't)(?: be)? \$?$")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|total|altogether|which is|rounds?|rounded)\b", re.IGNORECASE)
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_ASKS_IN_SCALE = re.compile(rf"\b(?:in|how many) ({'|'.join(_SCALES)})s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Mention:
    value: Fraction
    start: int
    end: int
    in_words: bool


def bare_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    text = respelled(text[:WINDOW]).strip(" $€£¥₹%").removeprefix("+").removesuffix(".")
    found = _mentions(text)
    return found[0].value if found and (found[0].start, found[0].end) == (0, len(text)) else None


def bare(text: str, question: str) -> str | None:
    return stated(text, question) if bare_number(text) is not None else None


def stated(text: str, question: str) -> str | None:
    sentence = next(iter(sentences(text)), "")
    claim = without_reasons(respelled(sentence))
    claim = re.sub(r"(?<=\w) \((?!or\b)[^()]*\)(?! ?[-+*/=])", "", claim)
    claim = re.split(r"=|≈|\\approx", claim)[-1]
    found = _mentions(claim, question)
    found = [mention for mention in found if not mention.in_words or mention.start == 0] or found
    if not found:
        return None
    leads = not re.search(r"[a-zA-Z]{2}", re.sub(r"about|approximately|exactly|either", "", claim[: found[0].start]))
    return _settle(claim, found, found[0]) if leads else _of_sentence(sentence, question)


def concluded(reply: str, question: str) -> str | None:
    """The number that the last sentence with any arrives at."""
    if (afterword := _AFTERWORD.search(reply)) and _arrives(reply[: afterword.start()], reply[afterword.end() :]):
        reply = reply[: afterword.start()]
    ending = sentences(reply[-WINDOW:])[len(reply) > WINDOW :]
    has_digits = re.search(r"\d", reply) is not None
    for sentence in reversed(ending):
        counts = re.search(r"\d", sentence) or _CONCLUDES.search(sentence) or (not has_digits and len(ending) == 1)
        if counts and (answer := _of_sentence(sentence, question)) is not None:
            return answer
    return None


def same(answer: str, reference: str) -> bool:
    """Within 0.001, and within 1% of a reference so small that 0.001 would be generous."""
    given, expected = bare_number(answer), bare_number(reference)
    if given is None or expected is None:
        return False
    return abs(given - expected) < min(Fraction(1, 1000), abs(expected) / 100 or 1)


def spellings(text: str, answer: str) -> list[str]:
    """Each way that a text writes the number, with the digits and percent sign that its canonical form drops."""
    text = respelled(text)
    return [
        text[mention.start : mention.end] + "%" * bool(_PERCENT.match(text, mention.end))
        for mention in _mentions(text)
        if _canonical(mention.value) == answer
    ]


def _arrives(before: str, afterword: str) -> bool:
    """Whether the answer came before a remark such as "Note that ...", which draws no conclusion of its own."""
    return (
        re.search(r"\d", before) is not None and not _CONCLUDES.search(afterword) and afterword.strip().count("\n") < 1
    )


def _of_sentence(sentence: str, question: str) -> str | None:
    stressed = [part for part in bold_parts(sentence) if re.search(r"\d", part)]
    text = respelled(stressed[0] if len(stressed) == 1 else sentence)
    claim = without_reasons(text)
    *working, result = re.split(r"=|≈|\\approx", claim if re.search(r"\d", claim) else text)
    found = _mentions(result, question)
    found = [mention for mention in found if not mention.in_words] or [
        mention for mention in found if not re.search(r"\b(?:the|these|this|that|each|no) $", result[: mention.start])
    ]
    if not found:
        return None
    if working and not _CONCLUDES.search(result, found[0].end):
        return _settle(result, found, found[0])
    # "She earns $18 in 2 days" repeats the 2 from the question.
    given = {mention.value for mention in _mentions(respelled(question[-WINDOW:]))}
    asserted = [mention for mention in found if not _DENIED.search(result[max(0, mention.start - 12) : mention.start])]
    new = [mention for mention in asserted if mention.value not in given]
    return _settle(result, found, (new or asserted or found)[-1])


def _settle(text: str, found: list[_Mention], chosen: _Mention) -> str:
    """The chosen number, unless it is denied, one of several, or part of a sum that was never worked out."""
    if _UNEVALUATED.search(text) or _DENIED.search(text[: chosen.start]):
        raise NoCommitmentError
    for left, right in pairwise(found):
        between = text[left.end : right.start]
        hedges = _ALTERNATIVES.fullmatch(between) and not _same_amount(left.value, right.value, text)
        hedges = hedges and not (between in (", ", " and ") and _NEW_CLAUSE.match(text, right.end))
        if chosen in (left, right) and (hedges or _OPERATOR.fullmatch(between)):
            raise NoCommitmentError
    return _canonical(chosen.value)


def _same_amount(left: Fraction, right: Fraction, text: str) -> bool:
    is_rounded = abs(left - right) < min(Fraction(1, 100), abs(left) / 20 or 1)
    return is_rounded or ("%" in text and (left == right * 100 or right == left * 100))


def _canonical(value: Fraction) -> str:
    if abs(value) < 10**9:
        return f"{float(value):.12g}"
    whole, thousandths = divmod(round(abs(value) * 1000), 1000)
    return f"{'-' * (value < 0)}{whole}.{thousandths:03}".rstrip("0").removesuffix(".")


def respelled(text: str) -> str:
    text = plain(re.sub(r"(?<=\d) ?\*\* ?(?=\d)", "^", text))
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _mentions(text: str, question: str = "") -> list[_Mention]:
    asked_in = {scale.lower() for scale in _ASKS_IN_SCALE.findall(question[-WINDOW:])}
    found = []
    for match in _NUMBER.finditer(text):
        if match["words"]:
            value = Fraction(_from_words(match["words"]))
        elif below := Fraction((match["below"] or "1").replace(",", "")):
            value = Fraction(match["digits"].replace(",", "")) * Fraction(10) ** int(match["exponent"] or 0) / below
            value += int(match["whole"] or 0)
            scale = "thousand" if match["k"] else (match["scale"] or "").casefold()
            value *= 1 if scale in asked_in else _SCALES.get(scale, 1)
        else:
            continue
        value += Fraction(1, 2) if match["half"] else 0
        found.append(_Mention(-value if match["minus"] else value, match.start(), match.end(), bool(match["words"])))
    return found


def _from_words(words: str) -> int:
    total = group = 0
    for word in re.split("[ -]", words.casefold()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += 1 if word == "a" else _SMALL.get(word, 0)
    return total + group
