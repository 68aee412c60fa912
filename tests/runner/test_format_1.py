"""Records that a release wrote must open, whole, in every later one. Never change the fixture."""

import json
import shutil
from pathlib import Path

import pytest

from harness import UsageError
from harness.records.reading import find_runs, read_calls, read_run, read_samples
from harness.records.writing import dump
from harness.report import load_runs, write_report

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
