"""The commands that users wait for, whole: the median time of three runs, and the peak memory."""

import itertools
import json
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .whole import mock_server, run_harness, run_python

ROUNDS = 3
ROWS, ANSWERS = 80_000, 40_000


def write_inputs(folder: Path) -> None:
    def rows(count: int) -> Iterator[dict[str, str]]:
        for number in range(count):
            question = f"A shop sells {number} pens on Monday and 4 on Tuesday. How many pens does it sell in all?"
            yield {"id": f"q{number}", "question": question, "answer": str(number + 4)}

    outputs = ({"id": row["id"], "output": f"The answer is {row['answer']}."} for row in rows(ANSWERS))
    files = {
        "rows.csv": itertools.chain(["id,question,answer"], (",".join(row.values()) for row in rows(ROWS))),
        "rows.jsonl": map(json.dumps, rows(ROWS)),
        "some.jsonl": map(json.dumps, rows(ANSWERS)),
        "outputs.jsonl": map(json.dumps, outputs),
    }
    for name, lines in files.items():
        with (folder / name).open("w") as file:
            file.writelines(line + "\n" for line in lines)


def commands(folder: Path, url: str, own: Path) -> dict[str, list[str]]:
    model = ["method=cot", "model=server", f"model.url={url}", "model.name=mock", "cache=false"]
    first, second = (own / name for name in ("first", "second"))
    found = {
        "20 problems on a server": [*model, "bench=fresh", "limit=20", f"results_dir={first}"],
        "the same, again elsewhere": [*model, "bench=fresh", "limit=20", f"results_dir={second}"],
        "report of that run": ["report", f"results_dir={first}"],
        "check of the two": ["check", f"baseline={first}/fresh/cot/mock-*", f"candidate={second}/fresh/cot/mock-*"],
        "doctor": ["doctor"],
        "--help": ["--help"],
        "show of one sample": ["show", f"{first}/fresh/cot", "limit=1"],
        "preview on a server": ["preview", *model, "bench=fresh"],
        "preview with a tokenizer": ["preview", "method=cot", "bench=fresh", "model=smollm2_135m"],
    }
    for kind in ("csv", "jsonl"):
        options = ["bench=file", f"bench.path={folder}/rows.{kind}", "limit=10", f"results_dir={own / kind}"]
        found[f"10 of {ROWS:,} rows of {kind}"] = [*model, *options]
    scored = [f"bench.path={folder}/some.jsonl", f"outputs={folder}/outputs.jsonl", f"results_dir={own / 'scored'}"]
    return found | {f"score on {ANSWERS:,} answers": ["score", "bench=file", *scored]}


def loadings(own: Path) -> dict[str, str]:
    """Programs that only load what `show` or `preview` needs. Each of those is held to one of these plus `--help`."""
    options = "from harness.cli.config import compose_jobs as c; (job,) = c('config', ['method=cot', 'bench=fresh'])"
    problems = f"{options}; from harness.runner.plan import load_benchmark as b; b(job['bench'])"
    run = f"from harness.records.reader import *; (r,) = find_runs(Path({str(own / 'first')!r}))"
    tokenizer = "from harness.models.template import load_template as t; t('HuggingFaceTB/SmolLM2-135M-Instruct')"
    return {
        "loading the run's records": f"{run}; read_run(r), [*read_samples(r)], [*read_calls(r)]",
        "loading options and problems": problems,
        "those and the tokenizer": f"{problems}; {tokenizer}",
    }


def measure(arguments: list[str]) -> tuple[float, int]:
    def expanded(argument: str) -> str:
        option, _, value = argument.partition("=")
        return f"{option}={next(Path(value).parent.glob(Path(value).name))}" if value.endswith("*") else argument

    return run_harness([*map(expanded, arguments)])


def main() -> None:
    rounds: list[dict[str, tuple[float, int]]] = []
    with tempfile.TemporaryDirectory() as name, mock_server() as url:
        folder = Path(name)
        os.environ["HARNESS_CACHE"] = str(folder / "cache")
        write_inputs(folder)
        for number in range(ROUNDS):
            own = folder / str(number)
            rounds.append({job: measure(command) for job, command in commands(folder, url, own).items()})
            rounds[-1] |= {job: run_python(["-c", code]) for job, code in loadings(own).items()}
    for job in rounds[0]:
        seconds, peaks = zip(*(measured[job] for measured in rounds), strict=True)
        print(f"{job:<32}{statistics.median(seconds):6.2f} s {max(peaks) / 2**20:6.0f} MiB")


if __name__ == "__main__":
    main()
