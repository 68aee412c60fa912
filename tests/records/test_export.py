from dataclasses import replace

import pandas as pd
import pytest

from harness import Solution, UsageError
from harness.records.export import export
from harness.records.reader import read_run
from harness.records.schema import AttemptRow
from harness.report import load_runs
from tests.report.records import drawn, sample, sitting, verdicts, write_run
from tests.report.study import searched


def test_an_export_keeps_the_layout_and_every_number(tmp_path):
    run = write_run(tmp_path / "runs", searched(0.1, 5, guided=True), "egcfg")
    write_run(tmp_path / "runs", verdicts("t", "10?", notes=("a note",), flag="odd", stopped_by="budget"))
    assert tmp_path / "kept" / run.relative_to(tmp_path / "runs") in export(tmp_path / "runs", tmp_path / "kept")
    pd.testing.assert_frame_equal(load_runs(tmp_path / "kept"), load_runs(tmp_path / "runs"), atol=1e-4)


def test_an_export_holds_no_text_and_no_path_of_this_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = dict.fromkeys(("question", "reference", "reply", "answer", "reason"), "PRIVATE")
    solution, trace = Solution("PRIVATE"), {"program": "PRIVATE"}
    attempt = AttemptRow(solution, 1, True, 5, trace=trace)
    config = {
        "data_dir": "/PRIVATE",
        "results_dir": "/home/PRIVATE",
        "bench": {"base": {"data_dir": "~/PRIVATE"}, "path": str(tmp_path / "data" / "mine.csv")},
        "model": {"name": "/home/PRIVATE/my model", "url": "http://localhost:8000/v1"},
    }
    sittings = {"first": replace(sitting(), model={"folder": "~/PRIVATE/weights"})}
    samples = [sample("t", 0, True, solution=solution, trace=trace, attempts=(attempt,), **texts)]
    run = write_run(tmp_path / "runs", samples, config=config, sittings=sittings)
    (run / "calls.jsonl").write_text("PRIVATE")
    (kept,) = export(tmp_path / "runs", tmp_path / "kept")
    assert not any("PRIVATE" in path.read_text() for path in kept.iterdir())
    exported = read_run(kept)
    assert exported.exported
    assert exported.config["model"] == {"name": "my model", "url": "http://localhost:8000/v1"}
    assert exported.config["bench"]["path"] == "data/mine.csv"


def test_an_exported_sample_takes_under_a_kilobyte(tmp_path):
    write_run(tmp_path / "runs", drawn({"tracking_shuffled_objects_seven_objects": 100}, 0.5, reply="x" * 5000))
    (kept,) = export(tmp_path / "runs", tmp_path / "kept")
    assert (kept / "samples.jsonl").stat().st_size < 100 * 1000


def test_an_export_replaces_an_export_but_never_a_whole_run(tmp_path):
    for name in ("runs", "others"):
        write_run(tmp_path / name, verdicts("t", "1"))
    assert export(tmp_path / "runs", tmp_path / "kept") == export(tmp_path / "runs", tmp_path / "kept")
    for target, message in (("others", "whole run"), ("runs", "inside"), ("runs/kept", "inside")):
        with pytest.raises(UsageError, match=message):
            export(tmp_path / "runs", tmp_path / target)


def test_a_damaged_run_is_named_and_the_others_exported(tmp_path, capsys):
    good, damaged = (write_run(tmp_path / "runs", verdicts("t", "1"), name) for name in ("good", "damaged"))
    (damaged / "samples.jsonl").write_text("nonsense\n")
    export(tmp_path / "runs", tmp_path / "kept")
    assert str(damaged) in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("kept/*/*/*")] == [good.name]
