import os
import subprocess
import sys

import pytest

from tests.report.records import drawn, write_run
from tests.report.study import costing, traces

TASKS = {f"task_{index}": size for index, size in enumerate([250] * 24 + [187, 178, 146])}


@pytest.mark.slow
def test_a_report_on_twenty_whole_runs_stays_under_2_gib(tmp_path):
    trace = traces()["coc"]
    fields = {"trace": trace | {"steps": trace["steps"] * 5}, "question": "word " * 100, "reply": "word " * 200}
    averages = {"23-task average": {task: 1 / 3 if index < 6 else 1 for index, task in enumerate(TASKS)}}
    for run in range(20):
        samples = drawn(TASKS, 0.3 + run / 40, run, **fields, **costing(100 + 50 * run))
        write_run(tmp_path, samples, f"method{run % 10}", "bbh", f"model{run // 10}", averages=averages)
    command = subprocess.Popen([sys.executable, "-m", "harness", "report", f"results_dir={tmp_path}"])
    _, status, usage = os.wait4(command.pid, 0)
    print(f"{usage.ru_maxrss / 1024:.0f} MiB at most, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    assert status == 0
    assert usage.ru_maxrss < 2 * 1024**2
