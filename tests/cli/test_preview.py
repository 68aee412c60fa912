import json
import re
import subprocess
import sys

import pytest

from harness.cli.usage import COMMANDS
from harness.records.reader import read_calls
from tests.cli.driving import METHODS, ROOT
from tests.models.serving import SMALL_MODEL

ONE = ("bench=fresh", "ids=[word_sorting/3]")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_its_own_help(harness, command):
    assert harness(command, "--help").startswith(f"python -m harness {command}")
    assert f"python -m harness {command} " in harness("method=cot", "--help")


@pytest.mark.parametrize(
    "options",
    [
        ("method=coc",),
        ("method=cot", "model.thinking=false", "model.prefill=true"),
        ("method=tool",),
        ("method=rlm",),
        ("method=self_consistency", "method.n=1", "seed=3"),
        ("method=pot", "model.api=completions"),
    ],
    ids=" ".join,
)
def test_it_prints_what_the_server_then_gets_first(harness, options):
    printed = harness("preview", *ONE, *options)
    assert not harness.server.requests
    assert not harness.results.exists()
    harness(*ONE, *options)
    body = dict(harness.server.requests[0])
    sent = [f"[{each['role']}]\n{each['content']}" for each in body.pop("messages", ())] or [body.pop("prompt")]
    assert "\n".join(sent) in printed
    del body["model"]
    settings = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in body.items())
    assert f"Settings: {settings}\n" in printed


def test_a_sweep_shows_each_job_and_every_method_has_a_first_request(harness, data_dir):
    options = ("bench=fresh,mbpp", "model.api=completions")
    printed = harness("preview", "-m", f"method={','.join(sorted({*METHODS} - {'tool'}))}", *options)
    assert {*re.findall(r"(?m)^=== (\w+) ", printed), "tool"} == set(METHODS)
    assert "asks the model nothing" not in printed


def test_a_local_model_shows_its_template_and_true_count_without_torch(harness):
    options = ("method=cot", *ONE, "model=hf", f"model.name={SMALL_MODEL}", "method.max_tokens=1")
    code = "import sys; from harness.cli.main import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    printed = subprocess.check_output([sys.executable, "-c", code, "preview", *options], cwd=ROOT, text=True)
    assert "<|im_start|>assistant\nLet's think step by step." in printed
    harness(*options)
    (call,) = read_calls(harness.folder)
    assert f"Prompt: {call.result['usage']['prompt']:,} tokens" in printed


def test_secrets_and_unknown_ids(harness):
    assert "hunter2hunter2" not in harness("preview", *ONE, "+model.extra.api_key=hunter2hunter2")
    assert "did you mean word_sorting/3" in harness("preview", "ids=[word_sortin/3]", status=2)
