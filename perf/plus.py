"""Grades the same programs on HumanEval+ and MBPP+ with the harness and with the evalplus package.

    pip install --no-deps --target DIR evalplus appdirs tempdir wget termcolor fire tree-sitter tree-sitter-python
    PYTHONPATH=DIR python -m perf.plus DATA

`unshare` confines that package. Each side is a whole command on all cores, first with nothing cached
and then with the reference's results at hand.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.plus import HumanEvalPlus, MbppPlus
from harness import Benchmark, Solution
from harness.records.reader import find_runs, read_samples
from harness.replies import read_program

from .grading import CONFINE

PEER = """
import sys
from evalplus.evaluate import evaluate
evaluate(sys.argv[1], samples=sys.argv[2], parallel=int(sys.argv[3]), min_time_limit=4, i_just_wanna_run=True)
"""
SETS: dict[str, tuple[Callable[[Path], Benchmark], str, str]] = {
    "humaneval": (HumanEvalPlus, "humaneval_plus/HumanEvalPlus.jsonl.gz", ""),
    "mbpp": (MbppPlus, "mbpp_plus/MbppPlus.jsonl.gz", "Mbpp/"),
}


def programs(data: Path, name: str, benchmark: Benchmark) -> dict[str, str]:
    """DeepSeek-V3's, and the reference where it has none, since evalplus wants every problem."""
    path = data.parent / f"recorded/eg_cfg_baseline/{name}_deepseek-v3-0324.jsonl"
    recorded = {str(row["task_id"]): row["code"] for row in map(json.loads, path.read_text().splitlines())}
    (ids,) = benchmark.load().tasks.values()
    replies = {
        each: f"```python\n{recorded[each]}\n```" if recorded.get(each) else benchmark.reference(each) for each in ids
    }
    return {each: read_program(benchmark.problem(each), Solution(text or "")) or "" for each, text in replies.items()}


def seconds(command: list[str], variables: dict[str, str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - began


def compare(data: Path, name: str, scratch: Path) -> None:
    kind, native, prefix = SETS[name]
    sources = programs(data, name, kind(data))
    samples, problems = scratch / "samples.jsonl", scratch / "problems.jsonl"
    rows = ({"task_id": prefix + each, "solution": source} for each, source in sources.items())
    samples.write_text("".join(json.dumps(row) + "\n" for row in rows))
    problems.write_bytes(gzip.decompress((data / native).read_bytes()))
    variables = {f"{name.upper()}_OVERRIDE_PATH": str(problems)} | dict.fromkeys(
        ("HARNESS_CACHE", "XDG_CACHE_HOME"), str(scratch)
    )
    for cache in ("cold", "warm"):
        results, theirs = scratch / cache, scratch / "samples_eval_results.json"
        theirs.unlink(missing_ok=True)
        peer = seconds([*CONFINE, sys.executable, "-c", PEER, name, str(samples), str(os.cpu_count())], variables)
        options = [f"bench={name}_plus", f"outputs={samples}", f"data_dir={data}", f"results_dir={results}"]
        ours = seconds([sys.executable, "-m", "harness", "score", *options], variables)
        passing = {
            each.removeprefix(prefix)
            for each, (found,) in json.loads(theirs.read_text())["eval"].items()
            if found["base_status"] == found["plus_status"] == "pass"
        }
        (run,) = find_runs(results / f"{name}_plus")
        correct = {sample.id for sample in read_samples(run) if sample.correct}
        print(
            f"{name}+, {cache}: {len(correct)} of {len(sources)} pass in {ours:.1f} s; evalplus takes {peer:.1f} s, "
            f"{peer / ours:.1f} times as long; verdicts differ on {sorted(correct ^ passing) or 'none'}",
            flush=True,
        )
        assert correct == passing


if __name__ == "__main__":
    for dataset in sys.argv[2:] or SETS:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(sys.argv[1]).resolve(), dataset, Path(folder))
