import os
import shutil
from dataclasses import replace

import pytest

from harness.report import write_report
from tests.report.records import HOSTILE, calls_of, sample, write_run
from tests.report.study import traces, write_study


@pytest.fixture(scope="session")
def program():
    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("HARNESS_REQUIRE_DATA") else pytest.skip)(
                f"needs {name}; see docs/testing.md"
            )
        return path

    return find


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    write_study(root)
    return write_report(root)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A report with markup, formulas and control characters wherever a name or a model's text can go."""
    root = tmp_path_factory.mktemp("hostile")
    text = HOSTILE + "\x00\ud800\n[x]"
    fields = dict.fromkeys(("question", "reference", "reply", "answer", "reason"), text) | {"flag": HOSTILE}
    samples = [
        sample(task, place, place % 2 == 0, id=task + kind, trace=trace, notes=(text,), tags={HOSTILE: 1}, **fields)
        for task in (HOSTILE, "[__proto__")
        for place, (kind, trace) in enumerate(traces(text).items())
    ]
    tests = (dict.fromkeys(("test", "status", "expected", "actual", "error"), text),)
    samples = [replace(each, try_id=each.id, attempts=(replace(each.attempts[0], tests=tests),)) for each in samples]
    calls = [call for each in samples for call in calls_of(each, text)]
    for method in ("cot " + HOSTILE, HOSTILE):
        write_run(root, samples, method, "bbh " + HOSTILE, "../" + HOSTILE, notes=(text,), calls=calls)
    return write_report(root)
