import re
from dataclasses import replace

import pandas as pd
import pytest

from harness import Solution, UsageError
from harness.records.account import Account
from harness.records.export import export
from harness.records.reader import read_run, read_samples
from harness.records.schema import AttemptRow, Selection
from harness.report import load_runs
from tests.report.records import GRADING, drawn, sample, sitting, verdicts, write_run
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


def test_a_smaller_run_costs_an_export_none_of_its_verdicts(tmp_path):
    write_run(tmp_path / "large", verdicts("t", "1011"))
    smaller = {"selections": (Selection(("t",), limit=2),), "sittings": {"second": sitting()}, "tasks": {"t": 4}}
    write_run(tmp_path / "small", verdicts("t", "0?", sitting="second"), **smaller)
    export(tmp_path / "large", tmp_path / "kept")
    for _ in range(2):
        (kept,) = export(tmp_path / "small", tmp_path / "kept")
        assert [(each.correct, each.sitting) for each in read_samples(kept)] == [
            (False, "second"),
            (False, "first"),
            (True, "first"),
            (True, "first"),
        ]
        (held,) = Account.read(kept).results
        assert (held.accuracy, held.complete, set(held.run.sittings)) == (0.5, True, {"first", "second"})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"code": "edited"}, "code differs"),
        ({"grading": replace(GRADING, grader="2")}, "grading differs"),
        ({"sittings": {"first": replace(sitting(), model={"revision": "new"})}}, "weights differ"),
        ({"since": 5.0}, "rerun=true"),
    ],
)
def test_an_unlike_run_replaces_an_export_only_if_no_verdict_is_lost(tmp_path, capsys, change, reason):
    old = {"sittings": {"first": replace(sitting(), model={"revision": "old"})}}
    write_run(tmp_path / "old", verdicts("t", "111"), **old)
    write_run(tmp_path / "smaller", verdicts("t", "0"), **old | change)
    write_run(tmp_path / "as large", verdicts("t", "000"), **old | change)
    (kept,) = export(tmp_path / "old", tmp_path / "kept")
    with pytest.raises(UsageError):
        export(tmp_path / "smaller", tmp_path / "kept")
    assert re.search(f"holds 2 samples .*{reason}", capsys.readouterr().err)
    assert [each.correct for each in read_samples(kept)] == [True] * 3
    export(tmp_path / "as large", tmp_path / "kept")
    assert [each.correct for each in read_samples(kept)] == [False] * 3


def test_a_damaged_run_is_named_and_the_others_exported(tmp_path, capsys):
    good, damaged = (write_run(tmp_path / "runs", verdicts("t", "1"), name) for name in ("good", "damaged"))
    (damaged / "samples.jsonl").write_text("nonsense\n")
    export(tmp_path / "runs", tmp_path / "kept")
    assert str(damaged) in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("kept/*/*/*")] == [good.name]
