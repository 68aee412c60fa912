"""On programs that Python can run, the interpreter is Python. Only programs written here run in this process."""

import ast
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from harness.methods.coc.guest import executor, recorder
from harness.methods.coc.guest.literals import VALUE_CHARACTERS, render
from harness.methods.coc.guest.parser import parse
from tests.methods.coc.programs import programs


def state(namespace):
    plain = (int, str, list, tuple, dict)
    names = {name: value if isinstance(value, plain) else type(value).__name__ for name, value in namespace.items()}
    names.pop("__builtins__")
    return names, vars(namespace["box"]), namespace["alias"] is namespace["xs"]


# Shrinking a program takes minutes.
@settings(max_examples=150, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
@given(programs, st.sampled_from([7, 30, recorder.DETAILED_STEPS]))
def test_a_python_program_ends_in_the_same_state_as_under_exec(program, detailed_steps):
    expected, actual = {"__name__": "__main__"}, executor.new_namespace()
    exec(program, expected)

    def host(name, *arguments):
        assert name == "record", f"asked to simulate {arguments}"

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "DETAILED_STEPS", detailed_steps)
        ending = executor.execute(host, program, True, actual)
    assert ending == {"status": "answered", "text": str(expected["answer"])}
    assert state(actual) == state(expected)


FRAGMENTS = [*"()[]'\"#:=\\", "\n", "\n", "\n    ", " ", "x", "if ", "else", "for x in ", "return ", '"""', "é", "1"]


@pytest.mark.filterwarnings("ignore:invalid escape")
@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_is_recovered_line_for_line_or_refused(text):
    try:
        program = parse(text, recover=True)
    except SyntaxError:
        return
    assert len(program.lines) == text.count("\n") + 1
    executor.compile_quietly(executor.instrument(program)[0])


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.sets(scalars) | st.dictionaries(scalars, inner),
)


@given(values)
@example("x" * 499)
@example(list(range(10_000)))
def test_a_value_is_shown_as_its_literal_or_marked_as_elided(value):
    text = render(value)
    assert len(text) <= VALUE_CHARACTERS
    if len(repr(value)) <= VALUE_CHARACTERS:
        assert ast.literal_eval(text) == value
    else:
        assert text.endswith(f"... (length {len(value)})")


def test_awkward_values_are_shown_without_running_their_code():
    class Loud(list):
        def __repr__(self):
            raise AssertionError

        __iter__ = __len__ = __repr__

    cycle = []
    cycle.append(cycle)
    assert render(Loud([1])) == "[1]"
    assert render(Counter("aa")) == "{'a': 2}"
    assert render({10, 9, "b", "a"}) == "{9, 10, 'a', 'b'}"
    assert "..." in render(cycle)
    assert render(10**10_000) == "... (33220 bits)"
    assert render([object()]) is None
