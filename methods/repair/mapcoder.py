"""MapCoder (arXiv 2405.11403): recall similar problems, plan from each, and try the likeliest plan first."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace

from pydantic import NonNegativeInt, PositiveInt

from harness import Prompts

from ..coding import Tested
from .context import FOLDER, RepairContext
from .loop import Failing, RepairMethod, repair
from .parsers import read_plan, read_rating, read_recalls


@dataclass(frozen=True)
class MapCoder(RepairMethod):
    recalls: PositiveInt = 3
    rounds: NonNegativeInt = 5
    recall_tokens: PositiveInt = 2048

    prompts = Prompts(FOLDER / "mapcoder.yaml")
    keeps_last = True

    async def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        examples, tutorial = await self._recall(work)
        confidence: dict[str, float] = {}
        for example in examples:
            plan = read_plan(await work.ask("plan", purpose="generate", example=example, tutorial=tutorial))
            if plan not in confidence:
                _, rating = await work.conclude("rate", read_rating, purpose="generate", plan=plan)
                confidence[plan] = rating or 0
        for plan in sorted(confidence, key=lambda plan: -confidence[plan]):
            async for tested in self._follow(work, plan, tutorial):
                yield tested

    async def _recall(self, work: RepairContext) -> tuple[list[str], str]:
        """With nothing recalled, one plan is made without an example."""
        request = work.request("recall", purpose="generate", count=self.recalls)
        reply = await work.send("recall", replace(request, max_tokens=self.recall_tokens))
        examples, tutorial = read_recalls(reply.text, self.recalls)
        if len(examples) < self.recalls or not tutorial:
            work.note_format_error()
        return examples or [""], tutorial

    async def _follow(self, work: RepairContext, plan: str, tutorial: str) -> AsyncIterator[Tested]:
        async def debug(failing: Failing) -> AsyncIterator[Tested]:
            nonlocal plan
            failure = work.show_failure(failing.result)
            request = work.request("debug", tutorial=tutorial, plan=plan, program=failing.program, failure=failure)
            tested = await work.program_from("debug", request)
            plan = read_plan(tested.solution.text) or plan
            yield tested

        first = await work.write("code", purpose="generate", tutorial=tutorial, plan=plan)
        async for tested in repair(work, first, debug, self.rounds):
            yield tested
