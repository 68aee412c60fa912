from harness.records.reader import find_runs, read_run, read_samples
from tests.models.mock_server import prompt_of

PROGRAM = "```python\nanswer = 'x'\n```"


def test_the_variants_of_chain_of_code_generate_each_program_once(harness):
    harness.server.script = lambda body: PROGRAM
    harness("-m", "method=coc", "method.variant=interweave,python,try_python_except_lm", "limit=2")
    assert len({prompt_of(body) for body in harness.server.requests}) == len(harness.server.requests) == 2
    usages = [sorted((s.id, s.usage) for s in read_samples(folder)) for folder in find_runs(harness.results)]
    assert usages[0] == usages[1] == usages[2]
    assert usages[0][0][1][0].generated > 0


def test_a_replay_runs_programs_again_and_asks_no_model(harness, tmp_path):
    harness.server.script = lambda body: PROGRAM
    harness("method=coc", "limit=3")
    recorded, original = harness.folder, {s.id: (s.status, s.usage) for s in harness.samples}
    harness.results = tmp_path / "again"
    harness("method=coc", "limit=3", "model=replay", f"model.run={recorded}")
    assert {s.id: (s.status, s.usage) for s in harness.samples} == original
    assert all(sample.executions for sample in harness.samples)
    assert len(harness.server.requests) == 3


def test_a_request_that_was_not_recorded_shows_the_difference(harness, tmp_path):
    harness("method=cot", "limit=1")
    recorded, harness.results = harness.folder, tmp_path / "again"
    printed = harness("method=cot", "method.max_tokens=5", "limit=1", "model=replay", f"model.run={recorded}", status=3)
    assert "-max_tokens: 1024\n+max_tokens: 5" in printed
    assert not read_run(harness.folder).complete


def test_a_check_without_a_candidate_asks_the_live_model_again(harness):
    harness("method=cot", "bench.tasks=[word_sorting]", "limit=30")
    baseline = harness.folder
    harness("check", f"baseline={baseline}")
    assert len(harness.server.requests) == 60
    harness.server.script = lambda body: "So the answer is none of these."
    harness("check", f"baseline={baseline}", status=1)
    assert harness.folder == baseline
