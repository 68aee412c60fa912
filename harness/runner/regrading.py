"""`score outputs=RUN`: grades a run folder again where it lies, with no method and no model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..building import build
from ..errors import UsageError
from ..records.reading import read_run, read_samples
from ..records.writing import RunFolder
from ..selection import SeededOrder
from ..tally import Key
from .grading import Grader
from .job import load_benchmark
from .pool import Pool
from .resources import NoSandbox, Resources
from .running import claimed, summarise
from .sampling import problem_digest


def on_this_machine(stored: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """A stored configuration with today's data folder and sandbox: a file never gets to choose `unconfined`."""

    def relocated(bench: dict[str, Any]) -> dict[str, Any]:
        changes = {"data_dir": current["data_dir"]} if "data_dir" in bench else {}
        return bench | changes | ({"base": relocated(bench["base"])} if bench.get("base") else {})

    local = {key: current[key] for key in ("sandbox", "data_dir", "results_dir")}
    return stored | local | {"bench": relocated(stored["bench"]), "rerun": False, "shard": None}


async def regrade(path: Path, current: dict[str, Any], resources: Resources) -> set[Key]:
    """Returns the keys of the latest selection."""
    run = read_run(path)
    config = on_this_machine(run.config, current)
    benchmark, catalog = load_benchmark(config["bench"])
    if {task: len(ids) for task, ids in catalog.tasks.items()} != run.tasks:
        raise UsageError(f"{path} was run on other problems than this data holds; point data_dir at the same data.")
    stored = set()
    for sample in read_samples(path):
        if sample.solution and sample.problem_digest != problem_digest(benchmark.problem(sample.id)):
            raise UsageError(f"Problem {sample.id} has changed since {path} solved it; run the method again instead.")
        stored |= {sample.key} if sample.solution else set()
    sandbox = (
        NoSandbox()
        if catalog.kind == "question"
        else await resources.sandbox(config["sandbox"], build(config["sandbox"], "sandbox"), benchmark.environment)
    )
    grader = Grader(benchmark, catalog, sandbox)
    selection = run.selections[-1]
    picks = SeededOrder(catalog.tasks, config["seed"]).select(selection)
    asked = {(pick.id, index) for pick in picks for index in range(selection.samples)}
    if config.get("outputs"):
        asked = {sample.key for sample in read_samples(path)}
    folder = RunFolder(path, "0-of-1")
    async with claimed(folder):
        folder.begin(lambda _: replace(run, grading=grader.stamp, complete=False))
        try:
            with folder.writer() as writer:
                samples = (sample for sample in read_samples(path) if sample.solution)
                work = (partial(grader.regraded, benchmark.problem(sample.id), sample) for sample in samples)
                await Pool(writer.add_sample, current["concurrency"]).run("grading", work, len(stored))
        finally:
            summarise(folder, asked)
    return asked
