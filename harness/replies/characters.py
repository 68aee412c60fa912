"""One spelling for characters that differ only by script, width or typography."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

# By the end of their Unicode names, so that every script is covered. East Asian marks stand for their space too.
_MARKS = {
    "FULL STOP": ". ",
    "DANDA": ". ",
    "COMMA": ", ",
    "SEMICOLON": "; ",
    "QUESTION MARK": "? ",
    "EXCLAMATION MARK": "! ",
    "DECIMAL SEPARATOR": ".",
    "THOUSANDS SEPARATOR": ",",
    "PERCENT SIGN": "%",
}
_FULL_WIDTH = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_EAST_ASIAN_QUOTES = (*range(0x3008, 0x3012), 0xFF62, 0xFF63)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_POWER = re.compile(rf"(?<=\d)[{_SUPERSCRIPTS}]{{1,9}}")


class _Tables(NamedTuple):
    ordinary: dict[int, str]
    quotes: dict[int, str]
    dashes: dict[int, str]


@cache
def _tables() -> _Tables:
    marks, quotes, dashes = {}, dict.fromkeys(_EAST_ASIAN_QUOTES, '"') | {0x2BC: "'"}, {}
    for code in (*range(0xA0, 0x3100), *range(0xFE00, 0x10000)):
        category, name = unicodedata.category(chr(code)), unicodedata.name(chr(code), "")
        if category == "Cf" or name.startswith("VARIATION SELECTOR"):
            marks[code] = ""
        elif category == "Zs" and code != 0x2009:  # a thin space groups digits
            marks[code] = " "
        elif category == "Pd":
            dashes[code] = "-"
        elif category.startswith("P") and "QUOTATION MARK" in name:
            quotes[code] = "'" if "SINGLE" in name else '"'
        elif category == "Po" and not name.startswith("INVERTED"):
            marks.update((code, mark) for ending, mark in _MARKS.items() if name.endswith(ending))
    return _Tables(marks | _FULL_WIDTH, quotes, dashes)


def ordinary(text: str) -> str:
    """With ASCII punctuation, spaces and widths, and without invisible characters or terminal colour codes."""
    text = re.sub(r"\x1b\[[\d;]{0,20}m", "", text) if "\x1b" in text else text
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_tables().ordinary))


def with_straight_quotes(text: str) -> str:
    return text if text.isascii() else text.translate(_tables().quotes)


def with_carets(text: str) -> str:
    """10^-4 for 10⁻⁴, which Unicode's own normalisation would turn into 10-4."""
    return _POWER.sub(lambda power: "^" + power[0].translate(str.maketrans(_SUPERSCRIPTS, "0123456789+-")), text)


def folded(text: str) -> str:
    """For comparing: also without case, ligatures and the many dashes."""
    text = unicodedata.normalize("NFKC", with_straight_quotes(ordinary(text))).casefold()
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_tables().dashes)
