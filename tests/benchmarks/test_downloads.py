"""The Hub's copies differ from the local ones in layout and order, and must give the same problems."""

import gzip
import json
import random

import pytest

from harness.benchmarks.bbeh import Bbeh
from harness.benchmarks.maths import Aime, Math500
from harness.benchmarks.plus import HumanEvalPlus, MbppPlus
from harness.benchmarks.word_problems import GsmHard, Svamp
from tests.checking.recorded import read_rows


def assert_alike(kind, data_dir, **options):
    downloaded, local = kind(**options), kind(data_dir, **options)
    catalog = downloaded.load()
    assert catalog == local.load()
    assert "data differs" not in catalog.notes
    for name in (name for ids in catalog.tasks.values() for name in ids[::7]):
        assert (downloaded.problem(name), downloaded.reference(name)) == (local.problem(name), local.reference(name))


def test_word_problems(publish, data_dir):
    publish("openai/gsm8k", {"main": {"train": read_rows(data_dir / "gsm8k/train.jsonl")[:20]}})
    publish("reasoning-machines/gsm-hard", {"default": {"train": read_rows(data_dir / "gsm_hard/gsmhardv2.jsonl.gz")}})
    assert_alike(GsmHard, data_dir)

    rows = json.loads(gzip.decompress((data_dir / "svamp/SVAMP.json.gz").read_bytes()))
    rows = [row | {"Answer": str(int(row["Answer"]))} for row in random.Random(0).sample(rows, len(rows))]
    publish("ChilleD/SVAMP", {"default": {"train": rows[:700], "test": rows[700:]}})
    assert_alike(Svamp, data_dir)


def test_math500(publish, data_dir):
    publish("HuggingFaceH4/MATH-500", {"default": {"test": read_rows(data_dir / "math500/test.jsonl.gz")}})
    assert_alike(Math500, data_dir)


def test_aime_in_the_order_of_its_contests(publish, data_dir):
    def rows(year):
        local = read_rows(data_dir / f"aime/aime{year}.jsonl")
        return [{"problem": row["prompt"].rpartition("\nPlease")[0], "answer": int(row["answer"])} for row in local]

    in_order = [0, *range(7, 15), *range(1, 7)]
    sets = {f"2024_{name}": [rows(24)[start + at] for at in in_order] for name, start in (("I", 0), ("II", 15))}
    for name, own in (sets | {"2025": rows(25), "2026": rows(26)}).items():
        publish(f"MathArena/aime_{name}", {"default": {"train": own}})
    assert_alike(Aime, data_dir)


def test_bbeh_and_its_mini_set(publish, data_dir):
    def examples(path):
        return json.loads(gzip.decompress(path.read_bytes()))["examples"]

    mini = {(row["input"], row["target"]) for row in examples(data_dir / "bbeh/mini.json.gz")}
    rows = []
    for path in (data_dir / "bbeh/tasks").iterdir():
        for row in examples(path):
            asked = {"task": path.name[5:-8].replace("_", " "), "input": row["input"], "target": row["target"]}
            rows.append(asked | {"mini": int((row["input"], row["target"]) in mini)})
    publish("BBEH/bbeh", {"default": {"train": rows}})
    assert_alike(Bbeh, data_dir)
    assert_alike(Bbeh, data_dir, subset="mini")


@pytest.mark.parametrize(
    ("kind", "dataset", "name"),
    [
        (HumanEvalPlus, "humanevalplus", "humaneval_plus/HumanEvalPlus"),
        (MbppPlus, "mbppplus", "mbpp_plus/MbppPlus"),
    ],
)
def test_plus_sets(publish, data_dir, kind, dataset, name):
    publish("openai/openai_humaneval", {"default": {"test": read_rows(data_dir / "humaneval/HumanEval.jsonl.gz")}})
    publish(f"evalplus/{dataset}", {"default": {"test": read_rows(data_dir / f"{name}-OriginFmt.jsonl.gz")}})
    assert_alike(kind, data_dir)
