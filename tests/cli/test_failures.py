"""A failure says what it is, and only one that a retry can mend has the status that asks for one."""

import pytest

from harness.cli.usage import COMMANDS, options_of
from tests.cli.driving import ROOT
from tests.models.mock_server import Raw


@pytest.fixture
def buggy(tmp_path, monkeypatch):
    """The options that run the guide's method with one more line in it."""

    def with_line(line):
        name = f"buggy_{abs(hash(line))}"
        source = (ROOT / "docs/examples/extension/rereading.py").read_text()
        (tmp_path / f"{name}.py").write_text(source.replace("        yield", f"        {line}\n        yield"))
        (tmp_path / f"{name}.yaml").write_text("question: Well?")
        (tmp_path / "conf/method").mkdir(parents=True)
        (tmp_path / "conf/method/buggy.yaml").write_text(f"_target_: {name}.Rereading")
        monkeypatch.syspath_prepend(tmp_path)
        return f"--config-dir={tmp_path}/conf", "method=buggy", "limit=2"

    return with_line


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("reply.txet", "AttributeError"),
        ("open('/nowhere/prompt.txt')", "FileNotFoundError"),
        ("raise PermissionError(13, 'no', '/etc')", "PermissionError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("yield Attempt(Solution('1'), tags={'plan': 'words'})", "tags"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_bug_has_its_own_status(harness, buggy, line, name):
    printed = harness(*buggy(line), status=4)
    assert name in printed
    assert "resumes" not in printed


def test_a_bug_under_a_launcher_has_it_too(harness, buggy):
    assert "txet" in harness(*buggy("reply.txet"), "launcher=local", "gpus=0", status=4)


@pytest.mark.parametrize("options", ["method=cot", "method=cot rerun=true", "method=cot launcher=local"])
@pytest.mark.parametrize("folder", ["file/runs", "/proc/runs", "x" * 300])
def test_a_results_folder_that_cannot_be_made_gets_one_sentence(harness, tmp_path, folder, options):
    (tmp_path / "file").touch()
    harness.results = tmp_path / folder
    (sentence,) = harness(*options.split(), "limit=1", status=2).splitlines()
    assert "results_dir" in sentence
    assert not harness.server.requests


def test_so_does_a_cache_folder(harness, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", "/proc/cache")
    (sentence,) = harness("method=cot", "limit=1", status=2).splitlines()
    assert "HARNESS_CACHE" in sentence


@pytest.mark.parametrize("half", [r"\ud83d", r"\ude00"])
def test_a_reply_with_half_a_surrogate_pair_is_finished(harness, half):
    message = rf'{{"content": "\ud83d\ude00 {half} So the answer is 1.", "reasoning": "{half}"}}'
    harness.server.script = lambda body: Raw(200, f'{{"choices": [{{"message": {message}, "finish_reason": "stop"}}]}}')
    harness("method=cot", "bench.tasks=[arithmetic]", "limit=1")
    assert [(each.reply, each.answer) for each in harness.samples] == [("😀 \ufffd So the answer is 1.", "1")]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_its_own_help(harness, command):
    printed = harness(command, "--help")
    assert printed.startswith(f"python -m harness {command}")
    assert all(f"  {option}=" in printed for option in options_of(command))
    assert ("tolerance=" in printed, "  outputs=" in printed) == (command == "check", command == "score")
    assert "smollm2" not in printed


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["method=cot", "bench=fresh", "limit=3"], 0),
        (["method=cot", "bench=fresh", "limit=50", "concurrency=1", "budget.total_tokens=1"], 5),
        (["show", f"results_dir={ROOT}/tests/fixtures/replay"], 0),
        (["--help"], 0),
        (["method=none"], 2),
    ],
)
def test_a_command_whose_reader_has_left_ends_with_the_status_of_its_work(
    harness, monkeypatch, arguments, status, unbuffered
):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    process = harness.start(*arguments)
    process.stdout.close()
    assert process.wait(120) == status
