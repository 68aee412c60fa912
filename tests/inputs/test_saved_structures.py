import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.inputs.saved_structures import saved_structure


@given(st.lists(st.text(st.sampled_from("ab ,:'\"\\\n[]{}()é語😀")), max_size=30))
def test_a_list_is_read_back_whoever_printed_it(items):
    array = np.array(items, dtype=object)
    for printed in (json.dumps(items), repr(items), str(array), repr(list(map(np.str_, items)))):
        assert saved_structure(printed) == items
    assert saved_structure(repr({"text": array[:1], "label": items})) == {"text": items[:1], "label": items}


@given(st.text(st.sampled_from("[]{}'\"\\,: 1a\0")).map("[{}]".format))
def test_any_text_is_a_list_or_nothing(text):
    assert isinstance(saved_structure(text), list | None)


@pytest.mark.parametrize("text", ["[1.10, -2]", "[ 1.10 -2]", "[np.float64(1.10), np.int64(-2)]"])
def test_numbers_stay_as_typed(text):
    assert saved_structure(text) == ["1.10", "-2"]


@pytest.mark.parametrize(
    "text", ["(1, 2)", "[a, b]", "[1] + [2]", "[1-2]", "[0, 1)", "['a' ... 'z']", "{1, 2, 3}", "[}]"]
)
def test_other_text_is_no_structure(text):
    assert saved_structure(text) is None
