"""A run of 65,000 problems beside one of 6,500, against a mock server: time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(problems: int, url: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["method=cot", "bench=fresh", f"bench.count={problems // 6 + 1}", f"limit={problems}"]
        options += ["model=server", f"model.url={url}", "model.name=mock", f"results_dir={Path(folder, 'runs')}"]
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "harness", *options],
            env=os.environ | {"HARNESS_CACHE": folder},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit(f"The run of {problems} problems failed.")
    print(f"{problems:,} problems: {seconds:.1f} s, peak {usage.ru_maxrss / 1024:.0f} MiB")
    return seconds, usage.ru_maxrss


def main() -> None:
    with subprocess.Popen(
        [sys.executable, "-m", "tests.models.mock_server"], stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout is not None
        try:
            url = server.stdout.readline().strip()
            small, large = measure(6_500, url), measure(65_000, url)
        finally:
            server.terminate()
    print(f"ten times the problems: {large[1] / small[1]:.2f}x the memory, {large[0] / small[0]:.1f}x the time")


if __name__ == "__main__":
    main()
