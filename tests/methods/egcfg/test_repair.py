import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.methods.egcfg.repair import repair

PROGRAM = '''import re

def f(rows, limit=3):
    """Doc.

    More."""
    found = {  # by name
        'a': [],
    }
    try:
        for row in rows:
            if row > limit:
                found['a'].append(
                    row)
            else:
                continue
    except TypeError:
        return None
    return found
'''


@pytest.mark.parametrize(
    ("code", "repaired"),
    [
        ("def f(x):", "def f(x):\n    pass"),
        ("def f(x):\n\tfor a in x:  # each\n\t\t", "def f(x):\n    for a in x:\n        pass"),
        ("def f(x):\n    y = 1\n    z = [y,\n", "def f(x):\n    y = 1"),
        ("def f(x):\n    z = (1 +", "def f(x):\n    pass"),
        ("def f(x):\n    y = 1\n    try:\n        z = 2", "def f(x):\n    y = 1"),
        ('def f(x):\n    """Doc."""\n    # why\n\n    return  ( x )', "def f(x):\n    return x"),
        ('def f(x):\n    """Doc\n    goes on', "def f(x):\n    pass"),
        ("    y = 1\n    if y:", "    y = 1\n    if y:\n        pass"),
        ("x = 1\ny = " + "(" * 5000, "x = 1"),
        ("x = 1\ny = 1" + " + 1" * 5000, "x = 1"),
        ("x = 1\ny = '\0'", "x = 1"),
        ("def f(x,", None),
        ("# only a comment\n", None),
        ("", None),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_repair(code, repaired):
    assert repair(code) == repaired


PIECES = [
    "\n",
    "    ",
    "\t",
    "def f(x):",
    "if x:",
    "else:",
    "try:",
    "x = 1",
    "(",
    ")",
    '"""',
    "'",
    "#",
    "\\",
    "\r",
    "\f",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join))
def test_any_text_is_discarded_or_becomes_settled_code(text):
    if (code := repair(text)) is not None:
        ast.parse(textwrap.dedent(code))
        assert repair(code) == code


@given(st.integers(PROGRAM.index("):") + 2, len(PROGRAM)))
def test_any_start_of_a_function_keeps_what_it_had_finished(length):
    code = repair(PROGRAM[:length])
    assert code.startswith("import re\n\ndef f(rows, limit=3):\n")
    assert "Doc" not in code
    assert ("found = {'a': []}" in code) == (length > PROGRAM.index("}"))
