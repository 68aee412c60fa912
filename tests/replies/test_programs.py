import ast
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Case, Problem, Solution
from harness.replies import read_program

DOUBLE = "def double(x):\n    return 2 * x\n"
GIVEN = "from typing import List\n\n\ndef half(x):\n    return x / 2\n"
STARTER = f'{GIVEN}\n\ndef double(x):\n    """Twice x."""\n'


def function(reply, starter="", visible_tests=(), **solution):
    problem = Problem("1", "t", "function", "", entry_point="double", starter=starter, visible_tests=visible_tests)
    return read_program(problem, Solution(reply, **solution))


def other(kind, reply, statement=""):
    return read_program(Problem("1", "t", kind, statement), Solution(reply))


def code(source):
    return ast.unparse(ast.parse(source))


@pytest.mark.parametrize(
    "reply",
    [
        DOUBLE,
        f" {DOUBLE}",
        *(f"Here it is:\n```{label}\n{DOUBLE}```\nIt doubles." for label in ("python", "py", "", "Python3", "text")),
        f"Sure: ```python\n{DOUBLE.rstrip()}```",
        f"~~~python\n{DOUBLE}~~~",
        f"```python\n{DOUBLE}",
        f"{DOUBLE}```\nThat is all.",
        f"{DOUBLE}```\nUse it so:\n```python\nprint(double(2))\n```",
        f"{DOUBLE}```\n\nQ: Write it wrongly.\nA: ```python\ndef double(x):\n    return 0\n```",
        f"Here's my solution:\n\n{DOUBLE}\nIt doesn't handle strings (sorry).\nprint(double(1))",
        f"[PYTHON]\n{DOUBLE}[/PYTHON]",
        f"{DOUBLE}\nOutput:\n```\n4\n```",
        "1. Write it:\n   ```python\n   def double(x):\n       return 2 * x\n   ```",
        f"```python\n{DOUBLE}```".replace("\n", "\r\n"),
        f"<think>```python\ndef double(x): return 0\n```</think>```python\n{DOUBLE}```",
        f"```python\ndef double(x):\n    return x\n```\nOops:\n```python\n{DOUBLE}```\n```\n4\n```",
        f"```python\n{DOUBLE}```\nThe signature was:\n```python\ndef double(x):\n    ...\n```",
    ],
)
def test_the_function_is_found_in_any_wrapping(reply):
    assert code(function(reply)) == code(DOUBLE)


@pytest.mark.parametrize(
    "example",
    [
        "print(double(2))",
        "assert double(2) == 5",
        "x = int(input())\nresult = double(x)\nprint(result)",
        "list = [1, 2]\nfor each in list:\n    print(double(each))",
        "if __name__ == '__main__':\n    double(None)",
        "def main():\n    print(double(input()))\n\nmain()",
        "import pytest\n\n@pytest.mark.slow\ndef test_double():\n    assert double(1) == 3\n\ntest_double()",
        ">>> double(2)\n4",
        "print(double(",
    ],
)
def test_examples_after_the_function_are_left_out(example):
    assert code(function(f"```python\n{DOUBLE}\n{example}\n```")) == code(DOUBLE)


@pytest.mark.parametrize(
    "set_up",
    [
        "import math",
        "import numpy as TABLE",
        "import sys\nsys.setrecursionlimit(9999)\nTABLE = {}",
        "SIZE = 9\nTABLE = [0] * SIZE\nfor i in range(SIZE):\n    TABLE[i] = 2 * i",
        "TABLE = []\nTABLE.append(0)",
        "TABLE = []\ndef grow():\n    TABLE.append(0)\ngrow()",
        "try:\n    from fast import TABLE\nexcept ImportError:\n    TABLE = {}",
        "class Node:\n    pass",
    ],
)
def test_what_the_function_needs_is_kept(set_up):
    program = f"{set_up}\n\ndef double(x):\n    # Look it up.\n    return TABLE[x]\n"
    assert function(f"```python\n{program}print(double(1))\n```") == program


def test_an_example_cannot_hide_a_builtin_that_the_function_uses():
    program = "def double(x):\n    return sum([x, x])\n"
    assert function(f"{program}sum = double(2); print(sum)") == program


