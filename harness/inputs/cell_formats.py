"""A spreadsheet's numbers and dates as their formats show them. openpyxl gives only the value and the format's code."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from .rows import Formatted

_LITERAL = r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
_NUMBER_PART = re.compile(rf"{_LITERAL}|(?P<code>(?:# )?[#?]+/[#?\d]+|[#0?.][#0?,.]*(?:[eE][-+]0+)?|General|@)")
_DATE_PART = re.compile(rf"{_LITERAL}|(?P<code>AM/PM|y+|m+|d+|h+|s+)", re.IGNORECASE)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
# These follow the reader's regional settings, which the file does not hold.
_REGIONAL = ("mm-dd-yy", "m/d/yy h:mm")


def formatted(value: float | date | time | timedelta, number_format: str) -> Formatted:
    first_section = next(_SECTION.finditer(number_format))[0]
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        exact = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        return Formatted(exact if "s" in first_section.lower() else exact[:-3], exact)
    if isinstance(value, date | time):
        exact = str(value).removesuffix(" 00:00:00")
        return Formatted(exact if number_format in _REGIONAL else _moment(value, first_section), exact)
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel's own precision
    return _number(number, first_section)


def _literal(part: re.Match[str]) -> str:
    return part["quoted"] or part["escaped"] or part["currency"] or ""


def _number(number: Decimal, section: str) -> Formatted:
    """A negative one always has a minus sign, where accounts would use red or brackets."""
    percent = "%" if "%" in _NUMBER_PART.sub("", section) else ""
    number = number.scaleb(2) if percent else number
    exact = f"{number:f}{percent}"
    codes = [part["code"] for part in _NUMBER_PART.finditer(section) if part["code"]]
    if not number.is_finite() or not codes:
        return Formatted(exact, exact)
    if len(codes) == 1:
        pieces = [_digits(abs(number), codes[0])]
    elif set("".join(codes)) == {"0"} and number == int(number):  # such as 000-0000
        digits = f"{abs(int(number)):0{len(''.join(codes))}}"
        starts = [len(digits) - len("".join(codes[at:])) for at in range(1, len(codes))]
        pieces = [digits[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]
    else:
        return Formatted(exact, exact)
    shown = _NUMBER_PART.sub(lambda part: pieces.pop(0) if part["code"] else _literal(part), section).strip()
    return Formatted("-" * (number < 0) + shown, exact)


def _digits(number: Decimal, code: str) -> str:
    if code in ("General", "@"):
        return f"{number:f}"
    if "/" in code:
        below = code.partition("/")[2]
        if below.isdigit() and int(below):
            fraction = Fraction(round(number * int(below)), int(below))
        else:
            fraction = Fraction(number).limit_denominator(10 ** len(below) - 1)
        whole, rest = divmod(fraction, 1)
        return f"{whole} {rest}" if whole and rest and " " in code else str(fraction)
    mantissa, is_scientific, _ = code.upper().partition("E")
    in_thousands = len(mantissa) - len(mantissa := mantissa.rstrip(","))
    before, _, after = mantissa.partition(".")
    with localcontext(rounding=ROUND_HALF_UP):
        if is_scientific:
            digits, _, exponent = f"{number:.{len(after)}E}".partition("E")
            return f"{digits}E{int(exponent) if number else 0:+03}"
        digits = f"{number.scaleb(-3 * in_thousands):{',' * (',' in before)}.{len(after)}f}"
    units, _, decimals = digits.partition(".")
    return f"{units.zfill(before.count('0'))}.{decimals.rstrip('0').ljust(after.count('0'), '0')}".removesuffix(".")


def _moment(value: date | time, section: str) -> str:
    if isinstance(value, time):
        moment = datetime.combine(date(1900, 1, 1), value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [part["code"].lower() for part in _DATE_PART.finditer(section) if part["code"]]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    pieces = []
    for previous, code, following in zip(["", *codes], codes, [*codes[1:], ""], strict=False):
        if code == "am/pm":
            pieces.append("AM" if moment.hour < 12 else "PM")
        elif code[0] == "y":
            pieces.append(f"{moment.year:04}"[-2 * (len(code) <= 2) :])
        elif code[0] in "md" and len(code) > 2:
            name = calendar.month_name[moment.month] if code[0] == "m" else calendar.day_name[moment.weekday()]
            pieces.append(name[:3] if len(code) == 3 else name)
        else:
            minute_or_month = moment.minute if previous[:1] == "h" or following[:1] == "s" else moment.month
            amount = {"d": moment.day, "h": hour, "s": moment.second, "m": minute_or_month}[code[0]]
            pieces.append(str(amount).zfill(len(code)))
    return _DATE_PART.sub(lambda part: pieces.pop(0) if part["code"] else _literal(part), section).strip()
