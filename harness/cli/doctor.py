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

PROBE = Guest((("probe", "def add(host, a, b):\n    return a + b\n"),))


def examine(config: Options, arguments: list[str]) -> None:
    for name, probe in _probes(config, arguments):
        try:
            say(f"ok  {name:<22}{probe()}")
        except (UsageError, InfrastructureError) as error:
            say(f"no  {name:<22}{error}")


def _probes(config: Options, arguments: list[str]) -> Iterator[tuple[str, Callable[[], str]]]:
    for each in compose_jobs("config", ["-m", "sandbox=docker,namespace,apptainer"]):
        launcher = build(each["sandbox"], "sandbox")
        yield f"sandbox {type(launcher).__name__.removesuffix('Launcher').lower()}", partial(_sandbox, launcher)
    yield "local engine", _device
    yield "vllm", partial(_installed, "vllm", 'on a CUDA machine, run without constraints.txt: pip install ".[vllm]"')
    yield "server", _server
    local = [argument for argument in arguments if not argument.startswith("results_dir=")]
    benches = ",".join(Presets(arguments).having("bench", "data_dir"))
    for each in compose_jobs("config", ["-m", f"bench={benches}", *local]):
        yield f"data {each['names']['bench']}", partial(_data, each["bench"])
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
    return f"{_installed('openai', 'run: pip install openai')}; OPENAI_API_KEY {key}"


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
