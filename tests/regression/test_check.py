import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import UsageError
from harness.records.export import export
from harness.regression import Gate
from harness.regression.baseline import Baseline
from tests.regression.simulation import failure_rate, weighted_false_alarms
from tests.report.records import HOSTILE, sample, verdicts, write_run


@pytest.fixture
def gate(tmp_path):
    def passes(before, after, *, tolerance=0.0, alpha=0.05, **candidate):
        before, after = (verdicts("t", side) if isinstance(side, str) else side for side in (before, after))
        old, new = write_run(tmp_path / "old", before), write_run(tmp_path / "new", after, **candidate)
        files = {"markdown": tmp_path / "out" / "gate.md", "junit": tmp_path / "out" / "gate.xml"}
        return Gate(tolerance, alpha, **files).passes(Baseline(old), new)

    return passes


def test_two_flips_each_way_in_200_pass_on_a_live_model(gate, capsys):
    assert gate("1100" + "10" * 98, "0011" + "10" * 98)
    printed = capsys.readouterr().out
    assert "lost    t/0: correct -> wrong" in printed
    assert "gained  t/3: wrong -> correct" in printed


def test_twenty_losses_and_no_gain_in_200_fail(gate, capsys):
    assert not gate("1" * 20 + "10" * 90, "0" * 20 + "10" * 90)
    assert "55.0% before and 45.0% now" in capsys.readouterr().out


@pytest.mark.parametrize(("tolerance", "passes"), [(0.1, True), (0.099, False)])
def test_a_significant_drop_within_the_tolerance_passes(gate, tolerance, passes):
    assert gate("1" * 20 + "10" * 90, "0" * 20 + "10" * 90, tolerance=tolerance) is passes


def test_an_improvement_passes_on_a_live_model(gate):
    assert gate("0" * 50, "1" * 50)


def test_many_samples_of_one_problem_are_one_piece_of_evidence(gate):
    before, after = ([sample("t", 0, correct, sample=index) for index in range(30)] for correct in (True, False))
    assert gate(before, after)


@pytest.mark.parametrize("back_end", ["replay", "recorded"])
@pytest.mark.parametrize(("after", "passes"), [("1100", True), ("1000", False), ("1110", False)])
def test_stored_outputs_must_keep_every_verdict(gate, back_end, after, passes):
    assert gate("1100", after, back_end=back_end, tolerance=0.9) is passes


@pytest.mark.parametrize("change", [{"status": "crashed"}, {"correct_strict": True}])
def test_stored_outputs_must_also_fail_in_the_same_way(gate, change):
    assert not gate("0", verdicts("t", "0", **change), back_end="replay")


@pytest.mark.parametrize("back_end", ["local", "replay"])
@pytest.mark.parametrize(("after", "complete"), [("111", False), ("11", True), ("11?", True), ("", True)])
def test_an_incomplete_candidate_or_one_that_lacks_problems_never_passes(gate, back_end, after, complete):
    assert not gate("110", after, complete=complete, back_end=back_end)


def test_further_problems_in_the_candidate_are_ignored(gate):
    assert gate("11", "110000000000", back_end="replay")


def test_the_summary_and_junit_name_the_flips_and_keep_them_text(gate, tmp_path):
    name = HOSTILE + "\x00\x1b[2J\n::error::"
    assert not gate([sample("t", 0, True, id=name)], [sample("t", 0, False, id=name)], back_end="replay")
    summary = (tmp_path / "out" / "gate.md").read_text()
    assert summary.startswith("## Failed")
    assert "<" not in summary
    assert summary.splitlines()[-1].replace("\\|", "").count("|") == 5
    suite = ElementTree.parse(tmp_path / "out" / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert HOSTILE in suite.find("testcase/failure").text


def test_junit_has_no_failure_when_flips_are_tolerated(gate, tmp_path):
    assert gate("10", "01")
    assert ElementTree.parse(tmp_path / "out" / "gate.xml").find(".//failure") is None


@pytest.mark.parametrize(
    ("before", "options", "message"),
    [
        ("1", {"bench": "other"}, "benchmark is sums"),
        ("1", {"config": {"protocol": "oracle"}}, "protocol is visible"),
        ("?", {}, "no graded sample"),
    ],
)
def test_a_comparison_that_means_nothing_is_refused(gate, before, options, message):
    with pytest.raises(UsageError, match=message):
        gate(before, "1", **options)


def test_an_export_serves_as_the_baseline(tmp_path):
    run = write_run(tmp_path / "runs", verdicts("t", "1010"), back_end="recorded")
    (baseline,) = export(tmp_path / "runs", tmp_path / "kept")
    assert Gate(0, 0.05, markdown=None, junit=None).passes(Baseline(baseline), run)


@pytest.mark.parametrize("flips", [0.02, 0.1])
def test_equal_systems_raise_a_false_alarm_at_most_one_time_in_twenty(flips):
    assert failure_rate(200, flips, drop=0) <= 0.05


def test_false_alarms_stay_rare_with_weighted_tasks_and_several_samples():
    assert weighted_false_alarms(per_task=2, samples=3, trials=300) <= 0.05 + 0.025  # two standard errors of 300 trials


def test_a_drop_of_six_points_in_200_is_usually_caught():
    assert failure_rate(200, 0.02, drop=0.06) >= 0.8


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_example_passes_actionlint():
    example = Path(__file__).parents[2] / "docs" / "examples" / "accuracy.yml"
    subprocess.run(["actionlint", example], check=True)
