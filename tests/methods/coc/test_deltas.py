import ast
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.methods.coc.deltas import InvalidDeltaError, read_delta


@pytest.mark.parametrize(
    "reply",
    [
        " {'x': [True, '}']}",
        "Sure, here's the delta:\n```python\n{'x': [True, '}']}\n```\nThat's all.",
        '{\n  "x": [true, "}"]\n}',
        "From {a} we get {'x': [True, '}']}",
        "line: y = 1\ndelta state: {'x': 0}\nline: x = f()\ndelta state: {'x': [True, '}']}\nline: z\n{'x': 2}",
        "{'x': [True, '}']}\nline: x = f()\ndelta state: {'x': 2}",
        "**State:** `{'x': 0}`\n\n**Line:** `x = f()`\n\n**Delta state:** `{'x': [True, '}']}`\n\nIt is not {'x': 2}.",
        "The state before is:\n```\n{'x': 0}\n```\nThis line: sets\n```json\n{'x': [true, '}']}\n```\nNot {'x': 2}.",
        "It was {'x': 0}, and becomes {'x': [True, '}']}.",
        "### Line: `x = f()`\n\nIt calls f.\n\n```\nline: x = f()\ndelta state: {'x': [True, '}']}\n```",
        "1. **line:** `x=f()`\n   **delta state:** {'x': [True, '}']}",
    ],
)
def test_a_delta_is_found_however_it_is_wrapped(reply):
    delta = read_delta(reply, "x = f()", {"x": ""})
    assert delta.values == ast.literal_eval(delta.literal) == {"x": [True, "}"]}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("{'x': len('abc')}", "literals"),
        ("{'x': {[1]: 2}}", "literals"),
        ("{'x': " + "[" * 5000 + "]" * 5000 + "}", "literals"),
        ("{'x': [1, ...]}", "in full"),
        ("{'x': [1, 2", "complete"),
        ("{'x'}", "dict"),
        ("{'y': 1}", "'x' is missing"),
        ("{}\nline: x = g()\ndelta state: {'x': 1}", "'x' is missing"),
        ("{'x': 1, 'a b': 2}", "not a variable name"),
        ("{'x': 1, '__builtins__': {}}", "not a variable name"),
        ("state: {}\n" + "line: x = f()\ndelta state: {'x': 1}\n" * 2, "whole trace"),
        ("- **line:** `y = 1`\n{}\n" + "- **line:** `x = f()`\n{'x': 1}\n" * 2, "whole trace"),
        ("Current state: {'x': 0}\n\nDelta: {'x': f()}", "literals"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_delta_is_refused_with_its_reason(reply, reason):
    with pytest.raises(InvalidDeltaError, match=reason):
        read_delta(reply, "x = f()", {"x": ""})


@pytest.mark.parametrize(
    ("declared", "fitting", "other"),
    [
        ("int", 1, True),
        ("float", 1, "1"),
        ("bool", False, 0),
        ("'str'", "a", None),
        ("list[str]", ["a"], [1]),
        ("typing.Dict[str, list[int]]", {"a": [1]}, {"a": ["b"]}),
        ("tuple[int, str]", (1, "a"), (1,)),
        ("tuple[int, ...]", (1, 2), [1, 2]),
        ("int | None", None, "a"),
        ("Optional[int]", None, "a"),
        ("Union[int, str]", "a", 1.5),
        ("Iterable", "ab", 3),
    ],
)
def test_values_are_checked_against_their_declared_type(declared, fitting, other):
    assert read_delta(repr({"x": fitting}), "", {"x": declared}).values == {"x": fitting}
    with pytest.raises(InvalidDeltaError, match="must be"):
        read_delta(repr({"x": other}), "", {"x": declared})


@given(
    st.lists(st.sampled_from([*"{}[]()'\":,\\\n\0-", "'x'", "{'x':", "1", "1e999", "set()", "true", "line: "])).map(
        "".join
    )
)
def test_any_reply_is_refused_or_reaches_the_guest_unchanged(reply):
    with suppress(InvalidDeltaError):
        delta = read_delta(reply, "x = f()", {"x": ""})
        assert ast.literal_eval(delta.literal) == delta.values
