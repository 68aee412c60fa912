"""Runs the command line against a mock server, in this process or in one of its own."""

import csv
import io
import json
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness.cli.main import main
from harness.records.reader import find_runs, read_run, read_samples
from harness.report.entries import group_runs
from harness.report.frames import load_run
from harness.report.tables import build_tables
from harness.report.tables.formats import file_names, to_csv
from tests.models.mock_server import MockServer, prompt_of

ROOT = Path(__file__).parents[2]
METHODS = sorted(path.stem for path in (ROOT / "conf/method").glob("*.yaml"))
WITHOUT_MODEL = ("score", "report", "check", "export", "doctor", "show", "figures", "copy")


def sorts_words(body):
    """Right on fresh's word_sorting when the list starts early in the alphabet, so runs have both verdicts."""
    question = prompt_of(body).rpartition("Q: ")[2].partition("\nA:")[0]
    words = question.rpartition(":")[2].replace(",", " ").split()
    return f"So the answer is {' '.join(sorted(words, reverse=bool(words) and words[0] > 'm'))}."


@dataclass
class Harness:
    results: Path
    server: MockServer
    capsys: object

    def options(self, *arguments):
        given = {argument.partition("=")[0] for argument in arguments}
        defaults = [f"results_dir={self.results}"] * (arguments[0] != "copy")
        if "model" not in given and arguments[0] not in WITHOUT_MODEL:
            defaults += ["model=server", f"model.url={self.server.url}", "model.name=mock", "model.retries=0"]
        return [*arguments, *(option for option in defaults if option.partition("=")[0] not in given)]

    def __call__(self, *arguments, status=0):
        """Returns all that it printed."""
        returned = main(self.options(*arguments))
        printed = "".join(self.capsys.readouterr())
        assert returned == status, printed
        return printed

    def start(self, *arguments):
        command = [sys.executable, "-m", "harness", *self.options(*arguments)]
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        finally:
            signal.signal(signal.SIGINT, earlier)

    @property
    def folder(self):
        (folder,) = find_runs(self.results)
        return folder

    @property
    def run(self):
        return read_run(self.folder)

    @property
    def samples(self):
        return list(read_samples(self.folder)) if find_runs(self.results) else []

    def wait_for(self, count, process):
        deadline = time.monotonic() + 120
        while len(self.samples) < count:
            assert process.poll() is None, process.stdout.read()
            assert time.monotonic() < deadline
            time.sleep(0.02)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def table(harness, name):
    """A table of the report, as rows of its CSV file."""
    folders = [folder for folder in find_runs(harness.results) if any(read_samples(folder))]
    tables = build_tables(group_runs(list(map(load_run, folders))))
    found = [each for each, file in zip(tables, file_names(tables), strict=True) if file == name]
    return list(csv.DictReader(io.StringIO(to_csv(found[0])))) if found else []


def reported(harness):
    """Each row's accuracy in percent and its number of problems, by benchmark, model and method."""
    return {
        (row["Benchmark"], row["Model"], row["Method"]): (round(float(row["Accuracy"]), 1), int(row["Problems"]))
        for row in table(harness, "counts-and-seeds")
    }


def headline(printed):
    ((percent, problems),) = re.findall(r"^Headline: ([\d.]+)% on (\d+) problem", printed, re.MULTILINE)
    return float(percent), int(problems)
