import errno
import subprocess
import sys

import pytest

from harness.records.writer import Writer
from tests.cli.driving import ROOT


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("method=cocc", "did you mean coc?"),
        ("bench=nonsense", "Unknown bench 'nonsense'"),
        ("method=coc method.variant=both", "method.variant cannot be 'both'"),
        ("method=cot method.shot=1", "did you mean method.shots?"),
        ("-m method=coc,cot method.variant=lm", "Unknown option 'method.variant'"),
        ("method=cot method.shots=9", "method.shots"),
        ("limt=3", "Unknown option limt"),
        ("limit=0", "limit cannot be 0"),
        ("limit=many", "limit cannot be 'many'"),
        ("budget.tokens=-5", "budget"),
        ("bench.tasks=[navigaton]", "did you mean navigation?"),
        ("ids=[navigation/99999]", "Unknown problem id"),
        ("ids=[navigation/1] limit=1", "only one"),
        ("method=cot,coc", "add -m"),
        ("method=best_of_n bench=fresh", "asks for questions"),
        ("model=hf", "add model.name=VALUE"),
        ("bench=bbh data_dir=/nowhere", "/nowhere"),
        ("bench.tasks=[navigation", "Cannot read the options"),
        ("reprot", "Unknown command"),
        ("score bench=fresh", "add outputs=VALUE"),
        ("score bench=fresh outputs=/nowhere.jsonl", "/nowhere.jsonl"),
        ("check baseline=/nowhere", "not a run folder"),
    ],
)
def test_a_mistake_gets_one_sentence_and_no_model_call(harness, arguments, hint):
    printed = harness(*arguments.split(), status=2)
    assert hint in printed.splitlines()[-1]
    assert "Traceback" not in printed
    assert not harness.server.requests


def test_a_path_needs_no_quoting_for_hydra(harness, tmp_path):
    harness.results = tmp_path / "résultats (1)"
    harness("method=direct", "limit=1")
    assert harness.run.complete


def test_a_full_disk_is_named_and_loses_no_sample(harness, monkeypatch):
    add_sample, stored = Writer.add_sample, []

    def until_full(self, sample):
        if len(stored) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        add_sample(self, sample)
        stored.append(sample)

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "add_sample", until_full)
        assert "The disk is full" in harness("method=cot", "limit=8", status=3)
    assert harness.samples == stored
    harness("method=cot", "limit=8")
    assert all(sample in harness.samples for sample in stored)


def test_a_damaged_row_is_named_by_line(harness):
    harness("method=cot", "limit=3")
    samples = harness.folder / "samples.jsonl"
    samples.write_text(samples.read_text().replace('{"id"', '{"id', 2).replace('{"id:', '{"id":', 1))
    assert "damaged at line 2" in harness("method=cot", "limit=3", status=2)


def test_help_lists_the_choices_and_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "harness", "--help"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert all(f"\n  {choice} " in done.stdout for choice in ("coc", "bbh", "smollm2_360m", "namespace"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "harness.cli.usage" in imported
    assert not imported & {"torch", "transformers", "datasets", "pandas"}
