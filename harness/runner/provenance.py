"""What made a run: versions, commit and configuration."""

import platform
import subprocess
import time
from functools import cache
from importlib import metadata
from pathlib import Path
from shutil import which

from ..contracts.problems import Catalog
from ..records.schema import Grading, Run
from .job import Job

PACKAGES = {"code-reasoning-harness", "datasets", "hydra-core", "torch", "transformers", "vllm"}


@cache
def versions() -> dict[str, str]:
    found = {name: dist.version for name in sorted(PACKAGES) for dist in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}


@cache
def commit() -> str | None:
    """Of the harness's own checkout, marked if it has changes. None when it runs from a wheel."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists() or not which("git"):
        return None
    command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout.strip() or None


def describe(job: Job, grading: Grading, earlier: Run | None) -> Run:
    """The run as this job finds it, with the selections and processes of earlier commands."""
    selections = [selection for selection in (earlier.selections if earlier else ()) if selection != job.selection]
    names = job.settings.names
    return Run(
        bench=names["bench"],
        method=names["method"],
        model=names["model"],
        config=job.config,
        identity=job.identity,
        labels=job.labels,
        versions=versions(),
        commit=commit(),
        grading=grading,
        tasks={task: len(ids) for task, ids in job.order.tasks.items()},
        default_tasks=job.catalog.default_tasks,
        averages={name: dict(weights) for name, weights in job.catalog.averages.items()},
        traits=job.traits,
        notes=run_notes(job.catalog, job.settings.protocol),
        selections=(*selections, job.selection),
        sittings=earlier.sittings if earlier else {},
        code=job.code,
        since=earlier.since if earlier else 0.0,
        opened=time.time(),
        rows=earlier.rows if earlier else 0,
    )


def run_notes(catalog: Catalog, protocol: str) -> tuple[str, ...]:
    oracle = ["oracle: attempts were drawn until one passed the scoring tests"] if protocol == "oracle" else []
    return (*catalog.notes, *oracle)
