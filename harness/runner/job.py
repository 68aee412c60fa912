"""Plans a job. Every mistake that can be found without a model is found here."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ..building import build, construct
from ..contracts.method import Method
from ..contracts.model import Model
from ..contracts.problems import Benchmark, Catalog
from ..contracts.sandbox import Launcher
from ..digests import digest, digest_path
from ..errors import UsageError
from ..models.recorded import REFERENCE, RecordedModel
from ..records.schema import OFFLINE_BACK_ENDS, Selection
from ..redaction import REDACTED, redacted, remember, secrets_in
from ..selection import Pick, SeededOrder
from ..solving import solve
from .settings import Settings, settings_part
from .source import source_digest, targets_in

MISSING = "missing from the outputs"

KIND_NAMES = {"question": "questions", "function": "functions", "stdio": "whole programs", "snippet": "snippets"}
ABILITY_NAMES = {
    "prefill": "continue a reply that is already begun",
    "guidance": "choose tokens from log-probabilities",
}


class UnsuitedError(UsageError):
    """The method does not go with this benchmark or model. A sweep skips the pair."""


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]
    settings: Settings
    benchmark: Benchmark
    catalog: Catalog
    method: Method
    model: Model
    launcher: Launcher
    base: "Job | None"  # whose programs an extended test set grades
    code: str  # digests of the source of the method, and of the benchmark
    grading_code: str

    @cached_property
    def order(self) -> SeededOrder:
        return SeededOrder(self.catalog.tasks, self.settings.seed)

    @cached_property
    def selection(self) -> Selection:
        if not isinstance(self.model, RecordedModel):
            return self._asked
        ids = self._asked.ids or [id_ for task in self._asked.tasks for id_ in self.catalog.tasks[task]]
        missing = sum(problem_id not in self.model.replies for problem_id in ids)
        notes = (f"{missing} of {len(ids)} problems are {MISSING}",) if missing else ()
        return replace(self._asked, offered=sum(len(self.samples_of(pick.id)) for pick in self.picks), notes=notes)

    @cached_property
    def _asked(self) -> Selection:
        named = self.config["bench"].get("tasks")
        tasks = [named] if isinstance(named, str | int) else named or self.catalog.default_tasks or self.catalog.tasks
        return Selection(tuple(map(str, tasks)), self.settings.limit, self.settings.ids, self.settings.samples)

    @cached_property
    def picks(self) -> list[Pick]:
        """The problems asked for, in the seeded order."""
        if not isinstance(self.model, RecordedModel):
            return self.order.select(self._asked)
        offered = self.order.select(replace(self._asked, limit=None))
        return [pick for pick in offered if pick.id in self.model.replies][: self._asked.limit]

    def samples_of(self, problem_id: str) -> range:
        return range(
            len(self.model.replies[problem_id]) if isinstance(self.model, RecordedModel) else self.settings.samples
        )

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that changes solutions, and nothing else."""
        method = {
            "options": _options(self.config["method"], self.method),
            "version": self.method.version,
            "files": digest([digest_path(path) for path in self.method.files]),
        }
        identity = {
            "bench": {
                "target": self.config["bench"]["_target_"],
                "problems": digest({task: sorted(ids) for task, ids in self.catalog.tasks.items()}),
                "base": self.base and self.base.identity["bench"],
                **self.catalog.identity,
            },
            "method": method,
            "model": dict(self.model.identity),
            "abilities": sorted(self.model.abilities),
            "seed": self.settings.seed,
            "budget": self.settings.budget.tokens,
            "protocol": self.settings.protocol,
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
        settings = self.settings
        budget = {"budget": str(settings.budget.tokens)} if settings.budget.tokens else {}
        changes = {
            "bench": settings.changes["bench"],
            "method": settings.changes["method"] | budget,
            "model": {
                key: value
                for key, value in settings.changes["model"].items()
                if key.split(".")[0] in self.model.identity
            },
        }
        labels = {
            group: " ".join([settings.names[group], *(f"{key}={value}" for key, value in options.items())])
            for group, options in changes.items()
        }
        labels["method"] += " (oracle)" if settings.protocol == "oracle" else ""
        return labels

    @property
    def is_offline(self) -> bool:
        """Its replies come from files, where the same request may stand for different problems."""
        return self.model.identity.get("back end") in OFFLINE_BACK_ENDS

    @property
    def stops_early(self) -> bool:
        """Under a budget, being cut off is what the run measures."""
        return self.settings.stop_early and not self.is_offline and self.settings.budget.tokens is None

    @property
    def may_be_greedy(self) -> bool:
        """Only its calls can tell whether the method samples."""
        declares = hasattr(self.method, "to_sample") or any("temperature" in name for name in dir(self.method))
        return not declares and not self.is_offline

    @property
    def needs_sandbox(self) -> bool:
        return self.catalog.kind != "question" or getattr(self.method, "executes", True)


def plan(config: dict[str, Any]) -> Job:
    for option, _ in (secret for secret in secrets_in(config) if secret[1] == REDACTED):
        raise UsageError(f"Option {option} is a secret, which no record or message keeps; add +{option}=VALUE.")
    remember(config)
    settings: Settings = construct(Settings, settings_part(config))
    method: Method = build(config["method"], "method")
    launcher: Launcher = build(config["sandbox"], "sandbox")
    base = plan(_base_config(config)) if config["bench"].get("base") else None
    benchmark, catalog = load_benchmark(config["bench"])
    model = base.model if base else _model(config, settings, benchmark, catalog)
    code = source_digest([*targets_in(_options(config["method"], method)), solve.__module__])
    job = Job(config, settings, benchmark, catalog, method, model, launcher, base, code, grading_code(config["bench"]))
    _require_suited(job)
    if settings.ids and (named := config["bench"].get("tasks")):
        for pick in (pick for pick in job.picks if pick.task not in job.selection.tasks):
            raise UsageError(f"Problem {pick.id} is not in bench.tasks={named}; drop one of the two options.")
    if not job.picks:
        raise UsageError("No problem is both asked for and in the outputs; check bench.tasks, ids and the file's ids.")
    return job


def grading_code(bench: Mapping[str, Any]) -> str:
    return source_digest([bench["_target_"]])


def load_benchmark(config: Mapping[str, Any]) -> tuple[Benchmark, Catalog]:
    return _loaded(json.dumps({key: value for key, value in config.items() if key not in ("tasks", "base")}))


@lru_cache(maxsize=16)
def _loaded(config: str) -> tuple[Benchmark, Catalog]:
    """Once for all the jobs of a sweep."""
    benchmark: Benchmark = build(json.loads(config), "bench")
    return benchmark, benchmark.load()


def _model(config: Mapping[str, Any], settings: Settings, benchmark: Benchmark, catalog: Catalog) -> Model:
    if settings.outputs == REFERENCE:
        return RecordedModel.from_references(benchmark, catalog)
    if settings.outputs:
        return RecordedModel.from_file(Path(settings.outputs).expanduser(), benchmark, catalog)
    model: Model = build(config["model"], "model")
    return model


def _base_config(config: dict[str, Any]) -> dict[str, Any]:
    names, changes = dict(config["names"]), dict(config["changes"])
    names["bench"], changes["bench"] = names.pop("base"), changes.pop("base")
    bench = config["bench"]["base"] | {"tasks": config["bench"].get("tasks")}
    return config | {"bench": bench, "names": names, "changes": changes}


def _require_suited(job: Job) -> None:
    method, bench, model = (job.settings.names[group] for group in ("method", "bench", "model"))
    if job.catalog.kind not in job.method.kinds:
        solves = ", ".join(name for kind, name in KIND_NAMES.items() if kind in job.method.kinds)
        asks = KIND_NAMES[job.catalog.kind]
        raise UnsuitedError(f"{method} is for {solves}, but {bench} asks for {asks}; choose another method or bench.")
    if lacking := sorted(job.method.needs - job.model.abilities):
        raise UnsuitedError(
            f"{method} needs a model that can {' and '.join(ABILITY_NAMES[name] for name in lacking)}, which {model} "
            "cannot; use a local model, vLLM or a completions server."
        )


def require_sampling(job: Job) -> None:
    """Greedy samples are one sample several times over, and their pass@k would be pass@1."""
    if job.settings.samples == 1:
        return
    method = job.method
    fix = getattr(method, "to_sample", "method.temperature=0.8" * (getattr(method, "temperature", None) == 0))
    if job.model.identity.get("extra", {}).get("temperature") == 0:
        fix = "model.extra.temperature=0.8"
    if fix:
        raise UsageError(
            f"{job.labels['method']} is greedy, so its {job.settings.samples} samples would all be the same; "
            f"set {fix}, or leave out samples."
        )


def _options(config: Mapping[str, Any], built: object) -> dict[str, Any]:
    """A method's options. A model among them counts by its identity, and so not by its path or address."""
    if hasattr(built, "identity"):
        return dict(built.identity)
    return {
        key: _options(value, getattr(built, key, None)) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if key != "concurrency"
    }


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip(".")[:80] or "unnamed"
