"""A job's resolved configuration, as its run keeps it. `runner/settings.py` checks the options not named here."""

from typing import Any, Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

Options = dict[str, Any]  # `_target_` names a class, whose annotations are the types of the other keys


@with_config(ConfigDict(extra="allow"))
class Config(TypedDict, total=False):
    bench: Options
    method: Options
    model: Options
    sandbox: Options
    names: dict[str, str]  # of the presets: bench, method, model and, for an extended test set, base
    changes: dict[str, dict[str, str]]  # the options of each that differ from its preset
    budget: dict[Literal["tokens", "spare_first"], bool | int | None]
    protocol: Literal["visible", "oracle"]
    outputs: str | int | float | None
