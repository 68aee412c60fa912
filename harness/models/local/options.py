"""What a user can set. conf/model/hf.yaml explains each option."""

from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from ..templating import Chat
from ..thinking import ThinkingOptions


@dataclass(frozen=True)
class Options(ThinkingOptions):
    name: str
    revision: str | None = None
    chat: Chat = "auto"
    device: str = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    cache_gib: PositiveFloat | None = None
    concurrency: PositiveInt = 64
    speculate: bool = True
