"""A chat model that knows the answers to two tiny files, and gives them in Markdown, with words before and after.

    write_rows(path, QUESTIONS)  # or TASKS
    with MockServer(answer) as server:
        ...  # bench=file bench.path={path} model=server model.url={server.url} model.name=mock

It does what each request asks, and fails on one that it does not know. Its replies are model-written.
"""

import json
import re
from dataclasses import dataclass
from textwrap import indent


@dataclass(frozen=True)
class Known:
    question: str
    answer: str
    plain: str  # computes `result`
    semantic: str  # computes `answer`, and needs the model for one line
    line: str
    deltas: dict[str, str]  # of that line, by the last of these words in the trace


KNOWN = [
    Known(
        "I have 2 pears, 1 violin and 3 figs. How many fruits do I have?",
        "5",
        "pears = 2\nfigs = 3\n\nresult = pears + figs",
        "answer = 0\n\nfor thing, count in [('pear', 2), ('violin', 1), ('fig', 3)]:\n"
        "    fruit = is_fruit(thing, ret_type=bool)\n    answer += count * fruit",
        "fruit = is_fruit(thing, ret_type=bool)",
        {"'pear'": "{'fruit': True}", "'violin'": "{'fruit': False}", "'fig'": "{'fruit': True}"},
    ),
    Known(
        "Which of these lays eggs?\nOptions:\n(A) A goat\n(B) A whale\n(C) A heron",
        "(C)",
        "lays_eggs = {'(A)': False, '(B)': False, '(C)': True}\n\nresult = max(lays_eggs, key=lays_eggs.get)",
        "options = {'goat': '(A)', 'whale': '(B)', 'heron': '(C)'}\n\n"
        "layer = egg_layer(options, ret_type=str)\nanswer = options[layer]",
        "layer = egg_layer(options, ret_type=str)",
        {"options": "{'layer': 'heron'}"},
    ),
]
QUESTIONS = [{"question": known.question, "answer": known.answer} for known in KNOWN]
TASKS = [
    {
        "prompt": "Write a function that adds up the squares of a list of numbers.",
        "tests": "assert sum_of_squares([1, 2, 3]) == 14\nassert sum_of_squares([]) == 0",
        "hidden_tests": "assert sum_of_squares([-4, 5]) == 41",
    }
]

RIGHT = """\
def square(x):
    return x * x


def sum_of_squares(xs):
    total = 0
    for x in xs:
        total += square(x)

    return total"""
WRONG = RIGHT.replace("x * x", "x + x")
SQUARE = RIGHT.partition("\n\n")[0]
PLAN = "## Plan\n\n1. **Start** the total at 0.\n\n2. **Add** the square of each number.\n\n3. **Return** the total."


def answer(body) -> str:
    return _reply(body, first_program=RIGHT)


def answer_after_a_slip(body) -> str:
    """Its first program for a task is wrong, so that a repair method takes all of its steps."""
    return _reply(body, first_program=WRONG)


def _reply(body, first_program):
    messages = body["messages"]
    first, last = messages[0]["content"], messages[-1]["content"]
    if "sum_of_squares" in first:
        return _about_the_task(last, first_program, is_sampled=body.get("temperature") == 0.8)
    if "tools" in body:
        return _with_the_tool(_asked_in(first), messages[-1])
    if "You work in a Python REPL" in first:
        return _in_the_repl(_asked_in(first), len(messages))
    if "What is the answer?" in last:
        return _asked_in(last).answer
    return _about_a_question(_asked_in(last), first, last)


def _asked_in(text):
    (known,) = (known for known in KNOWN if known.question in text)
    return known


def _block(code, label="python"):
    return f"```{label}\n{code}\n```"


def _program(code, printed="It is ready to run"):
    return f"## Solution\n\nHere is the **code**:\n\n{_block(code)}\n\n**Output:**\n\n{_block(printed, '')}\n\nDone!"


