"""`score outputs=RUN`: grades a run folder again where it lies, with no method and no model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..paths import make_folder
from ..records.reader import read_run, read_samples
from ..records.writer import RunFolder
from .grader import Grader, grades_in_sandbox
from .job import MISSING
from .lifecycle import writing_to
from .plan import grading_code, load_benchmark
from .pool import Pool
from .provenance import run_notes
from .resources import Resources
from .sampler import problem_digest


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
    sandbox = await resources.sandbox(config["sandbox"], benchmark, needed=grades_in_sandbox(benchmark, catalog))
    grader = Grader(benchmark, catalog, sandbox, grading_code(config["bench"]))
    notes = (*run_notes(catalog, run.protocol), *(note for note in run.notes if note.endswith(MISSING)))
    folder = RunFolder(make_folder(path, "copy the run to a folder you can write to"), "0-of-1")
    begun = partial(replace, grading=grader.stamp, notes=notes, complete=False)
    async with writing_to(folder, begun) as (_, writer):
        samples = (sample for sample in read_samples(path) if sample.solution)
        await Pool(writer.add_sample, config["concurrency"]).run("grading", grader.regradings(samples), stored)
