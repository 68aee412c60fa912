import subprocess
import sys

import pytest

from tests.cli.driving import ROOT, headline, write_rows

SORTING = ("bench=fresh", "bench.tasks=[word_sorting]")


def test_without_a_run_it_lists_the_runs(harness):
    assert "There are no runs" in harness("show", status=2)
    harness("-m", "method=cot,direct", *SORTING, "limit=4")
    listed = harness("show").splitlines()[1:]
    assert [line.split()[3] for line in listed] == ["cot", "direct"]
    assert "Records:" in harness("show", listed[0].split()[0])
    assert "stands for 2 runs" in harness("show", "fresh", "status=wrong", status=2)
    assert "did you mean" in harness("show", "fresh/cto/mock-0123456789", status=2)


def test_a_later_and_smaller_command_hides_nothing_from_the_list(harness):
    percent, _ = headline(harness("method=cot", *SORTING, "limit=24"))
    harness("estimate", "method=cot", *SORTING, "limit=100", "pilot=4")
    assert harness("show").splitlines()[1].split()[1:3] == [f"{percent}%", "24"]
    harness("method=cot", "bench=fresh", "bench.tasks=[arithmetic]", "limit=3")
    listed = [line.split() for line in harness("show").splitlines()[1:]]
    assert [(row[2], row[-1]) for row in listed] == [("24", "tasks=word_sorting"), ("3", "tasks=arithmetic")]


def test_a_sample_has_its_prompt_thought_reply_executions_answer_and_reason(harness):
    harness.server.script = lambda body: "<think>Let me see.\x1b[2J</think>```python\nprint('hi')\nans = 6 * 7\n```"
    harness("method=pot", "ids=[arithmetic/7]")
    printed = harness("show", "fresh/pot", "ids=[arithmetic/7]")
    parts = [
        f"[user]\n{harness.server.requests[-1]['messages'][-1]['content']}",
        "[thought]\nLet me see.?[2J",
        "ans = 6 * 7",
        "Execution",
        "[stdout]\nhi",
        "Verdict: wrong",
        "[answer read]\n42",
        f"[reference]\n{harness.samples[0].reference}",
        "[reason]",
    ]
    assert sorted(parts, key=printed.index) == parts


def test_it_filters_by_status(harness):
    harness("method=cot", *SORTING, "limit=20")
    wrong = {sample.id for sample in harness.samples if not sample.correct}
    assert f"{len(wrong)} wrong: " in harness("show", "fresh/cot")
    printed = harness("show", "fresh/cot", "status=failed", "limit=20")
    assert {line.split()[2].rstrip(":") for line in printed.splitlines() if line.startswith("=== ")} == wrong
    assert f"Raise limit for {len(wrong) - 5} more" in harness("show", "fresh/cot", "status=[wrong, timeout]")
    assert "No sample has that status" in harness("show", "fresh/cot", "status=timeout")


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("status=wrnog", "did you mean wrong"),
        ("ids=[nope]", "Unknown problem id in this run 'nope'"),
        ("ids=[]", "at least one value"),
        ("limit=0", "whole number"),
        ("seed=1", "has no effect on show"),
        ("7", "write a list as ids="),
    ],
)
def test_bad_input_is_named(harness, option, said):
    harness("method=cot", *SORTING, "limit=1")
    assert said in harness("show", "fresh/cot", option, status=2)


def test_each_attempt_shows_its_visible_tests(harness, tmp_path):
    row = {
        "id": "1.10",
        "prompt": "Double x.",
        "tests": "assert double(2) == 4",
        "hidden_tests": "assert double(3) == 6",
    }
    harness.server.script = lambda body: "```python\ndef double(x):\n    return x + 1\n```"
    harness("method=best_of_n", "method.n=2", "bench=file", f"bench.path={write_rows(tmp_path / 'f.jsonl', [row])}")
    printed = harness("show", str(harness.folder), "ids=1.10")
    assert printed.count("failed: assert double(2) == 4\n    expected: 4\n    got: 3") == 2


def test_an_export_says_that_it_holds_no_text_and_hydra_is_never_loaded(harness, tmp_path):
    harness("method=cot", *SORTING, "limit=1")
    harness("export", f"to={tmp_path / 'kept'}")
    code = "import sys; from harness.cli.main import main; main(sys.argv[1:]); assert 'hydra' not in sys.modules"
    command = [sys.executable, "-c", code, "show", str(tmp_path / "kept"), "limit=1"]
    assert "holds no text" in subprocess.check_output(command, cwd=ROOT, text=True)
