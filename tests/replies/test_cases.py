"""Replies that were once misgraded, which are kept beside the data."""

import pytest

from harness.cli.main import main
from harness.records.reader import find_runs, read_samples
from tests.checking.recorded import read_rows
from tests.cli.driving import write_rows


@pytest.mark.parametrize("bench", ["bbh", "gsm8k", "humaneval", pytest.param("codecontests", marks=pytest.mark.slow)])
def test_each_case_gets_its_verdict_from_score(bench, data_dir, tmp_path):
    path = data_dir.parents[1] / "cases/replies.jsonl"
    if not path.is_file():
        pytest.skip("needs cases/replies.jsonl two folders above HARNESS_DATA")
    cases = sorted((case for case in read_rows(path) if case["bench"] == bench), key=lambda case: case["id"])
    outputs = write_rows(tmp_path / "outputs.jsonl", [{"id": case["id"], "output": case["output"]} for case in cases])
    assert main(["score", f"bench={bench}", f"outputs={outputs}", f"results_dir={tmp_path / 'runs'}"]) == 0
    (folder,) = find_runs(tmp_path / "runs")
    samples = sorted(read_samples(folder), key=lambda sample: (sample.id, sample.sample))
    assert cases
    assert [
        case["kind"] for case, sample in zip(cases, samples, strict=True) if sample.correct != case["correct"]
    ] == []
