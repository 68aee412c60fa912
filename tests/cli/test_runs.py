import json
import signal
from collections import Counter

import pytest

from harness.benchmarks.fresh import Fresh
from harness.records.account import Account
from harness.records.reader import find_runs, read_calls, read_run, read_samples
from tests.cli.driving import sorts_words
from tests.models.mock_server import BROKEN, prompt_of

SORTING = ("method=cot", "bench=fresh", "bench.tasks=[word_sorting]")


def test_a_run_prints_its_tables_and_leaves_three_files(harness):
    printed = harness(*SORTING, "limit=12")
    correct = sum(sample.correct for sample in harness.samples)
    assert 0 < correct < 12
    assert all(title in printed for title in ("Accuracy", "Latency", "Tokens", f"{correct / 12:.1%}"))
    assert sorted(path.name for path in harness.folder.iterdir()) == ["calls.jsonl", "run.json", "samples.jsonl"]
    assert harness.folder.parent == harness.results / "fresh" / "cot"
    record = json.loads((harness.folder / "run.json").read_text())
    assert (record["format"], record["complete"]) == (1, True)
    assert record["summary"] == {"n": 12, "correct": correct, "accuracy": correct / 12, "asked": 12}
    assert {call.try_id for call in read_calls(harness.folder)} == {sample.try_id for sample in harness.samples}


def test_a_larger_limit_only_adds_problems_evenly(harness):
    harness("method=cot", "limit=6", "cache=false")
    first = {sample.id for sample in harness.samples}
    harness("method=cot", "limit=18", "cache=false", "concurrency=3")
    assert len(harness.server.requests) == 18
    assert first < {sample.id for sample in harness.samples}
    assert set(Counter(sample.task for sample in harness.samples).values()) == {3}
    assert [selection.limit for selection in harness.run.selections] == [6, 18]


def test_problems_picked_by_id_do_not_join_the_fair_sample(harness):
    harness(*SORTING, "limit=4")
    drawn = {sample.id for sample in harness.samples}
    harness(*SORTING, "ids=[word_sorting/7,word_sorting/8]")
    assert harness.run.summary.n == 2
    assert len(harness.samples) == 6
    assert [{mark.id for mark in result.marks} for result in Account.read(harness.folder).results] == [drawn]


@pytest.mark.parametrize(
    "change", ["seed=1", "method.shots=1", "bench.size=9", "budget.tokens=9999", "protocol=oracle"]
)
def test_what_changes_solutions_makes_another_run(harness, change):
    harness(*SORTING, "limit=1")
    harness(*SORTING, "limit=1", change)
    assert len(find_runs(harness.results)) == 2


def test_rerun_asks_the_model_again_and_keeps_the_old_run(harness):
    harness(*SORTING, "limit=3")
    harness(*SORTING, "limit=3", "rerun=true")
    assert len(harness.server.requests) == 6
    (old,) = find_runs(harness.results / "superseded")
    assert len(list(read_samples(old))) == len(harness.samples) == 3


def test_after_a_kill_every_id_is_there_once_and_none_is_repeated(harness):
    harness.server.latency = 0.05
    command = (*SORTING, "limit=40", "concurrency=2", "cache=false")
    with harness.start(*command) as process:
        harness.wait_for(5, process)
        process.kill()
    finished = {sample.id: sample for sample in harness.samples}
    assert 5 <= len(finished) < 40
    (part,) = harness.folder.glob("parts/*.samples.jsonl")
    part.write_bytes(part.read_bytes() + b'{"id": "word_sorting/1", "tor')
    harness.server.latency = 0
    harness(*command)
    rows = [json.loads(line) for line in (harness.folder / "samples.jsonl").read_text().splitlines()]
    assert len(rows) == len({row["id"] for row in rows}) == 40
    assert all(sample in harness.samples for sample in finished.values())
    asked = [prompt_of(body) for body in harness.server.requests]
    assert all(sum(sample.question in prompt for prompt in asked) == 1 for sample in finished.values())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_prints_a_labelled_table_and_how_to_resume(harness, stop):
    harness.server.latency = 0.05
    with harness.start(*SORTING, "limit=200", "concurrency=2", "rerun=true") as process:
        harness.wait_for(4, process)
        process.send_signal(stop)
        printed = process.communicate()[0]
    assert process.returncode == 3
    assert "PARTIAL" in printed and "Accuracy" in printed and "Traceback" not in printed
    resume = printed.partition("To resume: ")[2]
    assert "limit=200" in resume and "rerun" not in resume
    assert not harness.run.complete


