"""Through the command line, on a user's own coding task."""

import json
from dataclasses import replace

import pytest

from harness.cli.config import compose_jobs
from harness.cli.main import main
from harness.methods.egcfg import EgCfg
from harness.records.reader import find_runs, read_samples
from harness.runner.instantiate import build
from tests.methods.egcfg.coder import PUBLISHED
from tests.models.mock_server import MockServer

CANARY = 7_351_902


@pytest.fixture
def run(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "coder.yaml").write_text("_target_: tests.methods.egcfg.coder.improving_coder\n")

    def run(name, hidden_tests, *options):
        task = {"prompt": "Double a number.", "tests": "assert double(2) == 4", "hidden_tests": hidden_tests}
        path = tmp_path / f"{name}.jsonl"
        path.write_text(json.dumps(task) + "\n")
        chosen = ["method=egcfg", "model=coder", "bench=file", f"bench.path={path}", f"results_dir={tmp_path / name}"]
        assert main([*chosen, "cache=false", *options, "--config-dir", str(tmp_path)]) == 0
        (folder,) = find_runs(tmp_path / name)
        (sample,) = read_samples(folder)
        return sample, (folder / "calls.jsonl").read_text()

    return run


def test_scoring_tests_reach_no_prompt_trace_or_selection(run):
    canary_test = f"assert double({CANARY}) == {2 * CANARY}"
    sample, calls = run("canary", canary_test)
    other, _ = run("other", "assert double(3) == 9")
    assert "Run on `double(2)`" in calls
    seen = calls + json.dumps([sample.trace, *(attempt.trace for attempt in sample.attempts)])
    assert str(CANARY) not in seen
    assert str(2 * CANARY) not in seen
    assert (sample.chosen, sample.correct, other.correct) == (2, False, True)
    assert (sample.attempts, sample.trace) == (other.attempts, other.trace)

    oracle, calls = run("oracle", canary_test, "protocol=oracle")
    assert (oracle.chosen, oracle.correct) == (26, True)
    assert str(CANARY) not in calls


PAPER = EgCfg(**PUBLISHED, grid_order=True, templates=("examples", "long"), max_tokens=512, stdio_max_tokens=1536)


@pytest.mark.parametrize(
    ("preset", "method"),
    [
        ("egcfg", EgCfg()),
        ("egcfg/single_attempt", EgCfg(templates=("plain",), temperatures=(0.75,), gammas=(1,))),
        ("egcfg/one_candidate", EgCfg(candidates=1)),
        ("egcfg/gamma_1", EgCfg(gammas=(1,))),
        ("egcfg/minimal_trace", EgCfg(trace="minimal")),
        ("egcfg/paper", PAPER),
        ("egcfg/paper/gamma_1", replace(PAPER, horizons=(None,), gammas=(1,))),
        ("egcfg/paper/endpoint", replace(PAPER, unguided="sampled", top_up=10, top_k=5)),
    ],
)
def test_presets(preset, method):
    (config,) = compose_jobs("config", [f"method={preset}"])
    assert build(config["method"], "method") == method


def test_a_server_that_cannot_continue_raw_text_is_refused_before_the_run(tmp_path, capsys):
    path = tmp_path / "task.jsonl"
    path.write_text(json.dumps({"prompt": "Double a number.", "tests": "assert double(2) == 4"}))
    with MockServer(lambda body: "") as server:
        model = ["model=server", f"model.url={server.url}", "model.name=mock"]
        assert main(["method=egcfg", "bench=file", f"bench.path={path}", f"results_dir={tmp_path}", *model]) == 2
    assert "continue a reply that is already begun" in capsys.readouterr().err