def _about_a_question(known, directions, asked):
    if "Give only the answer" in directions:
        return f"**{known.answer}**"
    if "step by step, and close" in directions:
        return f"## Reasoning\n\n1. **Look** at each item.\n\n2. **Decide.**\n\nSo the answer is **{known.answer}**."
    if "`solver()`" in directions or "`solution()`" in directions:
        name = "solver" if "`solver()`" in directions else "solution"
        return _program(f"def {name}():\n{indent(known.plain, '    ')}\n    return result", known.answer)
    if "`ans`" in directions:
        return _program(f"{known.plain}\nans = result", "ans = 'whatever it comes to'")
    if "End by assigning `answer`" in directions:
        return _program(known.semantic)
    if "its last line only" in directions:
        return _step(known, asked.rpartition("Trace:")[2])
    if "write its trace" in directions:
        steps = (f"- **line:** `{known.line}`\n  **delta state:** `{delta}`" for delta in known.deltas.values())
        trace = "\n\n".join(["**state:** `{}`", *steps])
        return f"### Trace\n\n{trace}\n\n**A:** `{known.answer}`\n\nThat took {len(known.deltas) + 5} steps."
    assert "Work out in your head" in directions, directions
    return f"The program weighs 3 things in turn.\n\n### Final answer\n\n{_block(known.answer, '')}\n\nIt has 1 loop."


def _step(known, trace):
    delta = known.deltas[max(known.deltas, key=trace.rfind)]
    earlier = next(iter(known.deltas.values()))
    return (
        f"The state so far might hold `{earlier}`.\n\n**Line:** `{known.line}`\n\nIt is undefined, so I go by "
        f"its name.\n\n**Delta state:**\n\n{_block(delta)}\n\nNothing else changes."
    )


def _with_the_tool(known, last):
    if last["role"] == "tool":
        return f"The **result** is in.\n\nSo the answer is **{last['content'].split()[1]}**."
    call = {"name": "python", "arguments": {"code": f"{known.plain}\nprint(result)"}}
    return f"I will run this.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"


def _in_the_repl(known, messages):
    code = "reply = sub_query('What is the answer?', context)\n\nprint(reply)" if messages == 1 else "finalize(reply)"
    return f"**Next step**\n\nI will run this:\n\n{_block(code, 'repl')}\n\nThen I will look at the output."


def _about_the_task(asked, first_program, is_sampled):
    request = re.split(r"### (?:Request|Feedback)", asked)[-1]
    replies = {
        "Recall 3 other problems": _recalls(),
        "Then give the corrected function `square`": f"### Trace\n\n1. `x + x` is 6.\n\n{_program(SQUARE)}",
        "First write a corrected numbered plan": f"{PLAN}\n\n{_program(RIGHT)}",
        "Write a numbered plan": f"Sure! It opens:\n\n{_block('def sum_of_squares(xs): ...')}\n\n{PLAN}",
        'End with "Confidence:"': "It works.\n\n### Confidence\n\n**95**\n\nMy score would be 20 otherwise.",
        'End with "Verdict: correct"': "Nothing fails.\n\n**Verdict: correct**\n\nThis verdict covers it all.",
        "Does each block do": _judgements(request),
        "tree of small functions": _program(WRONG),
        "assert statements that call `square`": f"### Tests\n\n{_block('assert square(3) == 9  # not 6')}\n\nDone.",
        "add a print statement": _program(WRONG.replace("\n\n    return", "\n    print('total', total)\n    return")),
        "line by line": "### Explanation\n\n1. `square` doubles `x`.\n\n2. The loop adds those up.",
        "Give each line as it runs": "### Trace\n\n1. `total` becomes 2, 6 and 12.",
        "Find the first place": "### Analysis\n\n`square` **adds** where it should multiply.",
        "Fix the code": _program(RIGHT),
        "short numbered plan": f"{PLAN}\n\n{_program(first_program)}",
        "fenced Python block": _program(RIGHT if is_sampled else first_program),
    }
    return next(reply for words, reply in replies.items() if words in request)


def _recalls():
    problems = (
        f"## Problem {number}: Adding {what}\n\n**Example 1:** `[1]` gives 1.\n\n{_block(f'def f(xs): return {code}')}"
        for number, (what, code) in enumerate([("all", "sum(xs)"), ("sizes", "sum(map(abs, xs))"), ("none", 0)], 1)
    )
    return "\n\n".join(["Here are three.", *problems, "## Tutorial: accumulation\n\nKeep a **running total**."])


def _judgements(request):
    blocks = re.findall(r"\[Block (\d+)(, in square)?", request)
    rows = (f"| {number} | `matches` | **{'incorrect' if faulty else 'correct'}** |" for number, faulty in blocks)
    return "\n".join(["Here is my review.", "", "| Block | Code | Verdict |", "|---|---|---|", *rows])