def test_a_server_fault_is_no_wrong_answer_and_resuming_finishes(harness):
    harness.server.script = lambda body: BROKEN if len(harness.server.requests) % 3 == 0 else sorts_words(body)
    assert "PARTIAL: 6 of 9" in harness(*SORTING, "limit=9", status=3)
    assert Counter(sample.status for sample in harness.samples if sample.correct is None) == {"infrastructure": 3}
    harness.server.script = sorts_words
    harness(*SORTING, "limit=9")
    assert len(harness.server.requests) == 12
    assert harness.run.summary.n == len(harness.samples) == 9


def test_a_server_that_stays_down_ends_the_run_early(harness):
    harness.server.script = lambda body: BROKEN
    harness(*SORTING, "limit=200", "concurrency=2", status=3)
    assert len(harness.server.requests) < 40


def test_a_new_grader_grades_all_stored_solutions_with_no_model_call(harness, monkeypatch):
    harness(*SORTING, "limit=8", "cache=false")
    monkeypatch.setattr(Fresh, "grader_version", "mended")
    monkeypatch.setattr("harness.benchmarks.fresh.Fresh.grade", _always_wrong)
    harness(*SORTING, "limit=2", "cache=false")
    assert len(harness.server.requests) == 8
    assert [(sample.correct, sample.grading.grader) for sample in harness.samples] == [(False, "mended")] * 8


async def _always_wrong(self, problem, solution, sandbox):
    from harness import Verdict

    return Verdict("wrong")


def test_a_sweep_skips_unsuited_pairs_and_ends_with_a_comparison(harness):
    printed = harness("-m", "method=direct,best_of_n,cot", "bench=fresh", "limit=2")
    assert "Skipped: best_of_n is for" in printed
    assert [line.split()[1] for line in printed.partition("Comparison")[2].splitlines() if " fresh " in line[:9]] == [
        "direct",
        "cot",
    ]
    assert printed.partition("Comparison")[2].count("timed on") == 1


def test_a_sweep_takes_options_that_the_default_method_lacks(harness):
    harness("-m", "method=direct,cot", "method.top_p=0.5", "limit=1")
    assert [body["top_p"] for body in harness.server.requests] == [0.5, 0.5]


def test_a_sweep_starts_each_model_once_and_frees_it_before_the_next(harness, monkeypatch):
    from harness.models.server import ServerModel

    events = []

    def noting(name):
        original = getattr(ServerModel, name)

        async def noted(self):
            if (name, id(self)) not in events:
                events.append((name, id(self)))
            return await original(self)

        return noted

    for name in ("start", "close"):
        monkeypatch.setattr(ServerModel, name, noting(name))
    harness("-m", "method=direct,cot", "model.max_stops=1,2", "limit=1")
    assert [name for name, _ in events] == ["start", "close", "start", "close"]


def test_labels_name_the_options_that_were_changed(harness):
    harness("method=self_consistency", "method@method.inner=direct", "method.n=3", "bench.size=4", "limit=1")
    assert harness.run.labels["method"] == "self_consistency inner=direct n=3"
    assert harness.run.labels["bench"] == "fresh size=4"
    assert harness.folder.name.startswith("mock-")


def test_several_samples_give_pass_at_k(harness):
    printed = harness(*SORTING, "limit=3", "samples=5", "method.temperature=0.7")
    assert "pass@5" in printed
    assert len({body["seed"] for body in harness.server.requests}) == len(harness.samples) == 15


def test_shards_merge_and_another_count_repeats_nothing(harness):
    command = (*SORTING, "limit=12", "cache=false")
    harness(*command, "shards=3", "shard=1", status=3)
    assert len(harness.samples) == 4
    harness("-m", *command, "shards=2", "shard=0,1")
    assert len(harness.server.requests) == len(harness.samples) == 12
    assert read_run(harness.folder).complete


def test_shards_on_machines_with_no_common_disk_meet_in_an_export(harness, tmp_path):
    command = (*SORTING, "limit=12", "cache=false")
    for shard in range(3):
        own = f"results_dir={tmp_path / str(shard)}"
        harness(*command, "shards=3", f"shard={shard}", own, status=3)
        harness("export", own, f"to={tmp_path / 'joined'}")
        (folder,) = find_runs(tmp_path / "joined")
        assert read_run(folder).complete == (shard == 2)
    harness(*command)
    joined, whole = read_run(folder), harness.run
    assert (joined.summary, joined.headline, joined.rows) == (whole.summary, whole.headline, 12)
    assert sum(process.solved for process in joined.sittings.values()) == 12
    harness("check", f"baseline={folder}", f"candidate={harness.folder}")
