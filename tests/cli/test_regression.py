"""The gate checks what it was asked to, and takes a baseline for data."""

import json
import os

import pytest

from harness.records.reader import find_runs, read_run
from tests.cli.driving import ROOT, sorts_words, write_rows
from tests.models.mock_server import MockServer, prompt_of

SORTING = ("method=cot", "bench=fresh", "bench.tasks=[word_sorting]")


@pytest.fixture
def baseline(harness, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    harness(*SORTING, "limit=30")
    harness.server.requests.clear()
    return harness.folder


def rewrite(folder, change):
    record = json.loads((folder / "run.json").read_text())
    change(record["config"])
    (folder / "run.json").write_text(json.dumps(record))


def test_a_model_option_applies(harness, baseline):
    harness.server.name, harness.server.script = "worse", lambda body: "So the answer is none."
    assert "with worse, against" in harness("check", f"baseline={baseline}", "model.name=worse", status=1)
    assert [body["model"] for body in harness.server.requests] == ["worse"] * 30


def test_a_whole_model_applies(harness, baseline):
    with MockServer(sorts_words, name="other") as other:
        harness("check", f"baseline={baseline}", "model=server", f"model.url={other.url}", "model.name=other")
    assert (len(other.requests), harness.server.requests) == (30, [])


def test_another_method_applies(harness, baseline):
    assert "pot on fresh" in harness("check", f"baseline={baseline}", "method=pot", status=1)
    assert all("```python" in prompt_of(body) for body in harness.server.requests)


def test_an_option_applies_beside_the_baselines_own(harness):
    harness(*SORTING, "limit=2", "method.top_p=0.5", "method.max_tokens=99", "+model.extra.user=me")
    printed = harness("check", f"baseline={harness.folder}", "method.max_tokens=77", "+model.extra.n=1")
    assert "cot top_p=0.5 max_tokens=77 on" in printed
    sent = harness.server.requests[-1]
    assert [sent[name] for name in ("top_p", "max_tokens", "user", "n")] == [0.5, 77, "me", 1]


def test_a_replay_shows_how_a_prompt_has_changed(harness, baseline, tmp_path):
    files = [tmp_path / "gate.md", tmp_path / "gate.xml"]
    options = ("replay=true", "method.shots=2", f"markdown={files[0]}", f"junit={files[1]}")
    printed = harness("check", f"baseline={baseline}", *options, status=1)
    for text in (printed.partition("FAIL")[2], *(file.read_text() for file in files)):
        assert "--- recorded" in text
        assert "-[user] Q: Sort" in text or "-[assistant]" in text
    assert printed.count("--- recorded") == 1
    assert not harness.server.requests


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"check baseline=RUN {option}" for option in ("limit=3", "ids=[a]", "samples=2", "rerun=true", "cache=true")),
        "check baseline=RUN bench.tasks=[arithmetic]",
        "check baseline=RUN protocol=oracle",
        "check baseline=RUN replay=true model.name=x",
        "check baseline=RUN replay=true tolerance=0.1",
        "check baseline=RUN candidate=RUN method=pot",
        "check baseline=RUN candidate=RUN replay=true",
        *(f"score outputs=RUN {option}" for option in ("limit=3", "method=pot", "name=x", "model.name=x", "seed=1")),
        *(f"score bench=fresh outputs=reference {option}" for option in ("samples=2", "model=hf", "budget.tokens=9")),
        "report method=cot",
        "report limit=3",
        "export to=/nowhere bench=bbh",
        "doctor model=vllm",
        "method=cot gpus=2",
        "method=self_consistency method.inner.temperature=0.9",
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(harness, tmp_path, arguments):
    harness(*SORTING, "limit=1")
    arguments = arguments.replace("RUN", str(harness.folder)).split()
    (sentence,) = harness(*arguments, status=2).splitlines()
    assert f"Option {arguments[-1].partition('=')[0]} has no effect" in sentence
    assert len(harness.server.requests) == 1


@pytest.mark.parametrize("afterwards", ["", "ids=[word_sorting/1]"])
@pytest.mark.parametrize("option", ["replay=true", "candidate=RUN", "tolerance=0"])
def test_a_baseline_that_lost_rows_is_refused(harness, baseline, option, afterwards):
    if afterwards:
        harness(*SORTING, afterwards)
    samples = baseline / "samples.jsonl"
    rows = samples.read_text().splitlines(keepends=True)
    samples.write_text("".join(rows[-3:]))
    printed = harness("check", f"baseline={baseline}", option.replace("RUN", str(baseline)), status=2)
    assert f"lost {len(rows) - 3} of its {len(rows)} samples" in printed


def test_an_unfinished_baseline_is_refused(harness):
    harness(*SORTING, "limit=6", "shards=2", "shard=0", status=3)
    assert "unfinished" in harness("check", f"baseline={harness.folder}", status=2)


def test_runs_on_unrelated_files_are_refused_and_a_mended_file_is_not(harness, tmp_path):
    def run(name, questions, *options):
        path = write_rows(tmp_path / f"{name}.jsonl", [{"question": each, "answer": "1"} for each in questions])
        harness.results = tmp_path / name
        harness("method=cot", "bench=file", f"bench.path={path}", *options)
        return harness.folder

    first, other, mended = run("first", "abcd"), run("other", "wxyz"), run("mended", "abcE")
    instructed = run("instructed", "abcd", "bench.instruction=Count.")
    harness("export", f"results_dir={tmp_path / 'first'}", f"to={tmp_path / 'kept'}")
    asked = len(harness.server.requests)
    for baseline in (first, *find_runs(tmp_path / "kept")):
        for option in (f"candidate={other}", f"bench.path={tmp_path / 'other.jsonl'}"):
            assert "are other problems" in harness("check", f"baseline={baseline}", option, status=2)
    assert len(harness.server.requests) == asked
    assert "1 problem differs" in harness("check", f"baseline={first}", f"candidate={mended}")
    assert "4 problems differs" in harness("check", f"baseline={first}", f"candidate={instructed}")


