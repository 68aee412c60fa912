"""No secret reaches a record, an export, the cache or a message."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.records.redaction import is_secret, redacted
from tests.cli.driving import sorts_words
from tests.models.mock_server import BROKEN, refusal

SECRET = "sk-9f3/Secret77x"
RUN = ("method=cot", "bench.tasks=[word_sorting]", "limit=2")


def files_holding(root, text):
    return [path for path in root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "option",
    [
        f"+model.extra.api_key={SECRET}",
        f"+model.extra.headers.Authorization='Bearer {SECRET}'",
        f"model.extra={{metadata:{{x-api-key:{SECRET}}}}}",
        "+model.extra.user=${oc.env:OPENAI_API_KEY}",
    ],
)
def test_a_secret_is_sent_and_kept_nowhere(harness, tmp_path, monkeypatch, option):
    monkeypatch.setattr("harness.records.redaction._remembered", set())
    if "oc.env" in option:
        monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    harness.server.script = lambda body: refusal(500, f"Cannot serve {json.dumps(body)[-200:]}")
    printed = harness(*RUN, option, status=3)
    harness.server.script = lambda body: f"I was sent {SECRET}. {sorts_words(body)}"
    printed += harness(*RUN, option) + harness(*RUN, option, "--cfg", "job") + harness(*RUN, option, "limt=1", status=2)
    printed += harness("export", f"to={tmp_path / 'kept'}") + harness("report")
    assert all(SECRET in json.dumps(body) for body in harness.server.requests)
    assert "Secret77x" not in printed
    assert files_holding(tmp_path, "Secret77x") == []


def test_a_new_key_resumes_the_run_and_a_check_asks_for_it(harness):
    harness(*RUN, f"+model.extra.api_key={SECRET}")
    harness(*RUN, "+model.extra.api_key=sk-rotated-123")
    assert len(harness.server.requests) == 2
    check = ("check", f"baseline={harness.folder}", f"model.url={harness.server.url}")
    assert "add +model.extra.api_key=" in harness(*check, status=2)
    harness(*check, f"+model.extra.api_key={SECRET}")


def test_a_secret_in_an_older_record_goes_no_further(harness, tmp_path, monkeypatch):
    harness(*RUN, f"+model.extra.api_key={SECRET}")
    record = harness.folder / "run.json"
    record.write_text(record.read_text().replace("REDACTED", SECRET))
    monkeypatch.setattr("harness.records.redaction._remembered", set())
    harness("export", f"to={tmp_path / 'kept'}")
    harness("report")
    assert files_holding(tmp_path, SECRET) == [record]
    harness(*RUN, f"+model.extra.api_key={SECRET}")
    assert (files_holding(tmp_path, SECRET), len(harness.server.requests)) == ([], 2)


def test_a_short_secret_stays_out_of_the_command_that_resumes(harness):
    harness.server.script = lambda body: BROKEN
    assert "api_key=REDACTED" in harness(*RUN, "+model.extra.api_key=abc", status=3)


def test_a_launcher_is_handed_no_secret(harness, tmp_path):
    assert "OPENAI_API_KEY" in harness(*RUN, f"+model.extra.api_key={SECRET}", "launcher=local", status=2)
    assert files_holding(tmp_path, SECRET) == []


def test_a_word_that_stands_in_for_a_key_stays_in_replies(harness, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    harness.server.script = lambda body: "So the answer is anything."
    harness(*RUN)
    assert {sample.answer for sample in harness.samples} == {"anything"}


@pytest.mark.parametrize("name", ["max_tokens", "method.sort_key", "extra.eos_token", "extra.prompt_cache_key"])
def test_options_that_tell_runs_apart_are_no_secrets(name):
    assert not is_secret(name)


@given(
    st.lists(st.sampled_from(["a", "headers", "b-c"]), max_size=3),
    st.from_regex(r"[a-z]{4}\d[!-~]{4,30}", fullmatch=True),
)
def test_a_secret_is_hidden_at_any_depth_and_wherever_it_is_repeated(path, secret):
    config = {"password": [secret]}
    for key in path:
        config = {key: config}
    assert json.dumps(secret)[1:-1] not in json.dumps(redacted({"config": config, "label": f"model {secret}"}))
