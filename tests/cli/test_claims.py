"""A user's own claims, and controls at equal tokens."""

import csv
import re

import pytest

from harness.records.reader import find_runs, read_run, read_samples
from tests.cli.driving import sorts_words, table, write_rows
from tests.methods import always_right
from tests.models.mock_server import prompt_of

SWEEP = ("-m", "method=direct,cot", "bench.tasks=[word_sorting]", "stop_early=false")
PRESET = """\
# @package _global_
claims:
  - {method: cot, beats: direct, published: 90, source: "=my <b>notes</b> & 5%"}
  - {method: pot, beats: cot}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot
"""


def right_when_reasoning(body):
    return sorts_words(body) if "step by step" in prompt_of(body) else "none"


@pytest.fixture
def mine(harness, tmp_path):
    harness.server.script = right_when_reasoning
    (tmp_path / "conf/experiment").mkdir(parents=True)
    (tmp_path / "conf/experiment/mine.yaml").write_text(PRESET)
    return "experiment=mine", f"--config-dir={tmp_path / 'conf'}"


def verdicts(printed):
    return [re.split(r"\s{2,}", row.strip()) for row in printed.splitlines() if re.search(r" beats .*\]", row)]


def test_own_claims_end_the_run_the_report_and_the_report_of_an_export(harness, mine, tmp_path):
    printed = harness(*mine, "bench.tasks=[word_sorting]", "limit=30", "stop_early=false")
    assert "Ahead: 2 jobs and 60 problems" in printed
    assert "No verdict without finished runs of both methods: pot beats cot." in printed
    assert "p is adjusted for 2 claims" in printed
    ((claim, published, _, count, _, verdict),) = verdicts(printed)
    assert (claim, published, count, verdict) == ("cot beats direct", "+90.0 (1)", "30", "supports")
    assert "rules out a gain as large as the published one" in printed

    harness("export", f"to={tmp_path / 'export'}")
    assert verdicts(harness("report", f"results_dir={tmp_path / 'export'}")) == verdicts(printed)
    with (tmp_path / "export/report/tables/claims.csv").open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert (row["Verdict"], row["Source"]) == ("supports", "'=my <b>notes</b> & 5%")


def test_a_report_judges_a_presets_claims_on_runs_made_without_it(harness, mine):
    assert not verdicts(harness(*SWEEP, "limit=3"))
    printed = harness("report", *mine)
    assert [row[-1] for row in verdicts(printed)] == ["cannot tell"]
    assert "problems would tell" in printed


def test_a_claim_once_stated_stays_in_the_adjustment(harness):
    harness(*SWEEP, "limit=2", "claims=[{method:direct,beats:cot}]")
    assert len(verdicts(harness(*SWEEP, "limit=2", "claims=[{method:cot,beats:direct}]"))) == 2


def test_seeds_count_together_and_each_value_of_a_swept_option_apart(harness):
    printed = harness(*SWEEP, "limit=2", "seed=0,1", "method.shots=0,1", "claims=[{method:cot,beats:direct}]")
    assert [(row[0], row[-3]) for row in verdicts(printed)] == [
        ("cot shots=0 beats direct shots=0", "4"),
        ("cot shots=1 beats direct shots=1", "4"),
    ]


def test_a_claim_can_be_about_an_option(harness):
    claims = "claims=[{method:'cot shots=1',beats:'cot shots=0'}]"
    printed = harness("-m", "method=cot", "method.shots=0,1", "limit=2", "bench.tasks=[word_sorting]", claims)
    assert [row[0] for row in verdicts(printed)] == ["cot shots=1 beats cot shots=0"]


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("claims=[{method:cott,beats:direct}]", "did you mean cot?"),
        ("claims=[{method:cot,beats:direct,bench:gsm}]", "did you mean gsm8k?"),
        ("claims=[{method:cot}]", "claims.0.beats has no value"),
        ("claims=[{method:cot,beats:direct,sorce:x}]", "did you mean claims.0.source?"),
        ("claims=[{method:cot,beats:cot}]", "two different methods"),
        ("claims=[{method:cot,beats:direct,published:[50,60]}]", "name the winner first"),
        ("claims=[{method:cot,beats:direct,published:200}]", "claims.0.published cannot be 200"),
        ("claims=cot", "claims cannot be"),
        ("control=true", "has no control"),
        ("control=[cocc]", "did you mean coc?"),
        ("budget.spare_first=true", "no effect without budget.tokens"),
    ],
)
def test_a_mistake_is_named_before_any_request(harness, option, said):
    assert said in harness(*SWEEP, option, status=2)
    assert not harness.server.requests


def test_a_damaged_file_of_claims_costs_no_report(harness):
    harness(*SWEEP, "limit=2", "claims=[{method:cot,beats:direct}]")
    (harness.results / "own.claims.json").write_text("[")
    assert "own.claims.json is damaged" in harness("report")


def runs_by_method(harness):
    return {read_run(folder).method: folder for folder in find_runs(harness.results)}


def test_chain_of_codes_control_votes_on_the_same_tokens(harness, tmp_path):
    harness.server.script = always_right.answer
    questions = ["bench=file", f"bench.path={write_rows(tmp_path / 'q.jsonl', always_right.QUESTIONS)}"]
    printed = harness(*questions, "method=coc", "method.shots=1", "claims=[{method:coc,beats:control}]")
    assert "Ahead: 2 jobs (1 control among them) and 4 problems" in printed
    assert verdicts(printed)[0][0] == "coc shots=1 beats its control"

    runs = runs_by_method(harness)
    votes = list(read_samples(runs["self_consistency"]))
    assert read_run(runs["self_consistency"]).config["method"]["inner"]["shots"] == 1
    assert all(sample.correct and len(sample.attempts) > 2 for sample in votes)
    (row,) = table(harness, "against-the-control")
    assert row["Equal tokens"] == "yes"
    assert float(row["Control's tokens"]) == pytest.approx(float(row["Tokens"]), rel=0.06)

    asked = len(harness.server.requests)
    harness(*questions, "method=coc", "method.shots=1", "control=true", "cache=false")
    assert (len(harness.server.requests), len(find_runs(harness.results))) == (asked, 2)


def test_the_report_pairs_a_control_unasked_and_says_when_it_had_fewer_tokens(harness, tmp_path):
    harness.server.script = always_right.answer
    questions = ["bench=file", f"bench.path={write_rows(tmp_path / 'q.jsonl', always_right.QUESTIONS)}"]
    harness(*questions, "-m", "method=coc,self_consistency/pot")
    assert not table(harness, "against-the-control")
    harness(*questions, "method=self_consistency", "method.n=2")
    (row,) = table(harness, "against-the-control")
    assert (row["Against"], row["Equal tokens"][:3]) == ("self_consistency inner=cot n=2", "no:")


def test_a_spared_first_attempt_finishes_and_is_a_run_of_its_own(harness):
    options = ("method=self_consistency", "bench.tasks=[word_sorting]", "limit=2", "budget.tokens=5")
    harness(*options)
    assert {sample.status for sample in harness.samples} == {"truncated"}
    assert "budget=5+" in harness(*options, "budget.spare_first=true")
    spared = next(folder for folder in find_runs(harness.results) if "+" in read_run(folder).label("method"))
    assert {(len(sample.attempts), sample.stopped_by) for sample in read_samples(spared)} == {(1, "budget")}
