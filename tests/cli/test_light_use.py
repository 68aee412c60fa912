"""Someone who only grades outputs, calls a server or reports never waits for torch."""

import subprocess
import sys

from tests.cli.driving import ROOT, write_rows

WITHOUT_TORCH = """
import sys
from harness.cli.main import main
for command in sys.argv[1:]:
    assert main(command.split("\\n")) == 0
assert not {"torch", "openai", "scipy.stats"} & sys.modules.keys()
"""


def test_scoring_servers_and_reports_never_load_torch(harness, tmp_path):
    outputs = write_rows(tmp_path / "outputs.jsonl", [{"id": "arithmetic/0", "output": "1"}])
    commands = [("score", "bench=fresh", f"outputs={outputs}"), ("method=coc", "limit=1"), ("report",)]
    arguments = ["\n".join(harness.options(*command)) for command in commands]
    done = subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (harness.results / "report" / "index.html").exists()
