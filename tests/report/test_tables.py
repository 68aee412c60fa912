from dataclasses import replace

import pandas as pd
import pytest

from harness.records.reader import find_runs
from harness.records.schema import AttemptRow, Latency, UsageRow
from harness.report.entries import group_runs
from harness.report.frames import load_run
from harness.report.tables import build_tables, write_tables
from tests.report.records import GRADING, sample, sitting, verdicts, write_run


@pytest.fixture
def tables(tmp_path):
    """Reads a table that is made from the runs in tmp_path."""

    def read(name):
        if not (tmp_path / "tables").exists():
            write_tables(build_tables(group_runs(list(map(load_run, find_runs(tmp_path))))), tmp_path / "tables")
        path = tmp_path / "tables" / name
        return pd.read_csv(path) if name.endswith(".csv") else path.read_text()

    return read


def test_the_headline_is_the_benchmarks_average_renormalised_over_the_tasks_present(tmp_path, tables):
    averages = {"3-task average": {"a": 1, "b": 1, "c": 1}}
    samples = verdicts("a", "1111") + verdicts("b", "00")
    write_run(tmp_path, samples, averages=averages, tasks={"a": 4, "b": 2, "c": 4}, back_end="recorded")
    assert tables("accuracy.csv")["sums"].item() == 50
    assert "n=6 of 10" in tables("accuracy.md")
    assert "3-task average, renormalised over the 2 of 3 tasks present" in tables("accuracy.tex")


def test_an_even_sample_of_uneven_tasks_estimates_the_whole_benchmark(tmp_path, tables):
    write_run(tmp_path, verdicts("big", "11") + verdicts("small", "00"), tasks={"big": 90, "small": 10})
    assert tables("accuracy.csv")["sums"].item() == 90
    assert "weighted by their full size" in tables("accuracy.md")


def test_tasks_that_run_only_when_named_are_not_missed(tmp_path, tables):
    write_run(tmp_path, verdicts("short", "10"), tasks={"short": 10, "long": 10}, default_tasks=("short",))
    assert tables("accuracy.csv")["sums in all"].item() == 10
    assert "renormalised" not in tables("accuracy.md")


def test_problems_picked_by_id_cannot_bias_the_accuracy(tmp_path, tables):
    write_run(tmp_path, [*verdicts("t", "10"), sample("t", 7, True), sample("t", 9, True)])
    assert tables("accuracy.csv")[["sums", "sums n", "sums in all"]].values.tolist() == [[50, 2, 10]]
    assert "2 samples outside the finished stretch" in tables("accuracy.md")


def test_an_infrastructure_error_is_not_a_wrong_answer(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "11?"), complete=False)
    assert tables("accuracy.csv")["sums"].item() == 100
    assert tables("outcomes.csv")[["Wrong", "Infrastructure"]].values.tolist() == [[0, 1]]


def test_notes_and_partial_counts_appear_in_every_table_and_format(tmp_path, tables):
    odd = {"notes": ("approximate guidance",), "flag": "target is odd", "stopped_by": "budget"}
    samples = verdicts("a", "10", **odd) + verdicts("b", "10")
    write_run(tmp_path, samples, notes=("data differs",), complete=False, tasks={"a": 5, "b": 5})
    assert tables("outcomes.csv")["Hit budget"].item() == 2
    files = [path for path in (tmp_path / "tables").iterdir() if path.stem != "all"]
    assert len(files) >= 21
    for path in files:
        for note in ("data differs", "incomplete run", "approximate guidance (2 samples)", "target is odd", "budget"):
            assert note in path.read_text(), path.name
        assert (
            "in all" if path.suffix == ".csv" else " of 5" if "tasks" in path.name else "4 of 10"
        ) in path.read_text()


def test_runs_that_differ_only_in_seed_are_one_row_with_their_spread(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "1110"), seed=0)
    write_run(tmp_path, verdicts("t", "1000"), seed=1)
    row = tables("counts-and-seeds.csv").squeeze()
    assert (row["Accuracy"], row["Problems"], row["Seeds"]) == (50, 4, 2)
    assert row["SD over seeds"] == pytest.approx(35.355, abs=1e-3)


def test_runs_of_one_name_that_differ_otherwise_are_never_merged(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "00", written=1), version=1)
    write_run(tmp_path, verdicts("t", "11", written=2), version=2, grading=replace(GRADING, grader="2"))
    assert tables("accuracy.csv")[["Method", "sums"]].values.tolist() == [["cot version=1", 0], ["cot version=2", 100]]
    assert "differ in grader or data" in tables("accuracy.md")


@pytest.mark.parametrize(("wins", "bold"), [(12, True), (3, False)])
def test_only_a_significant_best_is_bold(tmp_path, tables, wins, bold):
    write_run(tmp_path, verdicts("t", "0" * 20), "direct")
    write_run(tmp_path, verdicts("t", "1" + "0" * 19), "cot")
    write_run(tmp_path, verdicts("t", "1" * wins + "0" * (20 - wins)), "coc")
    assert ("**" in tables("accuracy.md")) is bold
    assert tables("accuracy.tex").count(r"\textbf") == bold
    compared = tables("paired-comparisons.csv").set_index(["Method", "Against"]).loc["coc", "direct"]
    assert compared["Adjusted p"] == pytest.approx(3 * 2 / 2**wins, rel=1e-3)