def test_a_baseline_of_several_commands_is_asked_for_just_its_samples(harness):
    harness(*SORTING, "method.temperature=1", "limit=2", "samples=3")
    harness(*SORTING, "method.temperature=1", "limit=5")
    assert "9 of the baseline's 9" in harness("check", f"baseline={harness.folder}", "replay=true")
    harness("check", f"baseline={harness.folder.relative_to(harness.results)}")
    assert len(harness.server.requests) == 18


def test_an_extended_test_set_is_replayed_from_its_base_run(harness, data_dir):
    harness.server.script = lambda body: "```python\ndef strlen(string):\n    return len(string)\n```"
    harness("method=direct", "bench=humaneval_et", "ids=[HumanEval/23]")
    (extended,) = find_runs(harness.results / "humaneval_et")
    assert "0 of 1 verdict changed" in harness("check", f"baseline={extended}", "replay=true")


@pytest.mark.parametrize(
    ("place", "command"),
    [
        *(
            ("bench", command)
            for command in ("score outputs=RUN", "check baseline=RUN", "check baseline=RUN replay=true")
        ),
        ("method", "check baseline=RUN replay=true"),
        ("method.shots", "check baseline=RUN"),
        ("bench.size", "score outputs=RUN"),
        ("bench.base", "check baseline=RUN"),
        ("model", "check baseline=RUN"),
        ("model.extra", "check baseline=RUN"),
        ("budget", "check baseline=RUN"),
        ("seed", "check baseline=RUN replay=true"),
        ("concurrency", "check baseline=RUN"),
        ("names", "check baseline=RUN"),
    ],
)
def test_a_run_folder_chooses_no_code(harness, tmp_path, place, command):
    harness(*SORTING, "limit=1")
    *group, option = place.split(".")
    planted = {"_target_": "os.mkdir", "path": str(tmp_path / "made")}
    rewrite(harness.folder, lambda config: (config[group[0]] if group else config).update({option: planted}))
    printed = harness(*command.replace("RUN", str(harness.folder)).split(), status=2)
    assert ("is damaged" if place == "budget" else "os.mkdir") in printed
    assert not (tmp_path / "made").exists()


def test_the_users_own_presets_are_trusted(harness, monkeypatch):
    example = ROOT / "docs/examples/extension"
    monkeypatch.syspath_prepend(example)
    own = f"--config-dir={example}/conf"
    harness("method=rereading", "bench=letters", own)
    for command in (("score", f"outputs={harness.folder}"), ("check", f"baseline={harness.folder}", "replay=true")):
        assert "add --config-dir" in harness(*command, status=2)
        harness(*command, own)


@pytest.mark.parametrize("option", ["model.url", "method.child.url"])
def test_a_run_folder_chooses_no_address_for_the_key(harness, monkeypatch, option):
    url = harness.server.url
    child = ("model@method.child=server", f"method.child.url={url}", "method.child.name=mock")
    harness("method=rlm", *child, "limit=1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-user-1")
    others = [f"{name}={url}" for name in ("model.url", "method.child.url") if name != option]
    harness.server.requests.clear()
    assert f"add {option}=" in harness("check", f"baseline={harness.folder}", *others, status=2)
    assert not harness.server.requests
    harness("check", f"baseline={harness.folder}", "replay=true")
    harness("check", f"baseline={harness.folder}", *others, f"{option}={url}")
    assert harness.server.requests


def test_a_run_folder_chooses_no_engine_argument(harness):
    harness(*SORTING, "limit=1")
    model = {"_target_": "harness.models.vllm.VllmModel", "name": "x", "extra": {"trust_remote_code": True}}
    rewrite(harness.folder, lambda config: config.update(model=model))
    printed = harness("check", f"baseline={harness.folder}", "+model.extra.seed=1", status=2)
    assert "model.extra.trust_remote_code" in printed


def test_a_stored_interpolation_stays_text(harness, monkeypatch):
    harness(*SORTING, "limit=1")
    rewrite(harness.folder, lambda config: config["model"].update(extra={"user": "${oc.env:HOME}"}))
    harness("check", f"baseline={harness.folder}", f"model.url={harness.server.url}")
    assert harness.server.requests[-1]["user"] == "${oc.env:HOME}" != os.environ["HOME"]
    assert read_run(harness.folder).complete


def test_grading_a_run_folder_writes_through_none_of_its_links(harness, tmp_path):
    harness(*SORTING, "limit=1")
    own = tmp_path / "thesis.tex"
    own.write_text("mine")
    for name in (".run.json.draft", ".samples.jsonl.draft"):
        (harness.folder / name).symlink_to(own)
    harness("score", f"outputs={harness.folder}")
    assert own.read_text() == "mine"


@pytest.mark.parametrize("option", ["tolerance=2", "alpha=0"])
def test_a_threshold_out_of_range_is_refused(harness, option):
    harness(*SORTING, "limit=1")
    assert f"Option {option[:-2]} cannot be" in harness("check", f"baseline={harness.folder}", option, status=2)
