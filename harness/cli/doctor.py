"""`doctor`: what works on this machine, and the fix for each thing that does not."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from pathlib import Path

from ..contracts.config import Options
from ..contracts.sandbox import Environment, Guest, Launcher
from ..contracts.traits import Traits
from ..errors import InfrastructureError, UsageError
from ..paths import response_cache_dir
from ..runner.instantiate import build, resolve
from ..runner.plan import load_benchmark
from .config import compose_jobs
from .presets import Presets
from .tables import say

_SANDBOXES = ("docker", "namespace", "apptainer")
PROBE = Guest((("probe", "def add(host, a, b):\n    return a + b\n"),))


def examine(arguments: list[str]) -> None:
    # Hydra takes as long to compose one configuration as to compose one that holds every preset.
    presets = {"sandbox": _SANDBOXES, "bench": Presets(arguments).having("bench", "data_dir")}
    every = [f"+{group}@every.{group}.{name}={name}" for group, names in presets.items() for name in names]
    for config in compose_jobs("config", [*every, *arguments]):
        for name, probe in _probes(config):
            try:
                say(f"ok  {name:<22}{probe()}")
            except (UsageError, InfrastructureError) as error:
                say(f"no  {name:<22}{error}")


def _probes(config: Options) -> Iterator[tuple[str, Callable[[], str]]]:
    for name, launcher in config["every"]["sandbox"].items():
        yield f"sandbox {name}", partial(_sandbox, build(launcher, "sandbox"))
    yield "local engine", _device
    yield "vllm", partial(_installed, "vllm", 'on a CUDA machine, run without constraints.txt: pip install ".[vllm]"')
    yield "server", _server
    for name, bench in config["every"]["bench"].items():
        yield f"data {name}", partial(_data, bench)
    yield "results", partial(_space, Path(config["results_dir"]))
    yield "response cache", partial(_space, response_cache_dir())


def _sandbox(launcher: Launcher) -> str:
    async def run_a_program() -> None:
        async with launcher.open(Environment()) as sandbox, sandbox.session(PROBE) as session:
            if (outcome := await session.call("add", 1, 2)).value != 3:
                raise InfrastructureError(f"It starts but cannot run a program ({outcome.error}).")

    description = launcher.check()
    asyncio.run(run_a_program())
    return description


def _device() -> str:
    from ..models.local.hardware import choose_device, choose_dtype, describe

    device = choose_device("auto")
    return f"{describe(device)}, {str(choose_dtype('auto', device)).removeprefix('torch.')}"


def _installed(package: str, fix: str) -> str:
    for distribution in metadata.distributions(name=package):
        return f"{package} {distribution.version}"
    raise UsageError(f"{package} is not installed; {fix}")


def _server() -> str:
    key = "is set" if os.environ.get("OPENAI_API_KEY") else "is not set, which suits only servers that need no key"
    return f"OPENAI_API_KEY {key}"


def _data(bench: Options) -> str:
    if bench["data_dir"] is None and Traits.of(resolve(bench["_target_"], "bench.")).large_download:
        return "not tried, as it is a large download; the first run fetches it"
    _, catalog = load_benchmark(bench)
    return "; ".join([f"{sum(map(len, catalog.tasks.values())):,} problems", *catalog.notes])


def _space(folder: Path) -> str:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not os.access(existing, os.W_OK):
        raise UsageError(f"{existing} cannot be written; choose another folder.")
    return f"{folder}, {shutil.disk_usage(existing).free / 2**30:.0f} GiB free"
