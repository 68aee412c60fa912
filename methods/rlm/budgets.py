"""The options and prompts that every loop of a problem shares. conf/method/rlm.yaml explains each option."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from harness import Model, Prompts

from ..defaults import REPLY_TOKENS, QuestionMethod

PROMPTS = Prompts(Path(__file__).parents[1] / "prompts" / "rlm.yaml")


@dataclass(frozen=True)
class Budgets(QuestionMethod):
    child: Model | None = None
    rounds: PositiveInt = 25
    depth: PositiveInt = 1
    sub_calls: NonNegativeInt = 200
    batch_size: PositiveInt = 16
    max_tokens: PositiveInt = REPLY_TOKENS
    child_max_tokens: PositiveInt = REPLY_TOKENS
    child_seconds: PositiveFloat | None = None
    seconds: PositiveFloat = 10.0
    malformed_turns: PositiveInt = 3
    restarts: NonNegativeInt = 2
    input_preview: NonNegativeInt = 500
    longest_output: PositiveInt = 1000
    output_preview: PositiveInt = 800
    strict: bool = True  # as in stored configurations that lack it; conf/method turns it off
