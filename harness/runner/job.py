"""One method, model and benchmark, with the problems asked for and the identity of their run."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..contracts.config import Config
from ..contracts.method import Method
from ..contracts.model import Model
from ..contracts.problems import Benchmark, Catalog, Problem
from ..contracts.sandbox import Launcher, Sandbox
from ..contracts.traits import Traits
from ..digests import digest, digest_path
from ..prompts import replacing
from ..records.redaction import redacted
from ..records.schema import Selection
from ..solving.attempts import Oracle, Solved, solve
from .grader import grades_in_sandbox
from .objects import OBJECT
from .order import ProblemRef, SeededOrder, tasks_asked
from .replacements import Replacements, set_apart
from .settings import Settings

MISSING = "missing from the outputs"


@dataclass(frozen=True)
class Job:
    config: Config
    settings: Settings
    benchmark: Benchmark
    catalog: Catalog
    method: Method
    model: Model
    launcher: Launcher
    base: "Job | None"  # whose programs an extended test set grades
    code: str  # digests of the source of the method, and of the benchmark
    grading_code: str
    replacements: Replacements

    @cached_property
    def traits(self) -> Traits:
        return Traits.of(self.method, self.benchmark, self.model)

    @cached_property
    def order(self) -> SeededOrder:
        return SeededOrder(self.catalog.tasks, self.settings.seed)

    @cached_property
    def selection(self) -> Selection:
        if not self.traits.imported:
            return self._asked
        ids = self._asked.ids or [id_ for task in self._asked.tasks for id_ in self.catalog.tasks[task]]
        missing = sum(not self.samples_of(problem_id) for problem_id in ids)
        notes: tuple[str, ...] = (f"{missing} of {len(ids)} problems are {MISSING}",) if missing else ()
        notes += tuple(getattr(self.model, "notes", ()))
        return replace(self._asked, offered=sum(len(self.samples_of(ref.id)) for ref in self.problems), notes=notes)

    @cached_property
    def _asked(self) -> Selection:
        tasks = tasks_asked(self.config["bench"].get("tasks"), self.catalog)
        return Selection(tasks, self.settings.limit, self.settings.ids, self.settings.samples)

    @cached_property
    def problems(self) -> list[ProblemRef]:
        """The problems asked for, in the seeded order."""
        chosen = self.order.select(replace(self._asked, limit=None) if self.traits.imported else self._asked)
        return [ref for ref in chosen if self.samples_of(ref.id)][: self._asked.limit]

    def samples_of(self, problem_id: str) -> range:
        counts: Mapping[str, int] = getattr(self.model, "counts", {})
        return range(counts.get(problem_id, 0) if self.traits.imported else self.settings.samples)

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that changes solutions, and nothing else."""
        method = {
            "options": method_options(set_apart(self.config["method"])[0], self.method),
            "version": self.method.version,
            "files": digest([digest_path(path) for path in self.method.files]),
        }
        budget = self.settings.budget
        identity = {
            "bench": {
                "target": self.config["bench"]["_target_"],
                "problems": digest({task: sorted(ids) for task, ids in self.catalog.tasks.items()}),
                "base": self.base and self.base.identity["bench"],
                **self.catalog.identity,
            },
            "method": method,
            "model": dict(self.model.identity),
            "abilities": sorted(self.model.abilities - ({"tools"} - self.method.needs)),
            "seed": self.settings.seed,
            "budget": vars(budget) if budget.spare_first else budget.tokens,
            "protocol": self.settings.protocol,
            **({"own": self.replacements.identity} if self.replacements.identity else {}),
        }
        return dict(redacted(json.loads(json.dumps(identity))))

    @cached_property
    def path(self) -> Path:
        """Of the first run of this configuration. Those by other code or weights lie beside it."""
        bench, method, model = (_file_name(self.settings.names[group]) for group in ("bench", "method", "model"))
        return self.settings.results_dir.expanduser() / bench / method / f"{model}-{digest(self.identity)[:10]}"

    @cached_property
    def labels(self) -> dict[str, str]:
        """How tables name the bench, method and model."""
        label = self.settings.label
        return {"bench": label("bench"), "method": label("method"), "model": label("model", self.model.identity)}

    async def solve(self, problem: Problem, model: Model, sandbox: Sandbox, oracle: Oracle, **episode: Any) -> Solved:
        """Under the job's seed, budget and protocol."""
        budget = self.settings.budget
        episode |= {"seed": self.settings.seed, "budget_tokens": budget.tokens, "spares_first": budget.spare_first}
        asked = oracle if self.settings.protocol == "oracle" else None
        with replacing(self.replacements.templates):
            return await solve(self.method, self.replacements.shown(problem), model, sandbox, oracle=asked, **episode)

    @cached_property
    def with_own_exemplars(self) -> list[Problem]:
        """A problem of each task that shows the user's. Raises `UsageError` if they do not suit the method."""
        if not self.replacements.exemplars:
            return []
        problems = (self.benchmark.problem(ref.id) for ref in self.problems)
        return self.replacements.check_exemplars(self.method, problems)

    @property
    def stops_early(self) -> bool:
        """Under a budget, being cut off is what the run measures."""
        return self.settings.stop_early and not self.traits.offline and self.settings.budget.tokens is None

    @property
    def may_be_greedy(self) -> bool:
        """Only its calls can tell whether the method samples."""
        declares = hasattr(self.method, "to_sample") or any("temperature" in name for name in dir(self.method))
        return not declares and not self.traits.offline

    @property
    def needs_sandbox(self) -> bool:
        return grades_in_sandbox(self.benchmark, self.catalog) or getattr(self.method, "executes", True)


def method_options(config: Mapping[str, Any], built: object) -> dict[str, Any]:
    """A method's options. A model among them counts by its identity, and so not by its path or address."""
    if hasattr(built, "identity"):
        return dict(built.identity)
    return {
        key: method_options(value, getattr(built, key, None)) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if key not in ("concurrency", OBJECT)
    }


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip(".")[:80] or "unnamed"
