"""A warm execution beside one `docker run` for each program. Needs a Docker engine and its command."""

import asyncio
import statistics
import subprocess
import sys
import time
from contextlib import closing

from harness import Environment, Guest, UsageError
from harness.contracts.sandbox import Launcher
from harness.sandboxes import DockerLauncher, NamespaceLauncher
from harness.sandboxes.docker import connect_to_engine
from harness.sandboxes.images import find_image
from harness.sandboxes.inside import requirements

GUEST = Guest((("runner", "def run(host, source):\n    exec(source, {})"),))
PROGRAMS = [f"print(sum(number * number for number in range({size})))" for size in range(1000, 1020)]
WARM_ROUNDS = 20


async def run_warm(launcher: Launcher) -> tuple[float, list[str]]:
    """Every program has a session of its own, one after another."""
    printed = []
    async with launcher.open(Environment()) as sandbox:
        start = time.perf_counter()
        for program in PROGRAMS * WARM_ROUNDS:
            async with sandbox.session(GUEST) as session:
                printed.append((await session.call("run", program)).stdout)
        return (time.perf_counter() - start) / len(printed), printed


def run_cold(image: str) -> tuple[float, list[str]]:
    command = ["docker", "run", "--rm", "--network=none", "--read-only", "--cap-drop=ALL", image, "python3", "-c"]
    seconds, printed = [], []
    for program in PROGRAMS:
        start = time.perf_counter()
        printed.append(subprocess.run([*command, program], capture_output=True, text=True, check=True).stdout)
        seconds.append(time.perf_counter() - start)
    return statistics.mean(seconds), printed


def main() -> None:
    docker = DockerLauncher()
    with closing(connect_to_engine()) as client:
        image = find_image(client, docker.base_image, requirements(Environment()))
    cold, expected = run_cold(image)
    print(f"{'docker run':15} {cold * 1000:7.1f} ms a program")
    for name, launcher in (("namespace", NamespaceLauncher()), ("docker", docker)):
        try:
            warm, printed = asyncio.run(run_warm(launcher))
        except UsageError as error:
            print(f"warm {name:10} {error}")
            continue
        if printed != expected * WARM_ROUNDS:
            sys.exit(f"The programs printed something else under {name}.")
        print(f"warm {name:10} {warm * 1000:7.1f} ms a program, {cold / warm:.0f} times faster")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(str(error))
