import pytest

from harness import Solution
from harness.benchmarks import codecontests
from harness.benchmarks.codecontests import CodeContests
from tests.checking.recorded import grade_all, loaded, read_rows


def test_the_local_copy_is_labelled_partial(data_dir):
    assert CodeContests(data_dir).load().notes == ("partial: 73 of 165 problems",)


@pytest.mark.parametrize(("step", "count"), [(10, None), pytest.param(1, 57, marks=pytest.mark.slow)])
async def test_qwen_programs_get_their_labels(data_dir, recorded_dir, sandbox, step, count):
    benchmark, _ = loaded(CodeContests(data_dir))
    rows = read_rows(recorded_dir / "codecontests_qwen/solutions.jsonl")[::step]
    verdicts = await grade_all(benchmark, [(row["name"], row["code"]) for row in rows], sandbox)
    passed = [verdict.status == "correct" for verdict in verdicts]
    assert passed == [row["is_solved"] for row in rows]
    assert count in (None, sum(passed))


async def test_hub_rows_show_three_public_tests_and_score_on_the_hidden_ones(monkeypatch, sandbox):
    def row(name, description, public, private, generated):
        kinds = {"public_tests": public, "private_tests": private, "generated_tests": generated}
        tests = {kind: {"input": list(digits), "output": list(digits)} for kind, digits in kinds.items()}
        return {"name": name, "description": description, **tests}

    rows = [row("A", "Echo.", "1234", "5", "9"), row("B", "Echo. If there are several, print any.", "12", "", "")]
    monkeypatch.setattr(codecontests, "hub_rows", lambda hub, columns: rows)
    benchmark = CodeContests()
    assert benchmark.load().notes == ("partial: 2 of 165 problems", "visible = scoring in 1 of 2 problems")
    assert [case.stdin for case in benchmark.problem("A").visible_tests] == ["1", "2", "3"]
    echoes_small = Solution("print(min(int(input()), 5))")
    first, second = [await benchmark.grade(benchmark.problem(name), echoes_small, sandbox) for name in "AB"]
    assert (first.status, first.reason, first.flag) == ("wrong", "Test 2 of 2: input: 9\nexpected: 9\ngot: 5", "")
    assert (second.status, second.flag) == ("correct", "several answers are valid")
