"""Comparing numbers by the digits that were written, for answers whose size nobody knows in advance."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from .numerals import bare_number, respelled

_LEAST_DIGITS, _LEAST_DECIMALS = 3, 2
_NOISE = Fraction(1, 10**7)  # relative; as much as 32-bit floats have
_NOISE_AROUND_ZERO = Fraction(1, 10**12)
_DECIMAL = re.compile(r"\d*\.\d+(?:e[-+]?\d{1,3})?|\d+e[-+]?\d{1,3}", re.IGNORECASE)


@dataclass(frozen=True)
class _Written:
    """Whole numbers, fractions and words are exact, and have no `last_place`."""

    value: Fraction
    is_percentage: bool
    last_place: Fraction = Fraction(0)  # what a unit in its last digit is worth
    digits: int = 0  # significant ones
    decimals: int = 0

    def as_share(self) -> "_Written":
        if not self.is_percentage:
            return self
        return replace(self, value=self.value / 100, last_place=self.last_place / 100, decimals=self.decimals + 2)

    def rounds(self, other: "_Written") -> bool:
        is_fine_enough = self.digits >= _LEAST_DIGITS and self.decimals >= _LEAST_DECIMALS
        is_coarser = self.last_place > other.last_place
        return is_fine_enough and is_coarser and abs(self.value - other.value) <= self.last_place / 2

    @property
    def is_from_a_float(self) -> bool:
        return self.digits >= 15 or self.decimals >= 7


def same_as_written(answer: str, reference: str) -> bool:
    """Equal, but for a float's noise or a fair rounding of either. 25% is both 25 and 0.25."""
    given, expected = _written(answer), _written(reference)
    if given is None or expected is None:
        return False
    return given == expected or _same(given, expected) or _same(given.as_share(), expected.as_share())


def _same(given: _Written, expected: _Written) -> bool:
    gap, size = abs(given.value - expected.value), abs(expected.value)
    if not size:
        return gap < _NOISE_AROUND_ZERO
    # Noise stays below 0.001, until numbers are so large that floats skip whole ones.
    noise = max(min(size * _NOISE, Fraction(1, 1000)), size / 2**52 if size > 2**53 else 0)
    if gap < noise and (given.is_from_a_float or expected.is_from_a_float):
        return True
    is_whole = expected.value.denominator == 1 and not expected.last_place
    return not gap or (not is_whole and (given.rounds(expected) or expected.rounds(given)))


def _written(text: str) -> _Written | None:
    if (value := bare_number(text)) is None:
        return None
    text = respelled(text)
    exact = _Written(value, "%" in text)
    decimal = _DECIMAL.search(text.replace(",", ""))
    if decimal is None or Fraction(decimal[0]) != abs(value):
        return exact
    _, digits, exponent = Decimal(decimal[0]).as_tuple()
    decimals = len(decimal[0].lower().partition("e")[0].partition(".")[2])
    return replace(exact, last_place=Fraction(10) ** int(exponent), digits=len(digits), decimals=decimals)
