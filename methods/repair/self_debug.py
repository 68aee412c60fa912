"""Self-Debugging (arXiv 2304.05128): the model revises its program from feedback, in one conversation."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeInt

from harness import Prompts

from ..coding import Tested
from .context import FOLDER, RepairContext
from .dialogue import Dialogue
from .loop import Failing, RepairMethod, repair


@dataclass(frozen=True)
class SelfDebug(RepairMethod):
    feedback: Literal["simple", "unit_test", "explanation", "trace"] = "explanation"
    rounds: NonNegativeInt = 10
    history: NonNegativeInt = 2

    prompts = Prompts(FOLDER / "self_debug.yaml")

    async def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        dialogue = Dialogue(work, self.history)

        async def revise(failing: Failing) -> AsyncIterator[Tested]:
            dialogue.begin_round(failing.program)
            failure = work.show_failure(failing.result)
            if self.feedback == "explanation":
                await dialogue.ask("explain")
            elif self.feedback == "trace":
                await dialogue.ask("simulate", failure=failure)
            yield await dialogue.write("revise", feedback=self.feedback, failure=failure)

        async for tested in repair(work, await work.draft(), revise, self.rounds):
            yield tested
