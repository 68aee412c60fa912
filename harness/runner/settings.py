"""One job's resolved configuration, as conf/config.yaml lays it out."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt, PositiveInt

from ..errors import UsageError
from .instantiate import construct

GROUPS = ("bench", "method", "model", "sandbox")
SWEEP = "sweep"  # what a configuration says of all the command's jobs, and no run keeps


@dataclass(frozen=True)
class Budget:
    tokens: PositiveInt | None = None
    spare_first: bool = False

    def __post_init__(self) -> None:
        if self.spare_first and not self.tokens:
            raise UsageError("Option budget.spare_first has no effect without budget.tokens; leave it out.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    results_dir: Path
    names: dict[str, str]
    changes: dict[str, dict[str, str]]
    limit: PositiveInt | None = None
    ids: tuple[str, ...] | None = None
    samples: PositiveInt = 1
    seed: int = 0
    budget: Budget = field(default_factory=Budget)
    protocol: Literal["visible", "oracle"] = "visible"
    concurrency: PositiveInt = 64
    cache: bool = True
    rerun: bool = False
    stop_early: bool = True
    shards: PositiveInt = 1
    shard: NonNegativeInt | None = None
    gpus: NonNegativeInt = 1
    data_dir: Path | None = None
    outputs: str | None = None
    requests: Path | None = None
    since: float = 0.0  # Unix time of the rerun=true that this job is part of

    def __post_init__(self) -> None:
        if self.ids is not None and self.limit is not None:
            raise UsageError("Options ids and limit both choose the problems; give only one of them.")
        if self.ids == ():
            raise UsageError("Option ids is empty; list at least one problem, or leave it out.")
        if self.shard is not None and self.shard >= self.shards:
            raise UsageError(f"Option shard counts from 0, so with shards={self.shards} it cannot be {self.shard}.")
        if self.rerun and self.shard is not None:
            raise UsageError("With rerun=true each shard would set aside the others' work; use a new results_dir.")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        settings: Settings = construct(cls, {key: options[key] for key in options if key not in (*GROUPS, SWEEP)})
        return settings

    def label(self, group: str, shown: Container[str] | None = None) -> str:
        """How tables name the choice: with the options that differ from its preset, or those of them to be `shown`."""
        options = {
            key: text for key, text in self.changes[group].items() if shown is None or key.split(".")[0] in shown
        }
        if group == "method" and self.budget.tokens:
            options["budget"] = f"{self.budget.tokens}{'+' * self.budget.spare_first}"
        oracle = ["(oracle)"] if group == "method" and self.protocol == "oracle" else []
        return " ".join([self.names[group], *(f"{key}={text}" for key, text in options.items()), *oracle])

    @property
    def shards_asked(self) -> range:
        return range(self.shards) if self.shard is None else range(self.shard, self.shard + 1)

    @property
    def share(self) -> slice:
        """This process's part of the seeded order. With no shard named, it does them all."""
        return slice(0, None, 1) if self.shard is None else slice(self.shard, None, self.shards)
