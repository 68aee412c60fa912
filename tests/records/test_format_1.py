"""Records that a release wrote must open, whole, in every later one. Never change the fixture."""

import json
import shutil
from pathlib import Path

import pytest

from harness import UsageError
from harness.cli.main import main
from harness.records.reader import find_runs, read_calls, read_run, read_samples
from harness.records.writer import dump
from harness.report import load_runs, write_report
from tests.cli.driving import sorts_words
from tests.models.mock_server import MockServer

STORED = Path(__file__).parents[1] / "fixtures" / "format-1"


def holds(opened, stored):
    """Later releases may add fields, and must keep every stored one."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


def rows(folder, name):
    return [json.loads(line) for path in folder.rglob(f"*{name}") for line in path.read_text().splitlines()]


@pytest.mark.parametrize("folder", find_runs(STORED), ids=lambda folder: str(folder.relative_to(STORED).parent))
def test_every_stored_field_is_read(folder):
    assert holds(json.loads(dump(read_run(folder))), json.loads((folder / "run.json").read_text()))
    assert holds([json.loads(dump(sample)) for sample in read_samples(folder)], rows(folder, "samples.jsonl"))
    assert holds([json.loads(dump(call)) for call in read_calls(folder)], rows(folder, "calls.jsonl"))


def test_they_are_reported(tmp_path):
    results = shutil.copytree(STORED, tmp_path / "runs")
    assert len(load_runs(results)) == len(rows(STORED, "samples.jsonl")) > 0
    assert write_report(results).exists()


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 2}')
    with pytest.raises(UsageError, match="upgrade"):
        read_run(tmp_path)


def verdicts(folder):
    return {sample.key: sample.status for sample in read_samples(folder)}


@pytest.mark.parametrize("folder", find_runs(STORED), ids=lambda folder: str(folder.relative_to(STORED).parent))
def test_they_are_graded_again_to_the_same_verdicts(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "run")
    moved = [f"bench.path={STORED / 'tasks.jsonl'}"] if read_run(folder).bench == "file" else []
    status = 2 if read_run(folder).exported else 0 if read_run(folder).complete else 3
    assert main(["score", f"outputs={copy}", *moved]) == status
    assert verdicts(copy) == verdicts(folder)


@pytest.mark.parametrize(
    ("options", "stored"),
    [
        ("method=pot", 2),
        (
            "method=cot model.max_stops=0 model.limit_field=max_completion_tokens +model.extra.temperature=null "
            "+model.extra.top_p=null +model.extra.reasoning_effort=low",
            4,
        ),
    ],
)
def test_a_server_run_is_continued_and_checked_with_the_options_it_was_made_with(tmp_path, options, stored):
    results = shutil.copytree(STORED / "server", tmp_path / "runs")
    (folder,) = find_runs(results / "fresh" / options.split()[0].removeprefix("method="))
    before = verdicts(folder)
    with MockServer(sorts_words) as server:
        here = [f"model.url={server.url}", f"results_dir={results}"]
        same = "model=server model.name=mock model.deployment=fixture bench.tasks=[word_sorting] cache=false limit=6"
        assert main([*options.split(), *same.split(), *here]) == 0
        assert len(server.requests) == 6 - stored
        assert main(["check", f"baseline={folder}", *here]) == 0
    assert before.items() < verdicts(folder).items()


def test_the_same_outputs_are_scored_into_the_same_run(tmp_path):
    results = shutil.copytree(STORED / "scored", tmp_path / "runs")
    assert main(["score", "bench=fresh", f"outputs={results / 'outputs.jsonl'}", f"results_dir={results}"]) == 0
    assert len(find_runs(results)) == 1
