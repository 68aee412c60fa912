import gzip
import json
import shutil

import pytest

from harness import Message, Solution
from harness.benchmarks.bbh import Bbh
from harness.contracts.model import plain_text


@pytest.fixture(scope="module")
def bench(data_dir):
    return Bbh(data_dir)


@pytest.fixture(scope="module", autouse=True)
def catalog(bench):
    return bench.load()


async def grade(bench, problem_id, text, form="reply"):
    return await bench.grade(bench.problem(problem_id), Solution(text, form), None)


def test_all_items_load_in_twenty_three_families(bench, catalog):
    assert (len(catalog.tasks), sum(map(len, catalog.tasks.values())), catalog.notes) == (27, 6511, ())
    library = bench.problem("navigate/0").library
    assert [len(exemplars) for exemplars in library.values()] == [3] * 23
    assert bench.problem("logical_deduction_five_objects/0").family == "bbh/logical_deduction"


def test_turns_give_the_official_prompt_exactly(bench, catalog, data_dir):
    for task, ids in catalog.tasks.items():
        problem = bench.problem(ids[0])
        turns = []
        for exemplar in problem.exemplars:
            turns += [Message("user", f"Q: {exemplar.question}\nA:"), Message("assistant", exemplar.reasoning)]
            assert exemplar.reasoning.endswith(f"the answer is {exemplar.answer}.")
        turns.append(Message("user", f"Q: {problem.statement}\nA:"))
        official = (data_dir / f"bbh/cot-prompts/{task}.txt").read_text(encoding="utf-8").split("-----\n")[1].strip()
        assert f"{problem.instruction}\n\n{plain_text(tuple(turns))}" == f"{official}\n\nQ: {problem.statement}\nA:"


def test_averages_count_the_three_sizes_of_a_task_once(catalog):
    overall, language, algorithmic = catalog.averages.values()
    assert next(iter(catalog.averages)) == "23-task average"
    assert [sum(weights.values()) for weights in catalog.averages.values()] == pytest.approx([1, 1, 1])
    assert (overall["snarks"], language["snarks"], algorithmic["navigate"]) == (1 / 23, 1 / 12, 1 / 11)
    assert overall["logical_deduction_five_objects"] == 1 / 69


async def test_every_target_is_correct_and_only_the_faulty_items_are_flagged(bench, catalog):
    flagged = set()
    for problem_id in (problem_id for ids in catalog.tasks.values() for problem_id in ids):
        verdict = await grade(bench, problem_id, bench.reference(problem_id))
        assert (verdict.status, verdict.correct_strict) == ("correct", True)
        if verdict.flag:
            flagged.add(problem_id)
    assert flagged == {"movie_recommendation/163", "ruin_names/99", "ruin_names/144", "snarks/88"}


@pytest.mark.parametrize(
    ("reply", "strict"),
    [("So the answer is ({}). ", True), ("So the answer is ({})", True), ("The answer is **{}**.", False)],
)
async def test_strict_and_lenient_scores_are_kept_apart(bench, reply, strict):
    verdict = await grade(bench, "date_understanding/0", reply.format(bench.reference("date_understanding/0")[-3]))
    assert (verdict.status, verdict.correct_strict) == ("correct", strict)


@pytest.mark.parametrize(("mode", "total"), [("cot", 3632), ("direct", 2497)])
async def test_recorded_codex_outputs_get_their_published_scores(bench, recorded_dir, mode, total):
    verdicts = []
    for path in (recorded_dir / "bbh_codex" / mode).glob("*.json.gz"):
        task, outputs = path.name.partition("_few_shot")[0], json.loads(gzip.decompress(path.read_bytes()))["outputs"]
        own = [await grade(bench, f"{task}/{index}", row["prediction"]) for index, row in enumerate(outputs)]
        published = json.loads(path.with_name(path.name.replace(".json.gz", "_eval_metrics.jsonl")).read_text())
        assert 100 * sum(verdict.correct_strict for verdict in own) / len(own) == pytest.approx(published["accuracy"])
        verdicts += own
    assert (len(verdicts), sum(verdict.correct_strict for verdict in verdicts)) == (4761, total)
    # Codex keeps to the format, but twice repeats the brackets that it completes. Any more would be a hedge or a loop.
    differing = [verdict for verdict in verdicts if (verdict.status == "correct") != verdict.correct_strict]
    assert [(verdict.status, verdict.answer) for verdict in differing] == [("correct", "}")] * 2 * (mode == "direct")


def test_an_edited_prompt_is_labelled_and_names_another_run(catalog, data_dir, tmp_path):
    shutil.copytree(data_dir / "bbh", tmp_path / "bbh", copy_function=shutil.copyfile)
    prompt = tmp_path / "bbh/cot-prompts/navigate.txt"
    prompt.write_text(prompt.read_text(encoding="utf-8").replace("step by step", "slowly"), encoding="utf-8")
    edited = Bbh(tmp_path).load()
    assert (edited.notes, edited.digest) == (("data differs",), catalog.digest)
    assert edited.identity != catalog.identity