def test_names_that_the_tests_use_are_kept():
    program = function(f"LIMIT = 4\nunused = 5\n{DOUBLE}", visible_tests=(Case("assert double(2) == LIMIT"),))
    assert program == f"LIMIT = 4\n{DOUBLE}"


def test_wrapping_the_function_afterwards_is_kept():
    program = f"from functools import cache\n{DOUBLE}double = cache(double)\n"
    assert function(program) == program


def test_other_blocks_give_only_what_is_needed_in_its_latest_form():
    blocks = [
        "import math\nimport missing\ndef add(a, b):\n    return 0",
        "def add(a, b):\n    return math.fsum([a, b])\nprint(add(1, 2))",
        "def double(x):\n    return add(x, same(x))",
        "def same(x):\n    return x",
    ]
    program = function("\nThen:\n".join(f"```python\n{block}\n```" for block in blocks))
    assert sorted(code(node) for node in ast.parse(program).body) == sorted(
        map(code, ["import math", blocks[1].rpartition("\n")[0], blocks[2], blocks[3]])
    )


def test_a_fence_inside_a_docstring_does_not_end_the_block():
    program = 'def double(x):\n    """Use:\n    ```\n    double(1)\n    ```\n    """\n    return 2 * x\n'
    assert function(f"```python\n{program}```") == program


@pytest.mark.parametrize(
    "reply",
    [
        "    y = 2 * x\n    return y\n",
        "\n    y = 2 * x\n    return y\n\n\nprint(double(1))\nassert double(1) == 3",
        "y = 2 * x\n    return y",
        " y = 2 * x\n    return y",
        "    y = 2 * x\n    return y\n```\nDone.",
        "The body:\n```python\ny = 2 * x\nreturn y\n```",
        "```python\n    y = 2 * x\n    return y\n```\n```python\n>>> double(1)\n2\n```",
        "    y = 2 * x\n    return y\n\ndef triple(x",
    ],
)
def test_a_body_continues_the_starter(reply):
    assert code(function(reply, STARTER)) == code(f"{STARTER}    y = 2 * x\n    return y")


@pytest.mark.parametrize("form", ["reply", "program"])
def test_a_whole_function_keeps_the_starters_imports_and_helpers(form):
    program = function(f"from __future__ import annotations\nimport math\n\n{DOUBLE}", STARTER, form=form)
    assert code(program) == code(f"from __future__ import annotations\n{GIVEN}import math\n{DOUBLE}")
    assert function(program, STARTER, form="program") == program


def test_a_function_of_another_name_is_not_taken_for_the_body():
    program = function("def twice(x):\n    return 2 * x\n", STARTER)
    assert [node.name for node in ast.parse(program).body[1:]] == ["half", "twice"]


@pytest.mark.parametrize(
    "broken", ["def double(x)\n    return 2\n", "def add(a:\n    pass\ndef double(x):\n    add(x)\n"]
)
def test_broken_code_is_handed_on_so_that_its_error_shows(broken):
    assert function(f"```python\n{broken}```") == broken


def test_a_cut_off_second_try_does_not_replace_a_whole_first():
    reply = f"```python\n{DOUBLE}```\nOr:\n```python\ndef double(x):\n    return (x +"
    assert function(reply, truncated=True) == DOUBLE


@pytest.mark.parametrize("reply", ["", "Sorry", " I cannot help with that.", f"<think>```python\n{DOUBLE}```"])
def test_a_reply_without_code_gives_no_program(reply):
    assert [function(reply), function(reply, STARTER), other("stdio", reply), other("snippet", reply)] == [None] * 4


SCRIPT = "def main():\n    print(2 * int(input()))\n\nif __name__ == '__main__':\n    main()\n"


