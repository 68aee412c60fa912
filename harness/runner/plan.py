"""Plans a job. Every mistake that can be found without a model is found here."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from ..contracts.config import Config
from ..contracts.method import Method
from ..contracts.model import Model
from ..contracts.problems import Benchmark, Catalog
from ..contracts.sandbox import Launcher
from ..digests import digest
from ..errors import UsageError
from ..models.recorded import REFERENCE, RecordedModel
from ..records.redaction import REDACTED, remember, secrets_in
from ..solving import solve
from .instantiate import build
from .job import Job, method_options
from .objects import OBJECT, fingerprint, held
from .replacements import Replacements, set_apart
from .settings import SWEEP, Settings
from .source import source_digest, targets_in

KIND_NAMES = {"question": "questions", "function": "functions", "stdio": "whole programs", "snippet": "snippets"}
ABILITY_NAMES = {
    "prefill": "continue a reply that is already begun",
    "guidance": "choose tokens from log-probabilities",
    "tools": "call tools",
}


class UnsuitedError(UsageError):
    """The method does not go with this benchmark or model. A sweep skips the pair."""


def plan(given: Mapping[str, Any], *, to_run: bool = True) -> Job:
    """A job that is only looked at needs no digests of its source."""
    config = cast(Config, {key: given[key] for key in given if key != SWEEP})  # checked below, part by part
    for option, _ in (secret for secret in secrets_in(config) if secret[1] == REDACTED):
        raise UsageError(f"Option {option} is a secret, which no record or message keeps; add +{option}=VALUE.")
    remember(config)
    settings = Settings.of(config)
    options, files = set_apart(config["method"])
    method: Method = build(options, "method")
    launcher: Launcher = build(config["sandbox"], "sandbox")
    base = plan(_base_config(config), to_run=to_run) if config["bench"].get("base") else None
    benchmark, catalog = load_benchmark(config["bench"])
    model = base.model if base else _model(config, settings, benchmark, catalog)
    code = _code(options, [*targets_in(method_options(options, method)), solve.__module__]) if to_run else ""
    grading = grading_code(config["bench"]) if to_run else ""
    job = Job(config, settings, benchmark, catalog, method, model, launcher, base, code, grading, Replacements())
    _require_suited(job)
    if files:
        job = replace(job, replacements=Replacements.read(files, method, catalog))
    if settings.ids and (named := config["bench"].get("tasks")):
        for ref in (ref for ref in job.problems if ref.task not in job.selection.tasks):
            raise UsageError(f"Problem {ref.id} is not in bench.tasks={named}; drop one of the two options.")
    if not job.problems:
        raise UsageError("No problem is both asked for and in the outputs; check bench.tasks, ids and the file's ids.")
    if job.replacements.exemplars and not job.with_own_exemplars:
        raise UsageError(
            f"Option method.exemplars has no effect, as {settings.names['method']} shows none of them on these tasks; "
            "check the file's tasks and method.shots (for egcfg, method.templates), or leave it out."
        )
    return job


def grading_code(bench: Mapping[str, Any]) -> str:
    return _code(bench, [bench["_target_"]])


def _code(options: Mapping[str, Any], names: list[str]) -> str:
    source = source_digest(names)
    return digest([source, fingerprint(held(options[OBJECT]))])[:16] if OBJECT in options else source


def forget_benchmarks() -> None:
    """For a process that outlives an edit of their files."""
    _loaded.cache_clear()


def load_benchmark(config: Mapping[str, Any]) -> tuple[Benchmark, Catalog]:
    own = {key: value for key, value in config.items() if key not in ("tasks", "base", "reply_tokens")}
    return _loaded(json.dumps(own))


@lru_cache(maxsize=16)
def _loaded(config: str) -> tuple[Benchmark, Catalog]:
    """Once for all the jobs of a sweep."""
    benchmark: Benchmark = build(json.loads(config), "bench")
    return benchmark, benchmark.load()


def _model(config: Config, settings: Settings, benchmark: Benchmark, catalog: Catalog) -> Model:
    if settings.outputs == REFERENCE:
        return RecordedModel.from_references(benchmark, catalog)
    if settings.outputs:
        return RecordedModel.from_file(Path(settings.outputs).expanduser(), benchmark, catalog, settings.requests)
    model: Model = build(config["model"], "model")
    return model


def _base_config(config: Config) -> Config:
    names, changes = dict(config["names"]), dict(config["changes"])
    names["bench"], changes["bench"] = names.pop("base"), changes.pop("base")
    bench = config["bench"]["base"] | {"tasks": config["bench"].get("tasks")}
    return {**config, "bench": bench, "names": names, "changes": changes}


def _require_suited(job: Job) -> None:
    method, bench, model = (job.settings.names[group] for group in ("method", "bench", "model"))
    if job.catalog.kind not in job.method.kinds:
        solves = ", ".join(name for kind, name in KIND_NAMES.items() if kind in job.method.kinds)
        asks = KIND_NAMES[job.catalog.kind]
        raise UnsuitedError(f"{method} is for {solves}, but {bench} asks for {asks}; choose another method or bench.")
    lacks = getattr(job.model, "lacks", lambda ability: False)
    if lacking := sorted(need for need in job.method.needs if need not in job.model.abilities or lacks(need)):
        fix = "a local model, vLLM or a completions server"
        fix = "a chat server, or a model whose chat template has a known form for tools" if "tools" in lacking else fix
        needs = " and ".join(ABILITY_NAMES[name] for name in lacking)
        raise UnsuitedError(f"{method} needs a model that can {needs}, which {model} cannot; use {fix}.")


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
