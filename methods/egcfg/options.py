"""The method's options, and the attempts that they call for. conf/method/egcfg.yaml explains each."""

from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from harness import UsageError, digest

from ..defaults import REPLY_TOKENS, TopP
from ..tracing import TraceLimits

Template = Literal["plain", "examples", "long"]
Detail = Literal["full", "minimal"]


@dataclass(frozen=True)
class Setting:
    """One attempt's."""

    horizon: int | None
    template: Template
    temperature: float
    gamma: float


@dataclass(frozen=True)
class Options:
    attempts: PositiveInt | None = None
    horizons: tuple[PositiveInt | None, ...] = (2, 3, 6, 8)
    templates: tuple[Template, ...] = ("plain", "long")
    temperatures: tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...] = (0.7, 0.75, 0.85, 0.95, 1.2, 1.5)
    gammas: tuple[Annotated[float, Field(ge=0, allow_inf_nan=False)], ...] = (0.0, 0.5, 1.0, 3.0)
    candidates: PositiveInt = 3
    top_up: NonNegativeInt = 0
    top_p: TopP = 0.95
    trace: Detail = "full"
    trace_limits: TraceLimits = field(default_factory=TraceLimits)
    unguided: Literal["greedy", "sampled"] = "greedy"
    sampled_tokens: PositiveInt = 2048
    sampled_tries: PositiveInt = 10
    max_tokens: PositiveInt = REPLY_TOKENS
    stdio_max_tokens: PositiveInt | None = None
    minutes: PositiveFloat = 40.0
    concurrency: PositiveInt = 2

    def __post_init__(self) -> None:
        for name in ("horizons", "templates", "temperatures", "gammas"):
            if not getattr(self, name):
                raise UsageError(f"Option method.{name} is empty; list at least one value.")

    def settings(self) -> list[Setting]:
        """The attempts, in order. Under a budget, a larger one extends a smaller one."""
        axes = product(self.horizons, self.templates, map(float, self.temperatures), map(float, self.gammas))
        grid = list(dict.fromkeys(Setting(*values) for values in axes))
        unguided = (setting for setting in reversed(grid) if setting.gamma == 0)
        first_unguided = {setting.template: setting for setting in unguided}.values()
        if self.unguided == "greedy":  # the others would write the same program again
            grid = [setting for setting in grid if setting.gamma or setting in first_unguided]
        if self.attempts is None:
            return grid
        leading = [setting for setting in grid if setting in first_unguided]
        shuffled = sorted((setting for setting in grid if setting not in leading), key=digest)
        return [*leading, *shuffled][: self.attempts]