def test_an_oracle_is_never_ranked_against_other_runs(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "0" * 20), "direct")
    write_run(tmp_path, verdicts("t", "1" * 20), "egcfg (oracle)", config={"protocol": "oracle"})
    assert "**" not in tables("accuracy.md")
    assert not (tmp_path / "tables" / "paired-comparisons.md").exists()


def test_runs_on_different_problems_are_compared_on_those_they_share(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "0011111111"), "direct")
    write_run(tmp_path, verdicts("t", "1111"), "cot", tasks={"t": 10})
    assert tables("paired-comparisons.csv")["Difference"].item() == 50
    assert "4 shared, of 4 and 10" in tables("paired-comparisons.md")


def test_several_samples_give_pass_at_k_and_count_as_one_problem(tmp_path, tables):
    write_run(
        tmp_path, [sample("t", place, place == index == 0, sample=index) for place in (0, 1) for index in range(4)]
    )
    assert tables("pass-at-k.csv")[["k", "pass@k"]].values.tolist() == [[1, 12.5], [2, 25], [4, 50]]
    assert tables("accuracy.csv")["sums n"].item() == 2


def test_an_unknown_token_count_stays_unknown(tmp_path, tables):
    usage = (UsageRow("generate", calls=1, prompt=50, generated=None), UsageRow("simulate", calls=4, generated=8))
    write_run(tmp_path, [sample("t", 0, True), sample("t", 1, True, usage=usage)])
    assert tables("tokens.csv")["Prompt"].item() == 75
    assert tables("tokens.csv")["Generated"].isna().all()
    by_purpose = tables("tokens-by-purpose.csv").set_index("Purpose")
    assert pd.isna(by_purpose.loc["generate", "Generated"])
    assert by_purpose.loc["simulate", ["Calls", "Generated"]].tolist() == [2, 4]


def test_latency_never_mixes_hardware_concurrency_or_reused_calls(tmp_path, tables):
    sittings = {"cpu": sitting("CPU", 1), "busy": sitting("CPU", 8), "gpu": sitting("GPU", 1)}
    setups = [("cpu", 0, 1), ("cpu", 0, 3), ("cpu", 1, 50), ("busy", 0, 9), ("gpu", 0, 0.5)]
    samples = [
        sample("t", place, True, sitting=name, reused_calls=reused, latency=Latency(seconds))
        for place, (name, reused, seconds) in enumerate(setups)
    ]
    write_run(tmp_path, samples, sittings=sittings)
    assert tables("latency.csv")[["Hardware", "Concurrency", "Calls", "Median", "p95"]].values.tolist() == [
        ["CPU", 1, "new", 2, 2.9],
        ["CPU", 1, "reused", 50, 50],
        ["CPU", 8, "new", 9, 9],
        ["GPU", 1, "new", 0.5, 0.5],
    ]
    assert tables("throughput.csv")["Samples a minute"].tolist() == [10, 10, 10]


def test_guided_attempts_are_counted_as_run_accepted_and_rescuing(tmp_path, tables):
    def searched(place, correct, accepted):
        attempts = [AttemptRow(None, 1, each, 0, tags={"guided": index > 0}) for index, each in enumerate(accepted)]
        return sample("t", place, correct, attempts=attempts, chosen=len(attempts) - 1, tags=attempts[-1].tags)

    outcomes = [(True, [True]), (True, [False, True]), (False, [False, True]), (False, [False, False])]
    write_run(tmp_path, [searched(place, *outcome) for place, outcome in enumerate(outcomes)], "egcfg")
    assert tables("guided-attempts.csv")[["Guided attempt ran", "Accepted", "Rescued"]].values.tolist() == [[3, 2, 1]]


def test_an_extended_test_set_stands_beside_its_base(tmp_path, tables):
    for bench in ("bbh", "ds1000", "gsm8k", "mbpp"):
        write_run(tmp_path, verdicts("t", "10"), bench=bench)
    write_run(tmp_path, verdicts("t", "10"), bench="stricter", config={"names": {"base": "mbpp"}})
    assert [name for name in tables("accuracy-part-2.csv") if " " not in name][2:-1] == ["mbpp", "stricter"]


def test_every_published_figure_has_its_model_source_and_protocol(tmp_path, tables):
    write_run(tmp_path, verdicts("t", "10"), "egcfg", "humaneval")
    shown = tables("published-and-measured-on-humaneval.csv")
    assert shown[["Model", "Source", "Protocol"]].notna().all(axis=None)
    assert shown["Source"][0] == "measured here"
    assert shown.set_index("Accuracy").loc[99.4, "Protocol"].startswith("oracle")
