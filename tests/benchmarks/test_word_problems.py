import asyncio

import pytest

from harness import Solution
from harness.benchmarks.gsm8k import Gsm8k
from harness.benchmarks.word_problems import GsmHard, Svamp
from harness.methods.pot import ProgramOfThoughts
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.checking.recorded import failing_references, loaded, passing_ids, read_rows


@pytest.fixture(scope="module")
def hard(data_dir):
    return loaded(GsmHard(data_dir))[0]


@pytest.mark.parametrize(("kind", "size"), [(GsmHard, 1319), (Svamp, 1000)])
async def test_every_reference_passes_and_the_exemplars_are_gsm8ks(data_dir, kind, size):
    benchmark, ids = loaded(kind(data_dir))
    assert len(ids) == size
    assert not await failing_references(benchmark, ids, None)
    assert benchmark.problem("0").exemplars == loaded(Gsm8k(data_dir))[0].problem("0").exemplars


async def test_zero_is_right_only_where_the_target_is_zero(hard):
    tiny = [name for name, target in hard.answers.items() if abs(float(target)) < 1e-3]
    credited = await passing_ids(hard, dict.fromkeys(tiny, "So the answer is 0."), None)
    assert (len(tiny), {hard.answers[name] for name in credited}, len(credited)) == (35, {"0"}, 4)


@pytest.mark.parametrize(
    ("target", "value", "status"),
    [
        ("3.509e-07", "3.5092837e-07", "correct"),
        ("3.509e-07", "7e-07", "wrong"),
        ("14053029.666666666", "42159089/3", "correct"),
        ("14053029.666666666", "14053030", "wrong"),
        ("9284017268534.4", "9284017268534.398", "correct"),
        ("9284017268534.4", "9284017268534.3", "wrong"),
        ("-9867630", "9867630", "wrong"),
        ("-9867630", "1e400", "wrong"),
    ],
)
async def test_the_tolerance_suits_the_targets_size(hard, target, value, status):
    name = next(name for name, answer in hard.answers.items() if answer == target)
    assert (await hard.grade(hard.problem(name), Solution(value, "value"), None)).status == status


async def test_codexs_programs_on_svamp_give_the_published_count_under_their_authors_rule(
    data_dir, recorded_dir, sandbox
):
    """Their script drops the sign of a result, which credits three programs that subtract the wrong way round."""
    svamp, _ = loaded(Svamp(data_dir))
    rows = [row for row in read_rows(next((recorded_dir / "svamp_pot").glob("*.gz"))) if "generated" in row]
    problems = [svamp.problem(str(index)) for index in range(len(rows))]
    assert all(each.statement.endswith(row["question"].strip()) for each, row in zip(problems, rows, strict=True))
    runs = (
        solve(ProgramOfThoughts(), each, ScriptedModel(row["generated"]), sandbox)
        for each, row in zip(problems, rows, strict=True)
    )
    values = {str(index): run.best.solution.text for index, run in enumerate(await asyncio.gather(*runs))}
    ours = await passing_ids(svamp, values, sandbox)
    theirs = await passing_ids(svamp, {name: value.removeprefix("-") for name, value in values.items()}, sandbox)
    assert (len(theirs), len(rows)) == (851, 999)
    assert theirs == {str(index) for index, row in enumerate(rows) if row["executed"] == row["answer"]}
    assert theirs - ours == {"112", "469", "895"}
