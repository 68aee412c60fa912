"""Comparing a program's standard output with the expected one."""

import re
from decimal import Decimal

TOLERANCE = 1e-5
_NUMBER = re.compile(r"[-+]?(?:\d{1,400}(?:\.\d*+)?|\.\d++)(?:e[-+]?\d{1,3})?", re.ASCII)


def same_output(output: str, expected: str) -> bool:
    """Token by token, in any case. Floats may differ a little; whole numbers may not."""
    given, wanted = output.lower().split(), expected.lower().split()
    return given == wanted or (len(given) == len(wanted) and all(map(_same_token, given, wanted)))


def _same_token(given: str, wanted: str) -> bool:
    if given == wanted:
        return True
    if not (_NUMBER.fullmatch(given) and _NUMBER.fullmatch(wanted)):
        return False
    if _is_whole(wanted):  # floats would blur large ones, and 011 may be a string of bits
        return not _is_whole(given) and abs(Decimal(given) - Decimal(wanted)) < TOLERANCE
    return abs(float(given) - float(wanted)) < TOLERANCE


def _is_whole(number: str) -> bool:
    return number.lstrip("-+").isdigit()
