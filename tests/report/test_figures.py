"""Each method's look, each figure's data, and the `figures` command."""

import csv
from dataclasses import replace
from itertools import combinations

import pytest
from PIL import Image

from harness.report.entries import group_runs
from harness.report.figures.looks import looks_of
from harness.report.frames import readable_runs
from harness.report.tables.methods import by_python_only
from tests.cli.driving import ROOT
from tests.report.records import HOSTILE, verdicts, write_run
from tests.report.study import costing


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_method_keeps_one_look_and_shares_neither_colour_nor_marker_with_its_neighbours():
    looks = looks_of(group_runs(list(readable_runs(ROOT / "results/study").values())))
    for (one, first), (other, second) in combinations(looks.items(), 2):
        assert ((first.colour, first.marker) == (second.colour, second.marker)) == (first.family == second.family)
        if first.family != second.family and (one.bench, one.model) == (other.bench, other.model):
            assert first.colour != second.colour
            assert first.marker != second.marker


def test_each_figure_has_its_data_beside_it(study, hostile):
    assert {path.stem for path in study.glob("figures/*.pdf")} == {path.stem for path in study.glob("figures/*.csv")}
    table = {row["Method"]: row for row in rows(study / "tables/counts-and-seeds.csv") if row["Benchmark"] == "bbh"}
    for name in ("accuracy-on-bbh-small", "accuracy-against-tokens-on-bbh-small"):
        data = rows(study / f"figures/{name}.csv")
        assert len(data) == len(table)
        for row, column in ((row, column) for row in data for column in ("Accuracy", "Accuracy low", "Problems")):
            assert float(row[column]) == pytest.approx(float(table[row["Method"]][column]), abs=1e-3)
    assert f"'{HOSTILE}" in {row["Method"] for path in hostile.glob("figures/*.csv") for row in rows(path)}


def test_a_sample_with_no_program_is_one_where_python_did_not_suffice(tmp_path):
    samples = verdicts("t", "1100")
    tags = [{"python_only": True}, {"python_only": False}, {"python_only": True}, {}]
    write_run(tmp_path, [replace(each, tags=own) for each, own in zip(samples, tags, strict=True)], "coc")
    (entry,) = group_runs(list(readable_runs(tmp_path).values()))
    assert {alone: (each.n, each.value) for alone, each in by_python_only(entry).items()} == {
        True: (2, 0.5),
        False: (2, 0.5),
    }


@pytest.fixture
def runs(harness):
    for number, method in enumerate(
        ("direct", "cot", "coc", "coc variant=python", "self_consistency n=3", "self_consistency n=9")
    ):
        write_run(harness.results, verdicts("t", "110", **costing(100 + number)), method, back_end="recorded")
    write_run(harness.results, verdicts("t", "10"), "cot", "other")


def test_the_user_chooses_runs_order_names_and_width(harness, runs, tmp_path):
    chosen = ("runs=[coc variant=python,self_consistency,direct]", "labels=[Python (only),Vote,1.10]", "benches=sums")
    harness("figures", *chosen, "columns=2", "titles=false", f"to={tmp_path / 'paper'}")
    names = [row["Method"] for row in rows(tmp_path / "paper/accuracy-on-sums-small.csv")]
    assert names == ["Python (only)", "Vote n=3", "Vote n=9", "1.10"]
    assert sorted(path.stem for path in tmp_path.glob("paper/*.pdf")) == [
        "accuracy-against-tokens-on-sums-small",
        "accuracy-on-sums-small",
    ]
    with Image.open(tmp_path / "paper/accuracy-on-sums-small.png") as image:
        assert image.width == 2070
    assert "3 of 3 problems" in (tmp_path / "paper/all.md").read_text()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["runs=[cott]"], "did you mean cot"),
        (["runs=[cot,direct]", "labels=[A]"], "1 names for 2 runs"),
        (["runs=[cot,direct]", "labels=[A,A]"], "would be called 'A'"),
        (["runs=[cot,cot]"], "twice"),
        (["models=[big]"], "Unknown model"),
        (["columns=3"], "columns cannot be 3"),
        (["method=cot"], "has no effect"),
    ],
)
def test_a_bad_choice_is_named(harness, runs, options, said):
    assert said in harness("figures", *options, status=2)
