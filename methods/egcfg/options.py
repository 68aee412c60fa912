"""The method's options, and the attempts that they call for. conf/method/egcfg.yaml explains each."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from harness import UsageError

from ..defaults import REPLY_TOKENS, TopP
from ..tracing import TraceLimits

Template = Literal["plain", "examples", "long"]
Detail = Literal["full", "minimal", "outcome"]
DETAILS: tuple[Detail, ...] = get_args(Detail)  # from the longest to the shortest


@dataclass(frozen=True)
class Setting:
    """One attempt's."""

    horizon: int | None
    template: Template
    temperature: float
    gamma: float


@dataclass(frozen=True, kw_only=True)
class Asking:
    """How a program is asked for, with or without guidance."""

    templates: tuple[Template, ...] = ("plain", "long")
    prose: bool = True
    max_tokens: PositiveInt = REPLY_TOKENS
    stdio_max_tokens: PositiveInt | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value == ():
                raise UsageError(f"Option method.{name} is empty; list at least one value.")


@dataclass(frozen=True)
class Options(Asking):
    attempts: PositiveInt | None = None
    grid_order: bool = False
    horizons: tuple[PositiveInt | None, ...] = (None,)
    temperatures: tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...] = (0.7, 0.75, 0.85, 0.95, 1.2, 1.5)
    gammas: tuple[Annotated[float, Field(ge=0, allow_inf_nan=False)], ...] = (0.0, 0.5, 1.0, 3.0)
    candidates: PositiveInt = 3
    top_up: NonNegativeInt = 0
    top_p: TopP = 0.95
    top_k: PositiveInt | None = 5
    trace: Detail = "outcome"
    verdicts: bool = True
    drafts: Literal["all", "best"] = "best"
    trace_limits: TraceLimits = field(default_factory=TraceLimits)
    unguided: Literal["greedy", "sampled"] = "greedy"
    sampled_tokens: PositiveInt = 2048
    sampled_tries: PositiveInt = 10
    minutes: PositiveFloat = 40.0
    concurrency: PositiveInt = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.drafts == "best" and not self.verdicts:
            raise UsageError("method.drafts=best goes by the tests' verdicts; set method.drafts=all, or leave them on.")

    def settings(self) -> list[Setting]:
        """The attempts, in order. Under a budget, a larger one extends a smaller one."""
        axes = product(self.horizons, self.templates, map(float, self.temperatures), map(float, self.gammas))
        grid = list(dict.fromkeys(Setting(*values) for values in axes))
        unguided = (setting for setting in reversed(grid) if setting.gamma == 0)
        first_unguided = {setting.template: setting for setting in unguided}.values()
        if self.unguided == "greedy":  # the others would write the same program again
            grid = [setting for setting in grid if setting.gamma or setting in first_unguided]
        if self.grid_order and self.attempts is None:
            return grid
        ordered = [setting for setting in grid if setting in first_unguided]
        for gamma in sorted({setting.gamma for setting in grid}, key=lambda gamma: (not gamma, gamma)):
            ordered += _varied([setting for setting in grid if setting.gamma == gamma and setting not in ordered])
        return ordered[: self.attempts]


def _varied(settings: list[Setting]) -> list[Setting]:
    """Each in turn has the values, and then the pairs of them, that have been tried least."""
    tried: Counter[object] = Counter()
    ordered = []
    while settings:
        chosen = min(settings, key=lambda each: [sum(tried[part] for part in parts) for parts in _parts(each)])
        tried.update(part for parts in _parts(chosen) for part in parts)
        ordered.append(chosen)
        settings.remove(chosen)
    return ordered


def _parts(setting: Setting) -> tuple[list[object], list[object]]:
    values = list(vars(setting).items())
    return [*values], [*combinations(values, 2)]
