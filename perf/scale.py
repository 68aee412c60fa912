"""A run of 65,000 problems beside one of 6,500, against a mock server: time and peak memory."""

import os
import tempfile
from pathlib import Path

from .whole import mock_server, run_harness


def measure(problems: int, url: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["method=cot", "bench=fresh", f"bench.count={problems // 6 + 1}", f"limit={problems}"]
        options += ["model=server", f"model.url={url}", "model.name=mock", f"results_dir={Path(folder, 'runs')}"]
        os.environ["HARNESS_CACHE"] = folder
        seconds, peak = run_harness(options)
    print(f"{problems:,} problems: {seconds:.1f} s, peak {peak / 2**20:.0f} MiB")
    return seconds, peak


def main() -> None:
    with mock_server() as url:
        small, large = measure(6_500, url), measure(65_000, url)
    print(f"ten times the problems: {large[1] / small[1]:.2f}x the memory, {large[0] / small[0]:.1f}x the time")


if __name__ == "__main__":
    main()