@pytest.mark.parametrize(
    "reply",
    [
        SCRIPT,
        f"Read n, then double it.\n\n{SCRIPT}\nThis takes constant time.",
        f"```python\n{SCRIPT}```\nInput:\n```\n2\n```\nRun:\n```bash\npython a.py < input\n```",
        *(
            f"```python\n{SCRIPT}```\nTo try it:\n```python\n{demonstration}\n```"
            for demonstration in (
                "sys.stdin = io.StringIO('2')\nmain()",
                "sys.stdin = open('input.txt')",
                "with patch('builtins.input', return_value='2'):\n    print(main())",
                "input = iter(['2']).__next__\nprint(main())",
                "print(subprocess.run(['python', 'a.py'], input='2'))",
                "# for this input\nprint(4)",
                "input = sys.stdin.readline",
            )
        ),
        f"{SCRIPT}```\nTry:\n```python\nprint(4)\n```",
        "```python\n" + SCRIPT.replace("\n\n", "\n```\nThen:\n```python\n") + "```",
    ],
)
def test_a_script_is_kept_whole(reply):
    assert code(other("stdio", reply)) == code(SCRIPT)


@pytest.mark.parametrize(
    "reply",
    [
        "result = a.sum()\n</code>\nEND SOLUTION",
        "<code>\nresult = a.sum()\n</code>\nprint(result)",
        "```python\nresult = a.sum()\n```\n```python\n</code>\n```",
        "```\nresult = a.sum()\n```",
        "Use `sum`:\n\n```py\nresult = a.sum()\n```\nThat's it.",
        "Like this:\n<code>\nresult = a.sum()\n</code>",
        "Install it:\n```bash\npip install numpy\n```\n```python\nimport os\n```\n```python\nresult = a.sum()\n```",
    ],
)
def test_a_snippet_loses_its_markers_and_prose(reply):
    assert other("snippet", reply, "result = ... # put solution in this variable").strip() == "result = a.sum()"


@pytest.mark.parametrize("frame", ["{}\n    ### END SOLUTION", "So:\n```python\n{}\n```"])
def test_a_snippet_keeps_its_indentation(frame):
    body = "    total = a.sum()\n    return total"
    assert other("snippet", frame.format(body)).startswith(body)


def test_reading_runs_nothing(tmp_path):
    marker = tmp_path / "ran"
    reply = f"open({str(marker)!r}, 'w')\n{DOUBLE}"
    assert function(reply) and other("stdio", reply) and other("snippet", reply)
    assert not marker.exists()


LINES = [
    "```",
    "```python",
    "def double(x):",
    "    return x",
    "return",
    '"""',
    "x = (",
    ")",
    "a; b",
    "\0",
    "\x0c",
    "Hi.",
]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=5)).map("\n".join), st.sampled_from(["", STARTER]))
def test_a_right_last_block_is_read_whatever_came_before(noise, starter):
    assert all(isinstance(other(kind, noise), str | None) for kind in ("stdio", "snippet"))
    assert isinstance(function(noise, starter), str | None)
    assert function(f"{noise}\n```python\n{DOUBLE}```", starter).endswith(DOUBLE)


@pytest.mark.parametrize(
    "piece", ["(", "-", "x+", "`", "```\n", " ", "\n", "def f(:\n", "x = 1;", "a.", "\ud800"], ids=ascii
)
def test_a_huge_repetitive_block_does_not_hide_the_function_after_it(piece):
    flood = piece * (60_000 // len(piece))
    assert function(f"```python\n{flood}1\n```\n```python\n{DOUBLE}```") == DOUBLE


def test_recorded_chat_replies_give_a_program_with_the_tested_function(data_dir, recorded_dir):
    from harness.checking import entry_point_of, parse_cases

    tasks = {row["task_id"]: row for row in map(json.loads, (data_dir / "mbpp/mbpp.jsonl").read_text().splitlines())}
    with gzip.open(recorded_dir / "eg_cfg_baseline/mbpp_raw_deepseek-v3-0324.jsonl.gz") as file:
        rows = [json.loads(line) for line in file]
    assert len(rows) == 500
    for row in rows:
        name = entry_point_of(parse_cases("\n".join(tasks[int(row["task_id"])]["test_list"])))
        program = read_program(Problem("1", "t", "function", "", entry_point=name), Solution(row["gpt_completion"]))
        assert (f"def {name}(" in program) == (f"def {name}(" in row["gpt_completion"])
        assert not any(isinstance(node, ast.Assert) for node in ast.parse(program).body)
