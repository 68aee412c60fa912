"""What the generators produce, and the text that they draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml


@dataclass(frozen=True)
class Item:
    question: str
    answer: str
    context: str = ""


@cache
def read_data(name: str) -> Any:
    return yaml.load((Path(__file__).parent / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def vocabulary(name: str) -> Any:
    return read_data("vocabulary")[name]


def ask(task: str, **values: object) -> str:
    question: str = read_data("tasks")[task]["question"]
    return question.format(**values)


def listing(phrases: Sequence[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"
