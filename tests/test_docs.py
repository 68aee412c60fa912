"""The manual's links lead somewhere, and the study's figures come from its records."""

import re
from pathlib import Path

import pandas as pd
import pytest

from harness.records.reader import find_runs, read_marks
from harness.report.entries import group_runs
from harness.report.frames import load_run
from harness.report.tables import build_tables, write_tables

ROOT = Path(__file__).parents[1]
STUDY = ROOT / "results/study"
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "results/README.md",
    STUDY / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_manual_stays_within_20000_words():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= 20_000


def test_the_studys_records_give_its_tables(tmp_path):
    write_tables(build_tables(group_runs([load_run(run) for run in find_runs(STUDY)])), tmp_path / "tables")
    # These have no bootstrap, whose draws may change with NumPy's version.
    for name in ("outcomes.md", "tokens.md", "guided-attempts.md"):
        assert (tmp_path / "tables" / name).read_bytes() == (STUDY / "report/tables" / name).read_bytes()


@pytest.mark.parametrize("page", [ROOT / "README.md", STUDY / "README.md"], ids=["readme", "study"])
def test_quoted_intervals_are_in_the_studys_tables(page):
    tables = (STUDY / "report/tables/all.md").read_text(encoding="utf-8").replace("**", "")
    quoted = re.findall(r"[+−]?\d+\.\d \[[^\]]+\]", prose(page))
    assert quoted
    assert [interval for interval in quoted if interval not in tables] == []


def test_each_labelled_failure_is_one_in_the_studys_records():
    labelled = pd.read_csv(STUDY / "failures.csv", dtype=str)
    assert not labelled.duplicated(["run", "id"]).any()
    for run, ids in labelled.groupby("run").id:
        assert set(ids) <= {mark.id for mark in read_marks(STUDY / run) if mark.correct is False}
    page = (STUDY / "README.md").read_text(encoding="utf-8")
    assert [kind for kind in labelled.kind.unique() if kind not in page] == []
