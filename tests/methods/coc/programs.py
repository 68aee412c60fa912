"""Random all-Python programs that always end. Their only effects are on their own variables."""

from textwrap import indent

from hypothesis import strategies as st

PRELUDE = """\
from contextlib import contextmanager, suppress
from collections import Counter
a, b, c = 1, 2, 3
xs = [1, 2, 3]
alias = xs
table = {}
counts = Counter()
log = []
fuel = [40]
def burn():
    fuel[0] -= 1
    return fuel[0] > 0
def note(value):
    log.append(value)
    return value
def risky(value):
    quotient = 6 // (value % 3)
    return quotient
@contextmanager
def watched(label):
    log.append(('enter', label))
    try:
        yield label
    finally:
        log.append(('exit', label))
class Box:
    'Holds a value.'
    def __init__(self, value):
        self.value = self.__secret = value
    def __bool__(self):
        log.append('tested')
        return self.__secret % 2 == 0
    def __getitem__(self, position):
        return [self.value, 1][position]
box = Box(0)
"""

variables = st.sampled_from("abc")


def _compound_expressions(inner):
    forms = [
        "({0} + {1})",
        "({0} * {1} % 7)",
        "({0} if {1} else -1)",
        "({0} and {1})",
        "int({0} < {1})",
        "note({0})",
        "sum(k + a for k in range({0} % 3))",
        "len([k for k in xs if k > b] + [{0}])",
        "(lambda k, z=a: k - z)({0})",
        "table.get({0}, {1})",
        "len(f'{{a}}é' + str({0}))",
    ]
    return st.builds(str.format, st.sampled_from(forms), inner, inner)


numbers = st.recursive(
    st.one_of(variables, st.integers(0, 5).map(str), st.sampled_from(["len(xs)", "box.value"])),
    _compound_expressions,
    max_leaves=4,
)

SIMPLE = [
    "{v} = {e}",
    "{v} = {w} = {e}",
    "{v}, {w} = {e}, {f}",
    "{v}, *rest = [{e}, {f}]",
    "{v} += {e}; {w} -= 1",
    "typed: int = {e}",
    "{v} = (\n{e}  # why\n+ 1)",
    "xs.append({e})",
    "xs[0] = {e}",
    "table[{e}] = {f}",
    "counts[{e}] += 1",
    "box.value = note({e})",
    "box.value += {e}",
    "gone = {e}\ndel gone",
    "assert {e} or True",
    "import math as maths",
    "pass",
    "if burn(): {v} = {e}",
]
COMPOUND = [
    "if {e}:\n{one}",
    "if {e} > 1:\n{one}\nelif ({v} := {f}) % 2:\n{two}\nelse:\n{one}",
    "if Box({e}):\n{one}\nelse:\n{two}",
    "for {v} in range({e} % 4):\n{loop}",
    "for {v}, {w} in enumerate(note(k) for k in xs[:2]):\n{loop}\nelse:\n{two}",
    "for {v} in Box({e}):\n{loop}",
    "while burn() and {e} % 3:\n{loop}",
    "while burn() and {v} < 4:\n    {v} += 1\n{loop}\nelse:\n{two}",
    "try:\n{one}\n    {v} = risky({e})\nexcept ZeroDivisionError:\n{two}\nelse:\n    note('else')",
    "try:\n    {v} = xs[{e} + 2]\n{one}\nexcept (KeyError, LookupError) as error:\n    note(str(error))\n{two}",
    "try:\n{one}\n    raise ValueError({e})\nexcept ValueError:\n    note('caught')\nfinally:\n{two}",
    "try:\n    try:\n        note([risky(k) for k in xs])\n    except KeyError:\n        pass\nexcept:\n{one}",
    "with watched({e}) as {v}:\n{one}",
    "with suppress(ArithmeticError):\n    {v} = risky({e})\n{one}",
    "match [{e}, {f}]:\n    case [0, {v}]:\n{deep}\n    case [_, k0] if k0 > 1:\n        note(k0)",
    "def f(a, b, c={e}):\n    'Doc.'\n{function}\n    return a + b\n{v} = f({f}, b)\nnote(f.__doc__)",
    "def g(a, b, c):\n    yield {e}\n{function}\n    note((yield b))\nnote(list(g(a, b, c)))",
    "def h(a, b, c):\n    def inner():\n        nonlocal a\n        global shared\n        shared = a = {e}\n"
    "    inner()\n{function}\n    return a\n{v} = h(c, b, a)",
    "def r(n):\n    return 0 if n <= 0 else note(n) + r(n - 1)\n{v} = r({e} % 4)",
]


@st.composite
def blocks(draw, depth, exits=()):
    """`exits` are the statements that may leave this block early."""
    statements = []
    for _ in range(draw(st.integers(1, 3))):
        forms = [SIMPLE, COMPOUND, COMPOUND] if depth else [SIMPLE]
        if exits:
            forms.append([f"if {{e}} % 2:\n    {leaving}" for leaving in exits])
        form = draw(st.sampled_from(draw(st.sampled_from(forms))))
        returning = tuple(leaving for leaving in exits if leaving.startswith("return"))
        inner = {
            "one": (exits, 1),
            "two": (exits, 1),
            "deep": (exits, 2),
            "loop": (("break", "continue", *returning), 1),
            "function": (("return c",), 1),
        }
        bodies = {
            name: indent(draw(blocks(depth - 1, allowed)), "    " * levels)
            for name, (allowed, levels) in inner.items()
            if f"{{{name}}}" in form
        }
        statements.append(form.format(v=draw(variables), w=draw(variables), e=draw(numbers), f=draw(numbers), **bodies))
    return "\n".join(statements)


programs = blocks(3).map(lambda body: f"{PRELUDE}{body}\nanswer = (a, b, c)\n")
