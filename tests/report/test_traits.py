"""The report goes by what a run's parts declared, and not by their names."""

from pathlib import Path

import pytest

from harness import Traits
from harness.records.reader import find_runs, read_run
from harness.report import write_report
from tests.report.records import DECLARING, drawn, write_run

STORED = Path(__file__).parents[1] / "fixtures"


def test_a_users_method_and_benchmark_get_the_same_figures(tmp_path):
    def write(method, size, **declared):
        config = {"method": {"mode": method.partition("=")[2] or "calm"}, "bench": {"digits": size}}
        traits = Traits(size_option="digits", **declared)
        write_run(tmp_path, drawn({"t": 9}, 0.5), method, f"sums digits={size}", config=config, traits=traits)

    write("zero", 2, baseline=0)
    write("zero", 8, baseline=0)
    for method in ("mine", "mine mode=bold"):
        write(method, 2, title="My Way", variant_option="mode")
    report = write_report(tmp_path)
    figures = (report / "figures/all.md").read_text()
    assert "My Way variants on sums digits=2" in figures
    assert "Accuracy against size on sums" in figures
    assert "small,zero" in (report / "tables/accuracy.csv").read_text().splitlines()[1]


@pytest.mark.parametrize("folder", find_runs(STORED), ids=lambda folder: str(folder.relative_to(STORED).parent))
def test_a_run_without_recorded_traits_gets_those_that_its_parts_declare_now(folder):
    run = read_run(folder)
    parts = (run.method, run.bench, run.identity["model"]["back end"])
    assert run.traits == Traits.of(*map(DECLARING.get, parts))
