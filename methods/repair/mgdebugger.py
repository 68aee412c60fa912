"""MGDebugger (arXiv 2410.01215): a failing program is split into small functions, which are mended leaves first."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from harness import Case, Prompts, Solution
from harness.checking import CaseResult, run_cases
from harness.replies import parse, read_program

from ..coding import Tested
from .context import FOLDER, RepairContext
from .loop import Failing, RepairMethod, repair
from .parsers import read_asserts
from .source import definition, helpers_of, merge, without_streams


@dataclass(frozen=True)
class MgDebugger(RepairMethod):
    temperature: NonNegativeFloat = 0.8
    rounds: NonNegativeInt = 10
    repairs: PositiveInt = 3
    helpers: Annotated[int, Field(ge=1, le=100)] = 8
    derived_tests: PositiveInt = 5

    kinds = frozenset({"function", "stdio"})
    prompts = Prompts(FOLDER / "mgdebugger.yaml")

    async def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        async for tested in repair(work, await work.draft(), partial(self._debug, work), self.rounds):
            yield tested

    async def _debug(self, work: RepairContext, failing: Failing) -> AsyncIterator[Tested]:
        """Each fix is merged and the whole program tested at once, so the loop stops as soon as that passes."""
        root = work.problem.entry_point
        yield (tree := await work.write("decompose", program=failing.program, root=root))
        if parse(tree.program or ""):
            failing = Failing.of(tree) or failing
        if tree.program and not helpers_of(tree.program, root, 1):
            work.note_format_error()

        for name in helpers_of(failing.program, root, self.helpers):
            cases = await self._derive_tests(work, failing.program, name)
            for _ in work.rounds(self.repairs):
                if not (result := await _first_failure(work, failing.program, name, cases)):
                    break
                if tested := await _mend(work, failing.program, name, result):
                    yield tested
                    failing = Failing.of(tested) or failing

        for _ in work.rounds(self.repairs):
            if tested := await _mend(work, failing.program, root, failing.result):
                yield tested
                failing = Failing.of(tested) or failing

    async def _derive_tests(self, work: RepairContext, program: str, name: str) -> tuple[Case, ...]:
        if not definition(_importable(work, program), name):
            return ()
        reply = await work.ask("derive_tests", program=program, name=name, most=self.derived_tests)
        cases = read_asserts(reply, name, self.derived_tests)
        if not cases:
            work.note_format_error()
        return cases


async def _first_failure(work: RepairContext, program: str, name: str, cases: tuple[Case, ...]) -> CaseResult | None:
    unit = replace(work.problem, kind="function", entry_point=name, starter="")
    results = await run_cases(unit, _importable(work, program), cases, work.context.sandbox, stop_at_failure=True)
    return next((result for result in results if not result.passed), None)


async def _mend(work: RepairContext, program: str, name: str, result: CaseResult) -> Tested | None:
    """Rewrite one function. A script's root, or a program that does not parse, is rewritten whole."""
    name = name if definition(program, name) else ""
    request = work.request("mend", program=program, name=name, failure=work.show_failure(result))
    if not name:
        return await work.program_from("mend", request)
    reply = await work.send("mend", request)
    unit = replace(work.problem, kind="function", entry_point=name, starter="", test_setup="", visible_tests=())
    patch = read_program(unit, Solution(reply.text, truncated=reply.truncated))
    if patch is None or not definition(patch, name):
        work.note_format_error()
        return None
    return await work.test(Solution(merge(program, patch, name), form="program"))


def _importable(work: RepairContext, program: str) -> str:
    return without_streams(program) if work.problem.kind == "stdio" else program
