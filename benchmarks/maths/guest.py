"""Runs inside the sandbox: compares expressions with math-verify. An answer may be LaTeX, or as Python prints it."""

import ast
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

_NOISE, _TOO_ROUGH = 1e-9, 1e-5  # relative
_NAMES = {
    name: getattr(sympy, name)
    for names in (
        "sqrt cbrt root exp log sin cos tan cot sec csc asin acos atan Abs floor ceiling factorial binomial",
        "pi E I oo Rational Matrix Interval Union FiniteSet Eq",
    )
    for name in names.split()
} | {"Fraction": sympy.Rational, "inf": sympy.oo, "float64": sympy.Float, "int64": sympy.Integer, "array": list}
_MEMBERS = ("open", "Lopen", "Ropen")  # of Interval
_ARITHMETIC = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load, ast.Call, ast.Name)
_CONTAINERS = (ast.Tuple, ast.List, ast.Set)
_SHAPES: dict[type, list[Callable[[Any], Any]]] = {list: [tuple, set, sympy.Matrix], tuple: [tuple, sympy.Matrix]}

_expected: list[Any] = []


def expect(host: Callable[..., Any], reference: str) -> None:
    logging.disable()
    _expected[:] = _parsed(reference)


def is_expected(host: Callable[..., Any], answer: str) -> bool:
    return any(_agree(_expected, _parsed(reading)) for reading in _readings(answer))


def _parsed(latex: str) -> list[Any]:
    """The expression, if it could be read, and then its text. The sandbox keeps the time."""
    found: list[Any] = parse(
        f"$\\boxed{{{latex}}}$", [LatexExtractionConfig(boxed_match_priority=0)], parsing_timeout=None
    )
    return [each if isinstance(each, str) else each.xreplace(_plain_symbols(each)) for each in found]


def _plain_symbols(expression: Any) -> dict[Any, Any]:
    """math-verify guesses from the spacing whether symbols are real, and then tells the two kinds apart."""
    symbols = expression.atoms(sympy.Symbol)
    return {each: sympy.I if each.name == "i" else sympy.Symbol(each.name, real=True) for each in symbols}


def _agree(expected: list[Any], given: list[Any]) -> bool:
    """Numbers go by their relative gap: math-verify rounds to six decimals, too few for 0.0000672 and for a root."""
    with suppress(Exception):
        if given[0].has(sympy.Float) or expected[0].has(sympy.Float):
            first, second = complex(expected[0]), complex(given[0])
            if abs(first - second) <= _NOISE * (abs(first) or 1):
                return True
            is_percentage = any(each[0].has(sympy.UnevaluatedExpr) for each in (expected, given))
            if not is_percentage and abs(first - second) > _TOO_ROUGH * abs(first):
                return False
    return bool(verify(expected, given, timeout_seconds=None))


def _readings(answer: str) -> Iterator[str]:
    """As LaTeX. Python's list may stand for a point, for all the solutions or for a vector."""
    try:
        value = _from_python(answer)
    except Exception:
        yield answer
        return
    if "*" not in answer and not re.search(r"[A-Za-z]\(|\d[ej]", answer):  # where the two notations agree
        yield answer
    if isinstance(value, list | tuple | set) and len(value) == 1:
        (value,) = value
    for shape in _SHAPES.get(type(value), [lambda same: same]):
        with suppress(Exception):
            yield re.sub(r"\\ +|\\left|\\right", "", sympy.latex(shape(value), mat_str="pmatrix", mat_delim=""))


def _from_python(answer: str) -> Any:
    """Nothing but numbers, symbols, arithmetic and the functions named above is evaluated."""
    source = re.sub(r"\b(?:np|sympy|sp|math)\.", "", answer)
    for node in ast.walk(ast.parse(source, mode="eval")):
        match node:
            case ast.Constant(int() | float() | complex()):
                pass
            case ast.Name(name) if name in _NAMES or (len(name) == 1 and name.isalpha()):
                pass
            case ast.Attribute(ast.Name("Interval"), member) if member in _MEMBERS:
                pass
            case _ if isinstance(node, ast.Name) or not isinstance(node, (*_ARITHMETIC, *_CONTAINERS)):
                raise ValueError("not arithmetic")
    symbols = {letter: sympy.Symbol(letter) for letter in re.findall(r"\b[A-Za-z]\b", source)}
    return sympy.parse_expr(source.replace("^", "**"), symbols | _NAMES)
