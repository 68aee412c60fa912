"""By default, every method gets the same exemplars, facts and limit. Presets keep the papers' and the study's."""

from functools import cache

import pytest

from harness import Case, Problem, WordProblem
from harness.benchmarks.bbh import Bbh
from harness.benchmarks.fresh import Fresh
from harness.benchmarks.gsm8k import Gsm8k
from harness.checking import parse_cases
from harness.cli.config import compose_jobs
from harness.contracts.model import plain_text
from harness.methods.defaults import REPLY_TOKENS
from harness.methods.exemplars import worked_examples
from harness.models.scripted import ScriptedModel
from harness.records.reader import find_runs, read_run
from harness.runner.instantiate import build
from harness.solving import solve
from tests.cli.driving import METHODS, ROOT


class AskedError(Exception):
    pass


@cache
def methods():
    configs = compose_jobs("config", ["-m", f"method={','.join(METHODS)}"])
    return {config["names"]["method"]: config["method"] for config in configs}


async def first_request(options, problem):
    """For a solution, which MapCoder's recollections are not."""

    def script(request):
        if "Do not solve this task yet" in request.messages[-1].content:
            return ""
        raise AskedError(request)

    with pytest.raises(AskedError) as asked:
        await solve(build(options, "method"), problem, ScriptedModel(script, ["prefill", "guidance"]), None)
    return asked.value.args[0]


async def first_requests(problem):
    suited = {name: each for name, each in methods().items() if problem.kind in build(each, "method").kinds}
    return {name: await first_request(options, problem) for name, options in suited.items()}


def first_of_each_task(benchmark):
    return [benchmark.problem(ids[0]) for ids in benchmark.load().tasks.values()]


@pytest.mark.parametrize("bench", ["file", "fresh", "bbh", "gsm8k"])
async def test_questions(bench, request):
    if bench == "file":
        problems = [Problem("1", "file", "question", "Why?", "Be brief.", "A long text.")]
    elif bench == "fresh":
        problems = first_of_each_task(Fresh())
    else:
        problems = first_of_each_task({"bbh": Bbh, "gsm8k": Gsm8k}[bench](request.getfixturevalue("data_dir")))
    for problem in problems:
        requests = await first_requests(problem)
        assert {each.max_tokens for each in requests.values()} == {REPLY_TOKENS}
        del requests["rlm"]  # it is shown no question, not even its own
        del requests["tool"]  # it is shown no exemplar
        questions = [*(example.question for example in worked_examples(problem, None)), problem.statement]
        for name, each in requests.items():
            asked = [message.content for message in each.messages if message.role == "user"]
            assert all(question in text for question, text in zip(questions, asked, strict=True)), name
            assert problem.instruction in asked[0] and problem.context in asked[-1], name
            assert all(stop.strip() for stop in (*each.stop, *each.prefill_stop, *each.plain_stop)), name


@pytest.mark.parametrize(
    ("problem", "facts"),
    [
        (
            Problem("1", "t", "function", "Double.", entry_point="f", visible_tests=parse_cases("assert f(2) == 4")),
            ["must be named `f`", "assert f(2) == 4"],
        ),
        (Problem("1", "t", "function", "Double.", entry_point="f"), ["must be named `f`"]),
        (Problem("1", "t", "stdio", "Double.", visible_tests=(Case(stdin="21", expected="42"),)), ["21", "42"]),
        (Problem("1", "t", "snippet", "Double."), []),
    ],
)
async def test_coding_tasks(problem, facts):
    requests = await first_requests(problem)
    assert len(requests) >= 7
    for name, each in requests.items():
        assert (each.max_tokens, len(each.messages)) == (REPLY_TOKENS, 1), name
        assert all(fact in plain_text(each.messages) for fact in ["Double.", *facts]), name


@pytest.mark.parametrize(("name", "shots", "tokens"), [("pot", None, 256), ("pot", 0, 360), ("pal", None, 512)])
async def test_a_papers_limit_holds_only_in_its_preset_and_in_stored_runs(name, shots, tokens):
    problem = WordProblem("1", "sums", "question", "Why?")
    default = methods()[name] | {"shots": shots}
    stored = {option: value for option, value in default.items() if option != "paper_limits"}
    (preset,) = compose_jobs("config", [f"method={name}/paper"])
    asked = [await first_request(each, problem) for each in (default, stored, preset["method"] | {"shots": shots})]
    assert [request.max_tokens for request in asked] == [REPLY_TOKENS, tokens, tokens]
    assert asked[1] == asked[2]


@pytest.mark.parametrize(
    "part",
    [
        "gsm8k",
        "mbpp",
        "smollm3/gsm8k",
        "smollm3/gsm_hard",
        "smollm3/bbh",
        *(pytest.param(part, marks=pytest.mark.slow) for part in ("bbh", "humaneval", "ds1000")),
    ],
)
async def test_the_studys_presets_keep_its_settings(part):
    jobs = compose_jobs("config", [f"experiment=study/{part}"])
    bench = part.rpartition("/")[2]
    configs = [read_run(run).config for run in find_runs(ROOT / "results/study" / bench)]
    models = [(config["model"]["name"], config["model"].get("thinking", True)) for config in (jobs[0], *configs)]
    stored = [config["method"] for config, model in zip(configs, models[1:], strict=True) if model == models[0]]
    assert len(jobs) == len(stored)

    def settings(options):
        """Without those that make no difference to this part."""
        idle = set() if bench.startswith("gsm") else {"paper_limits", "shots"}
        idle |= set() if options.get("variant", "").endswith("lm") else {"short_answers"}
        if "horizons" in options:  # its signal has been corrected since
            idle |= {"grid_order", "top_k", "verdicts", "drafts"}
        return str({name: value for name, value in vars(build(options, "method")).items() if name not in idle})

    assert sorted(settings(job["method"]) for job in jobs) == sorted(map(settings, stored))


@pytest.mark.parametrize(
    "experiment",
    ["pot_gsm8k", *(pytest.param(name, marks=pytest.mark.slow) for name in ("egcfg_table", "egcfg_ablations"))],
)
def test_a_papers_experiment_has_its_limits(experiment):
    limited = 0
    for job in compose_jobs("config", [f"experiment={experiment}", "bench=gsm8k", "protocol=visible"]):
        method = build(job["method"].get("inner", job["method"]), "method")
        if hasattr(method, "paper_limits"):
            limited += method.paper_limits
        elif hasattr(method, "templates"):
            limited += (method.max_tokens, method.templates[0]) == (512, "examples")
    assert limited == {"pot_gsm8k": 4, "egcfg_table": 2, "egcfg_ablations": 4}[experiment]
