"""Numbers as people write them: with currency, separators, fractions or words."""

import re
from dataclasses import dataclass
from fractions import Fraction

from .prose import WINDOW, plain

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
_WHOLE = re.compile(r"-?[0-9]{1,100}")
_DIGITS_ALONE = re.compile(r"-?[0-9]{1,100}\.?[0-9]{0,100}")
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_ASKS_IN_SCALE = re.compile(rf"\b(?:in|how many) ({'|'.join(_SCALES)})s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    value: Fraction
    start: int
    end: int
    in_words: bool


def bare_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    if _WHOLE.fullmatch(text):
        return Fraction(int(text))
    text = respelled(text[:WINDOW]).strip(" $€£¥₹%").removeprefix("+").removesuffix(".")
    found = mentions(text)
    return found[0].value if found and (found[0].start, found[0].end) == (0, len(text)) else None


def spellings(text: str, answer: str) -> list[str]:
    """Each way that a text writes the number, with the digits and percent sign that its canonical form drops."""
    text = respelled(text)
    return [
        text[mention.start : mention.end] + "%" * bool(_PERCENT.match(text, mention.end))
        for mention in mentions(text)
        if canonical(mention.value) == answer
    ]


def canonical(value: Fraction) -> str:
    if abs(value.numerator) < 10**9 * value.denominator:
        return f"{float(value):.12g}"
    whole, thousandths = divmod(round(abs(value) * 1000), 1000)
    return f"{'-' * (value < 0)}{whole}.{thousandths:03}".rstrip("0").removesuffix(".")


def respelled(text: str) -> str:
    if _DIGITS_ALONE.fullmatch(text):
        return text
    text = plain(re.sub(r"(?<=\d) ?\*\* ?(?=\d)", "^", text))
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def mentions(text: str, question: str = "") -> list[Mention]:
    found = []
    for match in _NUMBER.finditer(text):
        if match["words"]:
            value = Fraction(_from_words(match["words"]))
        elif match.lastgroup == "digits" and not match["whole"] and match["digits"].isdecimal():
            value = Fraction(int(match["digits"]))
        elif below := Fraction((match["below"] or "1").replace(",", "")):
            value = Fraction(match["digits"].replace(",", "")) * Fraction(10) ** int(match["exponent"] or 0) / below
            value += int(match["whole"] or 0)
            scale = "thousand" if match["k"] else (match["scale"] or "").casefold()
            if scale in _SCALES and scale not in map(str.lower, _ASKS_IN_SCALE.findall(question[-WINDOW:])):
                value *= _SCALES[scale]
        else:
            continue
        if match["half"]:
            value += Fraction(1, 2)
        found.append(Mention(-value if match["minus"] else value, match.start(), match.end(), bool(match["words"])))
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
