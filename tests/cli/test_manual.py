"""The commands of the tutorial and the guides, as they are printed, against a mock server."""

import re
import shlex
import subprocess

import pytest

from harness.cli.main import main
from harness.records.reader import find_runs, read_run
from tests.cli.driving import ROOT, WITHOUT_MODEL


@pytest.fixture
def follow(harness, tmp_path, monkeypatch, capsys):
    """Runs a page's commands in an empty folder, and returns what each printed."""
    monkeypatch.chdir(tmp_path)
    mock = ["model=server", f"model.url={harness.server.url}", "model.name=mock"]

    def run(page, *more):
        printed = []
        blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text())
        for line in "".join(blocks).replace("/tmp/", f"{tmp_path}/").splitlines():
            if line.startswith(("echo", "mkdir", "rm")):
                subprocess.run(line, shell=True, check=True)
            elif line.startswith("python -m harness") and "doctor" not in line:
                words = [word for word in shlex.split(line)[3:] if not re.match(r"model(\.url|\.name)?=", word)]
                status = main(words if words[0] in WITHOUT_MODEL else [*words, *mock, *more])
                printed.append("".join(capsys.readouterr()))
                assert status == 0, printed[-1]
        return printed

    return run


def test_the_tutorial(follow, harness, tmp_path):
    harness.server.script = lambda body: "```python\nanswer = 4\n```\nSo the answer is 4."
    printed = "".join(follow("tutorial.md"))
    for promised in ("Headline:", "cannot tell", "can detect a difference", "[answer read]"):
        assert promised in printed
    labels = sorted(read_run(run).label("method") for run in find_runs(tmp_path / "results/runs"))
    assert labels == ["coc", "cot", "cot prompts=careful.yaml"]
    assert (tmp_path / "results/runs/report/index.html").exists()
    assert "Careful CoT" in (tmp_path / "paper/accuracy-on-fresh-mock.csv").read_text()


def test_using_a_hosted_api(follow, harness, data_dir):
    harness.server.script = lambda body: "So the answer is 4.\n```python\nans = 4\n```"
    estimate, run = follow("guides/hosted-api.md", "model.prompt_price=1", "model.generated_price=4", "limit=25")
    assert "20 of 25" in estimate
    assert "of $20.00" in run


def test_gating_ci(follow, harness, tmp_path):
    harness.server.script = lambda body: "```python\nanswer = 4\n```"
    assert len(follow("guides/gate-ci.md")) == 2
    assert len(harness.server.requests) == 60
    follow("guides/gate-ci.md", "seed=1")
    (baseline,) = find_runs(tmp_path / "baselines")
    assert read_run(baseline).config["seed"] == 1


def test_your_own_prompts(follow, harness, data_dir, tmp_path):
    assert "coc prompts=prompts.yaml exemplars=exemplars.yaml" in follow("prompts.md")[-1]
    prompts, exemplars = re.findall(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs/prompts.md").read_text())
    for name, text in (("p.yaml", prompts), ("e.yaml", exemplars)):
        (tmp_path / name).write_text(text)
    printed = harness("preview", "-m", "method=cot,pot,coc", "method.prompts=p.yaml", "method.exemplars=e.yaml")
    assert printed.count("Problem: I have two pears") == 3
