"""`copy`, `method.prompts` and `method.exemplars`."""

import json

import pytest

from harness.records.reader import find_runs, read_run
from tests.cli.driving import METHODS, reported, write_rows
from tests.models.mock_server import prompt_of

SUMS = ("bench.tasks=[arithmetic]", "limit=2")
EXEMPLAR = "- question: What is 2 + 2?\n  reasoning: Two and two. So the answer is 4.\n  answer: 4\n"
PROGRAM = "- question: Is a pear a fruit?\n  answer: Yes\n  program: |\n    {}\n"


def saved(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_asks_exactly_as_the_method_does(harness, tmp_path, data_dir, method):
    asks = method in ("cot", "direct", "coc", "scratchpad", "pot", "pal", "rlm", "tool", "self_consistency")
    own = {"tool": ["method.shots=2"], "egcfg": ["method.templates=[examples]"]}.get(method, [])
    options = (f"method={method}", f"bench={'bbh' if asks else 'mbpp'}", *own)
    said = harness("copy", *options, f"to={tmp_path}")
    given = [line.rpartition(" ")[2] for line in said.splitlines() if line.startswith("Wrote")]
    assert len(given) == 1 + (method == "egcfg" or (asks and method != "rlm"))
    options += ("model.api=completions",) * (method == "egcfg") + ("ids=[snarks/3]" if asks else "ids=[11]",)
    ours, theirs = (harness("preview", *options, *more).partition("--- Messages")[2] for more in ([], given))
    assert ours
    assert ours == theirs


def test_copied_programs_give_the_same_traces_from_the_sandbox(harness, tmp_path):
    harness.server.script = lambda body: "```python\nanswer = count_of('x')\n```"
    options = ("method=coc", "bench.tasks=[object_counting]")
    harness("copy", *options, f"to={tmp_path}")
    harness(*options, "limit=1")
    asked = len(harness.server.requests)
    harness(*options, "limit=1", f"method.exemplars={tmp_path / 'exemplars.yaml'}")
    assert len(harness.server.requests) == asked > 1
    assert len(find_runs(harness.results)) == 2


def test_copy_never_writes_over_an_edit(harness, tmp_path):
    harness("copy", "method=cot", f"to={tmp_path}")
    harness("copy", "method=cot", f"to={tmp_path}")
    mine = saved(tmp_path / "exemplars.yaml", "mine")
    assert "may hold your work" in harness("copy", "method=cot", f"to={tmp_path}", status=2)
    assert mine.read_text() == "mine"


def test_what_a_file_says_names_the_run_and_its_name_labels_it(harness, tmp_path):
    path = saved(tmp_path / "terse 1.yaml", "system_cot: Be brief.\n")
    harness("method=cot", *SUMS)
    harness("method=cot", *SUMS, f"method.prompts={path}")
    assert [body["messages"][0]["content"] == "Be brief." for body in harness.server.requests] == [0, 0, 1, 1]
    assert {method for _, _, method in reported(harness)} == {"cot", "cot prompts=terse 1.yaml"}

    (tmp_path / "moved").mkdir()
    resaved = tmp_path / "moved" / path.name
    resaved.write_bytes("# again\r\nsystem_cot: |-\r\n  Be brief.\r\n".encode("utf-16"))
    harness("method=cot", *SUMS, f"method.prompts={resaved}", "cache=false")
    harness("method=cot", *SUMS, "cache=false")
    assert (len(harness.server.requests), len(find_runs(harness.results))) == (4, 2)

    harness("method=cot", *SUMS, f"method.prompts={saved(path, 'system_cot: Be curt.')}")
    assert len(harness.server.requests) == 6
    assert len(reported(harness)) == 3


def test_prompts_reach_calls_made_from_the_sandbox_and_end_with_their_job(harness, tmp_path):
    harness.server.script = lambda body: "```python\nanswer = guess(1)\n```"
    path = saved(tmp_path / "p.yaml", "step_system: Pretend.")
    harness("-m", "method=coc", "ids=[arithmetic/1]", f"method.prompts={path},null", "method.retries=0")
    systems = [body["messages"][0]["content"] for body in harness.server.requests]
    assert systems.count("Pretend.") == sum(text.startswith("The last trace below is unf") for text in systems) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("cue: Go.\nsytem_cot: x", "line 2: Unknown template 'sytem_cot'; did you mean system_cot"),
        ("cue: a\n\ncue: b", "line 3: 'cue' is also on line 1"),
        ("cue: a\nquestion: Q: {{ question }}", "line 2: broken YAML"),
        ("cue: a\nquestion: {{ question }}", "line 2: the template question reads as a list or mapping"),
        ("cue: 'open\n\nquestion: x", "line 1: broken YAML"),
        ("question: |\n  Q:\n  {{ qestion }}", "line 3: Unknown value 'qestion'; did you mean question"),
        ("question: |\n  Q:\n  {question}", "line 3: {question} would be sent as it is"),
        ("question: |\n  Solve it.", "line 2: question would leave out the problem"),
        ("question: |\n  {{ question }}\n  {% if context %}", "line 3: broken template"),
        ("question: |\n  {{ question }}\n  \\boxed{{}}", "line 3: broken template"),
        ("question: |\n  a\n  {{ question | shout }}", "line 3: broken template (No filter named 'shout'"),
        ("task: |\n  a\n  {{ problem.statment }}", "line 3: Unknown value 'problem.statment'; did you mean"),
        ("direct: |\n  {% include 'tsk' %}", "line 2: there is no template 'tsk'"),
        ("cue: '{{ question }}'", "line 1: cue is given no values"),
        ("question: |\n  a\n  {{ question.__class__.__mro__ }}", "line 3: the template failed"),
        ("question: |\n  a\n  {{ question + 1 }}", "line 3: the template failed"),
        ("Think hard.", "line 1: expected templates"),
        ("# nothing", "is empty"),
        ("cue: " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_in_prompts_is_named_by_file_and_line_before_a_model_loads(harness, tmp_path, text, said):
    path = saved(tmp_path / "mine.yaml", text)
    printed = harness("method=cot", *SUMS, f"method.prompts={path}", "model=hf", "model.name=/absent", status=2)
    assert str(path) in printed
    assert said in printed


@pytest.mark.parametrize(
    ("method", "text", "said"),
    [
        ("cot", EXEMPLAR + "- question: And 3?\n  answer: 3", 'line 4: this method shows an exemplar\'s "reasoning"'),
        ("cot", EXEMPLAR + "- question: And 3?", 'line 4: the exemplar has no "answer"'),
        ("cot", EXEMPLAR + "  reasonning: x", "line 4: Unknown part 'reasonning'; did you mean reasoning"),
        ("cot", "arithmetc:\n" + EXEMPLAR, "line 1: Unknown task 'arithmetc'"),
        ("cot", "navigation:\n" + EXEMPLAR, "has no effect"),
        ("tool", EXEMPLAR, "has no effect"),
        ("rlm", EXEMPLAR, "has no effect"),
        ("pot", EXEMPLAR, 'line 1: this method shows an exemplar\'s "program"'),
        ("pot", PROGRAM.format("answer = ("), "line 1: line 1 of the program is broken"),
        ("pal", PROGRAM.format("result = 1"), "line 1: the program must assign `answer`"),
        ("pot", PROGRAM.format("answer = kind(1, ret_type=str)"), 'line 1: "simulated" needs a value'),
        ("coc", PROGRAM.format("answer = 1 / 0"), "line 1: Python cannot run line 1 of the program (ZeroDiv"),
        ("coc", PROGRAM.format("answer = 1") + "  simulated: &a [*a]", "line 5: simulated takes a short list"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_in_exemplars_is_named_before_a_model_loads(harness, tmp_path, method, text, said):
    path = saved(tmp_path / "mine.yaml", text)
    options = (f"method={method}", *SUMS, f"method.exemplars={path}", "model=hf", "model.name=/absent")
    assert said in harness(*options, status=2)


def test_an_exemplar_that_is_a_test_problem_is_refused(harness, tmp_path):
    harness("method=direct", *SUMS)
    path = write_rows(tmp_path / "e.jsonl", [{"question": harness.samples[0].question, "answer": "1"}])
    assert "is the benchmark's problem" in harness("method=direct", *SUMS, f"method.exemplars={path}", status=2)


def test_the_programs_of_exemplars_run_only_in_the_sandbox(harness, tmp_path):
    mark = tmp_path / "mark"
    program = f"import os; os.system('touch {mark}'); answer = 'Yes'"
    harness.server.script = lambda body: "```python\nanswer = guess(1)\n```"
    harness("method=coc", *SUMS, f"method.exemplars={saved(tmp_path / 'e.yaml', PROGRAM.format(program))}")
    assert any("'answer': 'Yes'" in prompt_of(body) for body in harness.server.requests)
    assert not mark.exists()


def test_exemplars_are_the_same_from_yaml_json_and_a_spreadsheet(harness, tmp_path):
    row = {"Question": "Is it 007?", "Answer": "No"}
    files = {
        "yaml": "- question: Is it 007?\n  answer: No",
        "json": json.dumps([row]),
        "csv": "Question;Answer\nIs it 007?;No",
    }
    for suffix, text in files.items():
        harness("method=direct", *SUMS, f"method.exemplars={saved(tmp_path / f'e.{suffix}', text)}", "cache=false")
    assert "Q: Is it 007?\nA:\nNo\n" in prompt_of(harness.server.requests[0])
    assert len(harness.server.requests) == 2


def test_a_control_shows_the_same_exemplars(harness, tmp_path):
    lacking = saved(tmp_path / "lacking.yaml", PROGRAM.format("answer = 'Yes'"))
    assert '"reasoning"' in harness("method=coc", "control=true", *SUMS, f"method.exemplars={lacking}", status=2)
    path = saved(tmp_path / "e.yaml", lacking.read_text() + "  reasoning: It is. So the answer is Yes.")
    harness("method=coc", "control=true", *SUMS, f"method.exemplars={path}")
    assert all("Is a pear a fruit?" in prompt_of(body) for body in harness.server.requests)
    assert ["exemplars=e.yaml" in read_run(run).label("method") for run in find_runs(harness.results)] == [True] * 2
