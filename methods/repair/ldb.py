"""LDB (arXiv 2402.16906): the model judges a real execution block by block, then writes the program again."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt

from harness import Prompts

from ..coding import Tested
from ..tracing import TraceLimits, trace_case
from .blocks import Block, split_blocks
from .context import FOLDER, RepairContext
from .dialogue import Dialogue
from .loop import Failing, RepairMethod, repair
from .parsers import read_block_verdicts

EVENTS_PER_BLOCK = 20  # traced for each block to be shown; few blocks are longer
VALUE_CHARACTERS = 100


@dataclass(frozen=True)
class Ldb(RepairMethod):
    rounds: NonNegativeInt = 10
    blocks: Annotated[int, Field(ge=2, le=100)] = 10
    history: NonNegativeInt = 1

    prompts = Prompts(FOLDER / "ldb.yaml")

    async def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        dialogue = Dialogue(work, self.history)

        async def revise(failing: Failing) -> AsyncIterator[Tested]:
            dialogue.begin_round(failing.program)
            failure = work.show_failure(failing.result)
            blocks, gap = await self._profile(work, failing)
            if not blocks:
                yield await dialogue.write("regenerate_untraced", failure=failure)
                return
            judgement = await dialogue.ask("judge", failure=failure, blocks=blocks, gap=gap)
            verdicts = read_block_verdicts(judgement, len(blocks))
            if len(verdicts) < len(blocks):
                work.note_format_error()
            yield await dialogue.write("regenerate", faulty=[n for n, correct in verdicts.items() if not correct])

        async for tested in repair(work, await work.draft(), revise, self.rounds):
            yield tested

    async def _profile(self, work: RepairContext, failing: Failing) -> tuple[list[Block], int | None]:
        """The first and last blocks that ran on the failing test, and the index before which others are left out."""
        half = self.blocks // 2
        limits = TraceLimits(half * EVENTS_PER_BLOCK, half * EVENTS_PER_BLOCK, VALUE_CHARACTERS)
        trace = await trace_case(work.problem, failing.program, failing.result.case, work.context.sandbox, limits)
        blocks = split_blocks(failing.program, trace)
        if len(blocks) <= self.blocks:
            return blocks, None
        return blocks[:half] + blocks[half - self.blocks :], half
