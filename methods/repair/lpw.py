"""LPW (arXiv 2411.14503): verify a plan by hand on the tests, then debug the program against that verification."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from functools import partial

from pydantic import NonNegativeInt, PositiveInt

from harness import Case, Prompts, Solution
from harness.checking import run_cases
from harness.replies import read_program

from ..coding import Tested
from .context import FOLDER, RepairContext, clip
from .loop import Failing, RepairMethod, repair
from .parsers import read_plan, read_verdict

PRINTED_CHARACTERS = 2000
Walkthroughs = dict[Case, str]


@dataclass(frozen=True)
class Lpw(RepairMethod):
    plan_rounds: PositiveInt = 12
    rounds: NonNegativeInt = 12
    walked_tests: PositiveInt = 10

    kinds = frozenset({"function", "stdio"})
    prompts = Prompts(FOLDER / "lpw.yaml")

    async def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        plan = read_plan(await work.ask("plan", purpose="generate"))
        walkthroughs: Walkthroughs = {}
        if work.problem.visible_tests:
            verified = await self._verify(work, plan)
            work.tags["plan_verified"] = verified is not None
            if verified is None:
                yield await work.test(Solution(failure="no_answer", reason="No plan passed its verification."))
                return
            plan, walkthroughs = verified
        first = await work.write("code", purpose="generate", plan=plan, walkthroughs=_shown(work, walkthroughs))
        async for tested in repair(work, first, partial(_refine, work, walkthroughs), self.rounds):
            yield tested

    async def _verify(self, work: RepairContext, plan: str) -> tuple[str, Walkthroughs] | None:
        mismatch, objection = "", ""
        for _ in work.rounds(self.plan_rounds):
            if mismatch:
                plan = read_plan(await work.ask("revise_plan", plan=plan, walkthrough=mismatch)) or plan
            walkthroughs, mismatch = await self._walk(work, plan, objection)
            objection = ""
            if not mismatch:
                shown = _shown(work, walkthroughs)
                review, is_sound = await work.conclude("recheck", read_verdict, plan=plan, walkthroughs=shown)
                if is_sound:
                    return plan, walkthroughs
                objection = review
        return None

    async def _walk(self, work: RepairContext, plan: str, objection: str) -> tuple[Walkthroughs, str]:
        """The plan on each test, up to the first that it does not solve, whose walkthrough is given apart."""
        walkthroughs: Walkthroughs = {}
        for case in work.problem.visible_tests[: self.walked_tests]:
            test = work.show_test(case)
            text, matches = await work.conclude("walk", read_verdict, plan=plan, test=test, objection=objection)
            if not matches:
                return walkthroughs, f"{test}\n{text}"
            walkthroughs[case] = text
        return walkthroughs, ""


async def _refine(work: RepairContext, walkthroughs: Walkthroughs, failing: Failing) -> AsyncIterator[Tested]:
    program, failure = failing.program, work.show_failure(failing.result)
    printed = await _printed_trace(work, failing)
    walkthrough = walkthroughs.get(failing.result.case, "")
    explanation = await work.ask("explain", program=program)
    analysis = await work.ask("analyse", program=program, failure=failure, printed=printed, walkthrough=walkthrough)
    yield await work.write("refine", program=program, explanation=explanation, failure=failure, analysis=analysis)


async def _printed_trace(work: RepairContext, failing: Failing) -> str:
    """From a copy of the program. The prints would spoil a script's output, so the copy is never an attempt."""
    reply = await work.send("add_prints", work.code_request("add_prints", program=failing.program))
    printed = ""
    if copy := read_program(work.problem, Solution(reply.text, truncated=reply.truncated)):
        (result,) = await run_cases(work.problem, copy, [failing.result.case], work.context.sandbox)
        printed = result.stdout.strip()
    if not printed:
        work.note_format_error()
    return clip(printed, PRINTED_CHARACTERS)


def _shown(work: RepairContext, walkthroughs: Walkthroughs) -> str:
    return "\n\n".join(f"{work.show_test(case)}\n{text}" for case, text in walkthroughs.items())
