"""`score outputs=RUN`: grades a run folder again where it lies, with no method and no model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..building import build
from ..errors import UsageError
from ..paths import make_folder
from ..records.reading import read_run, read_samples
from ..records.writing import RunFolder
from .grading import Grader
from .job import MISSING, grading_code, load_benchmark
from .pool import Pool
from .provenance import run_notes
from .resources import NoSandbox, Resources
from .running import claimed, summarise
from .sampling import problem_digest


async def regrade(path: Path, config: dict[str, Any], resources: Resources) -> None:
    run = read_run(path)
    benchmark, catalog = load_benchmark(config["bench"])
    other_problems = UsageError(f"{path} was run on other problems than this data holds; use the same data.")
    if {task: len(ids) for task, ids in catalog.tasks.items()} != run.tasks:
        raise other_problems
    known = {problem_id for ids in catalog.tasks.values() for problem_id in ids}
    stored = 0
    for sample in (sample for sample in read_samples(path) if sample.solution):
        if sample.id not in known:
            raise other_problems
        if sample.problem_digest != problem_digest(benchmark.problem(sample.id)):
            raise UsageError(f"Problem {sample.id} has changed since {path} solved it; run the method again instead.")
        stored += 1
    sandbox = (
        NoSandbox()
        if catalog.kind == "question"
        else await resources.sandbox(config["sandbox"], build(config["sandbox"], "sandbox"), benchmark.environment)
    )
    grader = Grader(benchmark, catalog, sandbox, grading_code(config["bench"]))
    notes = (*run_notes(catalog, run.protocol), *(note for note in run.notes if note.endswith(MISSING)))
    folder = RunFolder(make_folder(path, "copy the run to a folder you can write to"), "0-of-1")
    async with claimed(folder):
        folder.begin(lambda now: replace(now or run, grading=grader.stamp, notes=notes, complete=False))
        try:
            with folder.writer() as writer:
                samples = (sample for sample in read_samples(path) if sample.solution)
                work = (partial(grader.regraded, benchmark.problem(sample.id), sample) for sample in samples)
                await Pool(writer.add_sample, config["concurrency"]).run("grading", work, stored)
        finally:
            summarise(folder)
