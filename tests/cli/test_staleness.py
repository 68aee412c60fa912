"""Nothing made by other weights or other code is shown as today's, and nothing paid for is thrown away."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from harness.models.server import ServerModel
from harness.records.reader import find_runs, read_run, read_samples
from tests.cli.driving import ROOT, headline, reported, table, write_rows
from tests.models.mock_server import MockServer

SORTING = ("method=cot", "bench=fresh", "bench.tasks=[word_sorting]")
METHODS = sorted(path.stem for path in (ROOT / "conf" / "method").glob("*.yaml"))


def answering(harness, text):
    harness.server.script = lambda body: f"So the answer is {text}."


def answers(harness):
    """Of each run, sorted."""
    return sorted(sorted(sample.answer for sample in read_samples(run)) for run in find_runs(harness.results))


def rewrite(folder, change):
    record = json.loads((folder / "run.json").read_text())
    change(record)
    (folder / "run.json").write_text(json.dumps(record))


@pytest.mark.parametrize("cache", ["cache=true", "cache=false"])
def test_after_a_rerun_no_older_reply_is_reused(harness, tmp_path, cache):
    answering(harness, "old")
    harness(*SORTING, "limit=30")
    answering(harness, "new")
    harness(*SORTING, "limit=4", "rerun=true", cache)
    harness(*SORTING, "limit=20")
    assert answers(harness) == [["new"] * 20]
    harness.results = tmp_path / "elsewhere"
    harness(*SORTING, "limit=30")
    assert answers(harness) == [["new"] * 30]


def test_a_rerun_holds_against_another_machines_cache(harness, tmp_path, monkeypatch):
    answering(harness, "old")
    harness(*SORTING, "limit=6")
    answering(harness, "new")
    with monkeypatch.context() as patch:
        patch.setenv("HARNESS_CACHE", str(tmp_path / "other machine"))
        harness(*SORTING, "limit=2", "rerun=true")
    harness(*SORTING, "limit=6")
    assert answers(harness) == [["new"] * 6]


def test_an_extended_test_set_keeps_nothing_of_a_base_run_that_was_set_aside(harness, data_dir):
    for text, commands in (
        ("old", ["humaneval_et limit=3"]),
        ("new", ["humaneval limit=1 rerun=true", "humaneval_et limit=2"]),
    ):
        harness.server.script = lambda body, text=text: f"```python\n# {text}\n```"
        for command in commands:
            harness("method=direct", *f"bench={command}".split())
    replies = [{sample.reply for sample in read_samples(run)} for run in find_runs(harness.results)]
    assert all(len(each) == 1 for each in replies)


@pytest.mark.parametrize(
    ("where", "field", "old", "new"),
    [
        ("listed", "root", "/ckpt/1/final", "/ckpt/2/final"),
        ("listed", "meta", {"size": 1}, {"size": 2}),
        ("listed", "created", 1700000000, 1700000001),
        ("said", "model", "mock-2026-01", "mock-2026-06"),
    ],
)
def test_weights_that_the_server_tells_apart_get_a_run_each(harness, where, field, old, new):
    def serve(text, value):
        answering(harness, text)
        setattr(harness.server, where, {field: value})

    serve("old", old)
    harness(*SORTING, "limit=4")
    serve("new", new)
    assert "The model has changed" in harness(*SORTING, "limit=6")
    assert answers(harness) == [["new"] * 6, ["old"] * 4]
    assert len({model for _, model, _ in reported(harness)}) == 2
    assert all(read_run(run).complete for run in find_runs(harness.results))
    serve("old", old)
    harness(*SORTING, "limit=7")
    assert answers(harness) == [["new"] * 6, ["old"] * 7]


def test_a_finished_run_is_not_shown_for_new_weights_and_is_while_its_server_is_down(harness):
    with MockServer(lambda body: "So the answer is 1.") as server:
        command = (*SORTING, "limit=2", f"model.url={server.url}")
        for root in ("a", "b"):
            server.listed = {"root": root}
            harness(*command)
    assert len(server.requests) == 4
    harness(*command)


@pytest.mark.parametrize(("owner", "skew"), [("vllm", 3600), ("llamacpp", 3600), ("other", 0)])
def test_a_server_that_lists_the_time_has_not_changed(harness, owner, skew):
    harness.server.owner = owner
    for limit in (1, 2):
        harness.server.listed = {"created": int(time.time()) + skew + limit}
        harness(*SORTING, f"limit={limit}")
    assert len(harness.samples) == 2


def test_a_new_fingerprint_is_said(harness):
    for limit in (1, 2):
        harness.server.said = {"system_fingerprint": f"fp_{limit}"}
        printed = harness(*SORTING, f"limit={limit}")
    assert "fingerprint changed" in printed


def test_a_name_for_several_models_is_refused_unless_the_user_accepts_it(harness):
    def script(body):
        harness.server.said = {"model": f"mock-{len(harness.server.requests)}"}
        return "1"

    harness.server.script = script
    command = (*SORTING, "limit=12", "concurrency=1")
    assert "model.notice_changes=false" in harness(*command, status=2)
    harness(*command, "model.notice_changes=false")


@pytest.mark.parametrize("fact", ["dtype", "revision"])
def test_what_a_model_loads_as_keeps_runs_apart(harness, monkeypatch, fact):
    start = ServerModel.start
    monkeypatch.delattr(ServerModel, "peek")
    for value, limit in (("first", 2), ("second", 3), ("first", 4)):

        async def loaded(self, value=value):
            return {**await start(self), fact: value}

        monkeypatch.setattr(ServerModel, "start", loaded)
        answering(harness, value)
        harness(*SORTING, f"limit={limit}")
    assert answers(harness) == [["first"] * 4, ["second"] * 3]
    assert {model for _, model, _ in reported(harness)} == {f"mock {fact}=first", f"mock {fact}=second"}


def test_a_real_model_keeps_its_dtypes_apart_and_a_pinned_one_continues_its_run(harness):
    command = ("method=direct", "method.max_tokens=2", "model=smollm2_135m", "bench.tasks=[arithmetic]", "cache=false")
    harness(*command, "limit=1")
    first = harness.folder
    rewrite(first, lambda run: [each["model"].update(dtype="float16") for each in run["sittings"].values()])
    assert "in place of float16" in harness(*command, "limit=2")
    assert str(first) in harness(*command, "limit=1", "model.dtype=float16")
    assert sorted(len(list(read_samples(run))) for run in find_runs(harness.results)) == [1, 2]


def test_a_run_that_spans_commits_says_so(harness, monkeypatch):
    for limit, commit in ((1, "a" * 40), (2, "b" * 40)):
        monkeypatch.setattr("harness.runner.shard.commit", lambda commit=commit: commit)
        printed = harness(*SORTING, f"limit={limit}")
    assert "2 commits of the harness (aaaaaaa, bbbbbbb)" in printed
    assert "2 commits" in table(harness, "accuracy")[0]["Notes"]


@pytest.fixture
def developer(harness, tmp_path):
    """Edits the guide's example, and runs it in a process of its own."""
    folder = shutil.copytree(ROOT / "docs/examples/extension", tmp_path / "mine")
    answering(harness, "3")

    def run(*options, edit=None):
        if edit:
            path = folder / edit[0]
            assert edit[1] in path.read_text()
            path.write_text(path.read_text().replace(*edit[1:]))
        arguments = harness.options("--config-dir=conf", "method=rereading", "bench=letters", "cache=false", *options)
        command = [sys.executable, "-B", "-m", "harness", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return headline(done.stdout)

    run.folder = folder
    return run


def test_an_edit_shows_its_own_solutions_and_costs_only_the_requests_that_changed(harness, developer):
    assert developer() == (50, 4)
    assert developer(edit=("rereading.py", "    version = 1", "    # a remark\n    version = 1")) == (50, 4)
    assert len(find_runs(harness.results)) == 1
    (developer.folder / "helper.py").write_text("WANTED = '1'\n")
    changed = "from helper import WANTED\n        yield Attempt(Solution(reply.text.replace('3', WANTED),"
    assert developer("limit=3", edit=("rereading.py", "yield Attempt(Solution(reply.text,", changed))[1] == 3
    assert developer() == (25, 4)
    assert developer(edit=("helper.py", "1", "7")) == (0, 4)
    assert len(harness.server.requests) == 4
    assert sorted(reported(harness).values()) == [(0, 4), (25, 4), (50, 4)]
    assert all(method.startswith("rereading code=") for _, _, method in reported(harness))
    developer(edit=("rereading.py", '("\\nQ:",)', '("\\nQuestion:",)'))
    assert len(harness.server.requests) == 8


def test_an_edit_to_a_grader_grades_again(harness, developer):
    assert developer() == (50, 4)
    assert developer(edit=("letters.py", "str(problem.id.count(self.letter))", "'3'")) == (100, 4)
    assert len(harness.server.requests) == 4


@pytest.mark.parametrize("protocol", ["visible", "oracle"])
@pytest.mark.parametrize("kind", ["question", "code"])
def test_after_an_upgrade_every_method_continues_its_run_with_no_request(harness, tmp_path, kind, protocol):
    rows = {
        "question": {"question": "What is 2 + 2?", "answer": "4"},
        "code": {"prompt": "Write double(x).", "tests": "assert double(2) == 4\nassert double(3) == 6"},
    }
    program = "def double(x):\n    return 4\ndef solution():\n    return 4\nans = answer = guess(ret_type=int)"
    harness.server.script = lambda body: f"```python\n{program}\n```"
    path = write_rows(tmp_path / "rows.jsonl", [rows[kind]])
    sweep = (
        "-m",
        f"method={','.join(METHODS)}",
        "bench=file",
        f"bench.path={path}",
        f"protocol={protocol}",
        "cache=false",
    )
    harness(*sweep)
    folders, asked = find_runs(harness.results), len(harness.server.requests)
    for folder in folders:
        rewrite(folder, lambda run: run.update(code="") or run["identity"]["method"].update(files="other prompts"))
    assert harness(*sweep).count("with today's code") >= len(folders) > 6
    assert (find_runs(harness.results), len(harness.server.requests)) == (folders, asked)


def test_a_new_version_starts_a_run_and_pays_for_no_reply_again(harness, monkeypatch):
    harness(*SORTING, "limit=3", "cache=false")
    monkeypatch.setattr("harness.methods.prompting.Direct.version", 2)
    harness(*SORTING, "limit=3", "cache=false")
    assert {method for _, _, method in reported(harness)} == {"cot version=1", "cot version=2"}
    assert len(harness.server.requests) == 3


@pytest.mark.parametrize("method", ["cot", "pot", "coc"])
def test_a_real_run_of_the_first_release_is_continued_with_its_verdicts(harness, monkeypatch, method):
    stored = ROOT / "tests/fixtures/replay/fresh" / method
    shutil.copytree(stored, harness.results / "fresh" / method)
    monkeypatch.delattr("harness.models.checkpoints.CheckpointModel.peek")
    monkeypatch.delattr("harness.models.checkpoints.CheckpointModel.start")
    harness(f"method={method}", "model=smollm2_360m", "limit=12", "cache=false")
    (old,) = find_runs(stored)
    assert {s.id: (s.status, s.latency) for s in harness.samples} == {
        s.id: (s.status, s.latency) for s in read_samples(old)
    }
