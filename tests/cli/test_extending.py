"""The guide's example, copied out of the repository and run as the guide says."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from harness.records.reader import find_runs, read_run
from tests.cli.driving import ROOT
from tests.models.mock_server import MockServer, prompt_of

GUIDE = ROOT / "docs/guides/add-a-method.md"
RUN, SWEEP, SCORE = re.findall(r"^python (-m harness .*)", GUIDE.read_text(), re.MULTILINE)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "docs/examples/extension", tmp_path / "mine")


def python(folder, command, status=0):
    done = subprocess.run(
        [sys.executable, *shlex.split(command)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def correct_by_method(folder):
    return sorted((run.parent.name, read_run(run).summary.correct) for run in find_runs(folder / "results" / "runs"))


def test_an_outside_method_and_benchmark_run_alone_and_beside_a_built_in_one(folder):
    with MockServer(lambda body: f"So the answer is {3 if 'Once more' in prompt_of(body) else 1}.") as server:
        mock = f"model=server model.url={server.url} model.name=mock"
        python(folder, RUN.replace("model=smollm2_135m", mock))
        assert correct_by_method(folder) == [("rereading", 2)]

        prompt = folder / "rereading.yaml"
        prompt.write_text(prompt.read_text().replace("Once more", "Again"))
        python(folder, SWEEP.replace("model=smollm2_135m", mock))
    assert correct_by_method(folder) == [("cot", 1), ("rereading", 1), ("rereading", 2)]


def test_an_outside_benchmarks_references_can_be_scored(folder):
    python(folder, SCORE)
    assert [correct for _, correct in correct_by_method(folder)] == [4]


def test_an_outside_methods_options_are_checked(folder):
    (sentence,) = python(folder, f"{RUN} method.readings=0", status=2).splitlines()
    assert "method.readings cannot be 0" in sentence


def test_the_examples_own_test_passes(folder):
    assert "1 passed" in python(folder, "-m pytest -q")
