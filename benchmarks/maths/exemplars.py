"""The worked examples that both benchmarks show."""

from functools import cache
from pathlib import Path

import yaml

from harness import Exemplar

FAMILY = "maths"


@cache
def library() -> dict[str, tuple[Exemplar, ...]]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {FAMILY: tuple(Exemplar(**entry) for entry in entries)}
