"""Ids, names and paths are text as typed."""

import shutil

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st

from harness.cli.config import compose_jobs
from harness.cli.literals import as_typed
from harness.cli.presets import Presets
from tests.cli.driving import ROOT, write_rows

IDS = ["1.10", "3_1", "007", "1e3", "true", "null", "inf", "東京 (1)", "17"]


def test_ids_are_run_as_typed(harness, tmp_path):
    rows = [{"id": id_, "task": "01", "question": "?", "answer": "1"} for id_ in [*IDS, "1.1", "31", "7", "True"]]
    path = write_rows(tmp_path / "rows.jsonl", rows)
    harness("method=cot", "bench=file", f"bench.path={path}", "bench.tasks=[01]", f"ids=[{', '.join(IDS)}]")
    assert sorted(sample.id for sample in harness.samples) == sorted(IDS)


def test_names_and_paths_are_kept_and_numbers_stay_numbers():
    options = "model=server model.url=U model.name=1.10,1.1 model.deployment=007 model.tokenizer=null results_dir=2024"
    options += " bench=file bench.path=1_0 bench.columns.id=01 method=cot method.temperature=0.70 +model.extra.n=1_0"
    first, second = compose_jobs("config", ["-m", *options.split()])
    assert [each["names"]["model"] for each in (first, second)] == ["1.10", "1.1"]
    assert [first["model"][name] for name in ("deployment", "tokenizer", "extra")] == ["007", None, {"n": 10}]
    assert (first["results_dir"], first["bench"]["path"], first["bench"]["columns"]["id"]) == ("2024", "1_0", "01")
    assert first["method"]["temperature"] == 0.7


def test_a_users_own_class_says_which_of_its_options_are_text(monkeypatch):
    example = ROOT / "docs/examples/extension"
    monkeypatch.syspath_prepend(example)
    (config,) = compose_jobs("config", ["--config-dir", f"{example}/conf", "bench=letters", "bench.words=[1.10,0x]"])
    assert config["bench"]["words"] == ["1.10", "0x"]


@pytest.mark.parametrize(
    ("override", "value"),
    [("ids=['a,b',\"c]\"]", ["a,b", "c]"]), ("ids=[]", []), ("name=it's 1", "it's 1"), ("to=data[1]/a", "data[1]/a")],
)
def test_quotes_and_brackets_keep_their_meaning(override, value):
    assert OverridesParser.create().parse_override(as_typed(override, Presets([]))).value() == value


@given(st.lists(st.text("0123456789._e+-/aé() ", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_list_of_ids_comes_back(ids):
    override = as_typed(f"ids=[{','.join(ids)}]", Presets([]))
    assert OverridesParser.create().parse_override(override).value() == ids


def test_an_id_outside_the_named_tasks_is_refused(harness):
    assert "not in bench.tasks" in harness("method=cot", "bench.tasks=[arithmetic]", "ids=[navigation/1]", status=2)


def test_a_file_may_be_called_by_a_number(harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("method=cot", "limit=1")
    shutil.move(harness.folder, "2024")
    harness("method=cot", "limit=1", "model=replay", "model.run=2024")
    harness("check", "baseline=2024", "replay=true")
