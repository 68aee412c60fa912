"""Each paper's preset, through the command line."""

import csv
import re

import pytest

from harness.claims.statements import kept_in
from harness.cli.config import compose_jobs
from harness.cli.experiment import statement_of
from harness.report.tables.published import PUBLISHED
from tests.cli import rigged

# With the options that keep a failing search short.
PAPERS = {
    "coc_bbh": ["bench.tasks=[navigate]"],
    "pot_gsm8k": [],
    "pal_gsm8k": [],
    "egcfg_1_3b": ["budget.tokens=1000"],
    "egcfg_ablations": ["budget.tokens=1000"],
    "egcfg_table": ["budget.tokens=1000", "bench=mbpp", "protocol=visible"],
}


def stated_by(experiment, *options):
    arguments = [f"experiment={experiment}", *options]
    return statement_of(compose_jobs("config", arguments), arguments)


@pytest.mark.parametrize("experiment", PAPERS)
def test_each_claim_is_tested_by_one_pair_of_the_presets_jobs_and_has_a_source(experiment):
    with PUBLISHED.open(encoding="utf-8") as file:
        figures = {(row["bench"], float(row["accuracy"])) for row in csv.DictReader(file)}
    for stated in stated_by(experiment).claims:
        assert len(stated.pairings) == 1, stated
        assert stated.claim.source
        assert (stated.claim.bench, stated.claim.published[0]) in figures


@pytest.mark.parametrize("experiment", PAPERS)
def test_a_preset_says_what_lies_ahead_and_ends_with_each_verdict(harness, experiment, data_dir, tmp_path, monkeypatch):
    rigged.tell_it_the_job(monkeypatch)
    first = stated_by(experiment, *PAPERS[experiment]).claims[0]
    (tmp_path / "model").mkdir()
    method = first.pairings[0].method.partition(" budget=")[0]
    (tmp_path / "model/rigged.yaml").write_text(f'_target_: tests.cli.rigged.Rigged\nmethod: "{method}"\nright: all\n')
    options = [f"experiment={experiment}", "limit=10", "model=rigged", "model.right=method,others,all", "cache=false"]
    printed = harness(*options, *PAPERS[experiment], "sandbox=namespace", "--config-dir", str(tmp_path))

    assert printed.startswith("Ahead: ")
    tables = [table.splitlines() for table in printed.split(f"Claims of {experiment} on ")[1:]]
    verdicts = {
        title.rpartition("rigged")[2].strip(): re.split(r"\s{2,}", row.strip())[-1]
        for title, _, _, row, *_ in tables
        if title.split()[0] == first.claim.bench and row.strip().startswith(str(first.claim))
    }
    assert verdicts == {"right=method": "supports", "right=others": "contradicts", "": "cannot tell"}
    assert not re.search("Records:|Comparison", printed.partition("Claims of")[2])
    assert [statement.name for statement in kept_in(harness.results)] == [experiment]
