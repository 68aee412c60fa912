"""What a number counts, and what a question asks to have counted."""

import re
from fractions import Fraction
from functools import lru_cache

from .numerals import Mention
from .prose import WINDOW, sentences

_MONEY, _SHARE, _CLOCK = "dollar", "percent", "o'clock"
_SYNONYMS = {"%": _SHARE, "percentage": _SHARE, "min": "minute", "hr": "hour", "sec": "second", "feet": "foot"}
_SYNONYMS |= {"ft": "foot", "inche": "inch", "metre": "meter", "m": "meter", "km": "kilometer", "cm": "centimeter"}
_SYNONYMS |= {"kg": "kilogram", "g": "gram", "lb": "pound", "oz": "ounce", "litre": "liter", "ml": "milliliter"}
_MEASURES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"month": 1, "year": 12},
    {"week": 1, "year": 52},
    {"cent": 1, _MONEY: 100},
    {"centimeter": 1, "meter": 100, "kilometer": 100_000},
    {"inch": 1, "foot": 12, "yard": 36, "mile": 63_360},
    {"gram": 1, "kilogram": 1000},
    {"ounce": 1, "pound": 16},
    {"milliliter": 1, "liter": 1000},
)
_UNIT = re.compile(r" ?(?:(?:more|fewer|additional|extra|total|full|whole) )?(%|[a-z]+)", re.IGNORECASE)
_ASKS_FOR = re.compile(
    r"\b(?:how many|number of|what(?= percent)|(?:, |\()in)(?: (?:more|fewer|total))? ([a-z]+)"
    r"(?: (?!(?:do|does|did|is|are|was|were|will|would|can|has|have|of|in)\b)([a-z]+))?"
    r"|\bin ([a-z]+)\W*$",
    re.IGNORECASE,
)
_IMPLIED_UNITS = {
    _MONEY: re.compile(r"\b(?:how much|cost|price|profit|salary|money)\b", re.IGNORECASE),
    _CLOCK: re.compile(r"\b(?:what|latest|earliest) time\b", re.IGNORECASE),
    "year": re.compile(r"\bhow old\b", re.IGNORECASE),
}
_AM_OR_PM = re.compile(r" ?[ap]\.?m\b", re.IGNORECASE)


def unit_of(text: str, mention: Mention) -> str:
    """Its currency, or else the word after it, in the singular."""
    if set(text[max(0, mention.start - 1) : mention.end]) & set("$€£¥₹"):
        return _MONEY
    if _AM_OR_PM.match(text, mention.end):
        return _CLOCK
    word = _UNIT.match(text, mention.end)
    return _singular(word[1]) if word else ""


@lru_cache(maxsize=64)
def asked_units(question: str) -> set[str]:
    asking = next(reversed(sentences(question[-WINDOW:])), "")
    if named := {_singular(word) for words in _ASKS_FOR.findall(asking) for word in words if word}:
        return named
    return {unit for unit, sign in _IMPLIED_UNITS.items() if sign.search(asking)}


def is_conversion(text: str, left: Mention, right: Mention) -> bool:
    """Whether the two are one amount: rounded, in other units, or as a percentage."""
    units = unit_of(text, left), unit_of(text, right)
    if units.count(_SHARE) == 1 and not set(units) & {"", "or", "to", "and"}:  # "12 pupils, or 60%"
        return True
    ratios = [Fraction(sizes[units[0]], sizes[units[1]]) for sizes in _MEASURES if sizes.keys() >= set(units)]
    ratios += [Fraction(100), Fraction(1, 100)] if "%" in text else []
    amounts = (left.value * ratio for ratio in (Fraction(1), *ratios))
    return any(abs(amount - right.value) < min(Fraction(1, 100), abs(amount) / 20 or 1) for amount in amounts)


def _singular(word: str) -> str:
    word = word.lower().removesuffix("s")
    return _SYNONYMS.get(word, word)
