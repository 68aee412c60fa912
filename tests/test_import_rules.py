"""Each forbidden import is planted in a copy of the source, and `lint-imports` must name it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("importlinter")

ROOT = Path(__file__).parents[1]
PLANTED = [
    ("methods", "from .. import runner"),
    ("methods", "from ..benchmarks import gsm8k"),
    ("methods/coc", "from ...records.reader import read_samples"),
    ("methods", "import harness.benchmarks"),
    ("methods", "from harness import benchmarks"),
    ("methods", "from harness.benchmarks.mbpp import Mbpp"),
    ("methods", "import benchmarks.mbpp"),
    ("methods", "import harness"),
    ("methods", "from harness.solving import solve"),
    ("methods", "from harness.checking.executor import run_cases"),
    ("methods", "def later():\n    from harness import runner"),
    ("benchmarks", "from ..methods import pot"),
    ("benchmarks", "from harness.runner.job import Job"),
    ("harness", "from .methods import pot"),
    ("harness/report", "from .. import benchmarks"),
    ("harness/runner", "import methods.pot"),
    ("harness/replies", "from ..runner import job"),
    ("harness/solving", "from ..runner.grader import Grader"),
    ("harness/runner", "import hydra"),
]
ALLOWED = [
    ("methods", "from harness import Problem, replies\nfrom harness.checking import run_cases\nfrom . import pot")
]


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for folder in ("harness", "methods", "benchmarks"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "tests").mkdir()
    for file in ("pyproject.toml", "tests/import_rules.py"):
        shutil.copy(ROOT / file, root / file)
    for number, (folder, line) in enumerate([*PLANTED, *ALLOWED]):
        (root / folder / f"planted_{number}_.py").write_text(line)
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    linted = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert linted.returncode == 1
    return linted.stdout


@pytest.mark.parametrize(("number", "planted"), list(enumerate(PLANTED)), ids=str)
def test_a_forbidden_import_is_caught(complaints, number, planted):
    folder, _ = planted
    # A new loose module breaks the layers whatever it imports, so there the import itself must be named.
    assert f"planted_{number}_" + ".py imports" * (folder == "harness") in complaints


def test_public_names_are_not(complaints):
    assert f"planted_{len(PLANTED)}_" not in complaints
