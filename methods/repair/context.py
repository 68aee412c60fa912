"""One problem's model calls and test runs, and the record of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from harness import Attempt, Case, Context, Message, Problem, Prompts, Purpose, Reply, Request, Solution, traces
from harness.checking import CaseResult

from ..coding import Tested, VisibleTests, code_request, task_text

T = TypeVar("T")
FOLDER = Path(__file__).parent.parent / "prompts" / "repair"
SHARED = Prompts(FOLDER / "shared.yaml")
HEADING = "\n###"  # a base model that writes one has begun the next prompt
QUOTED_CHARACTERS = 1000
CONCLUSION_TOKENS = 16


def clip(text: str, characters: int = QUOTED_CHARACTERS) -> str:
    """The beginning and the end."""
    if len(text) <= characters:
        return text
    return f"{text[: characters // 2]} [{len(text) - characters} characters left out] {text[-(characters // 2) :]}"


class RepairContext:
    """A step's prompt is the template of its name. Its reply opens with the template `<step>_opening`."""

    def __init__(self, problem: Problem, context: Context, prompts: Prompts, max_tokens: int, temperature: float):
        self.problem = problem
        self.context = context
        self.direct = code_request(problem, max_tokens)
        # Every attempt holds this same mapping, so whichever is kept reports the whole problem's counts.
        self.tags: dict[str, bool | int] = {"replies": 0, "format_errors": 0}
        if not problem.visible_tests:
            self.tags["no_visible_tests"] = True
        self._task = task_text(problem)
        self._prompts = prompts
        self._temperature = temperature
        self._tests = VisibleTests(problem)
        self._greedy_replies: dict[Request, Reply] = {}
        self._turns: list[dict[str, str]] = []

    def rounds(self, most: int) -> Iterator[int]:
        """Ends early after a round that asked nothing new: under greedy decoding, the rest would only repeat."""
        for number in range(most):
            before = self.tags["replies"]
            yield number
            if self.tags["replies"] == before:
                return

    def note_format_error(self) -> None:
        self.tags["format_errors"] += 1

    def request(
        self, step: str, after: tuple[Message, ...] = (), purpose: Purpose = "repair", **values: Any
    ) -> Request:
        """For a reply in words."""
        opening = self._prompts.render(f"{step}_opening", **values)
        request = self.code_request(step, after, purpose, **values)
        return replace(request, prefill=opening, prefill_stop=(), plain_stop=(HEADING,))

    def code_request(
        self, step: str, after: tuple[Message, ...] = (), purpose: Purpose = "repair", **values: Any
    ) -> Request:
        """For a reply that is a program."""
        form = SHARED.render("form", kind=self.problem.kind)
        prompt = self._prompts.render(step, task=self._task, kind=self.problem.kind, form=form, **values)
        messages = (*after, Message("user", prompt))
        return replace(self.direct, messages=messages, purpose=purpose, temperature=self._temperature)

    async def send(self, step: str, request: Request) -> Reply:
        if (reply := self._greedy_replies.get(request)) is None:
            reply = await self.context.generate(request)
            self.tags["replies"] += 1
            if request.temperature == 0:
                self._greedy_replies[request] = reply
        self._turns.append({"step": step, "prompt": request.messages[-1].content, "reply": reply.text})
        return reply

    async def ask(self, step: str, **values: Any) -> str:
        return (await self.send(step, self.request(step, **values))).text.strip()

    async def conclude(self, step: str, read: Callable[[str], T | None], **values: Any) -> tuple[str, T | None]:
        """A reply that should end with a verdict or rating, and that. If it is missing, it is asked for once more."""
        request = self.request(step, **values)
        reply = await self.send(step, request)
        text = reply.text.strip()
        conclusion = read(text)
        if conclusion is None:
            self.note_format_error()
            step, said = f"{step}_conclusion", (*request.messages, Message("assistant", text or "..."))
            reminder = self.request(step, said, request.purpose)
            # Only a model that continues its opening is sure to come straight to the point.
            if "prefill" in self.context.abilities and not reply.thought and reply.text.startswith(request.prefill):
                reminder = replace(reminder, max_tokens=CONCLUSION_TOKENS)
            conclusion = read((await self.send(step, reminder)).text)
            if conclusion is None:
                self.note_format_error()
        return text, conclusion

    async def draft(self) -> Tested:
        """The program that `direct` writes, by the same request."""
        return await self.program_from("draft", self.direct)

    async def ask_again(self) -> Tested:
        prompt = SHARED.render("ask_again", task=self._task, kind=self.problem.kind)
        messages = (Message("user", prompt),)
        request = replace(self.direct, messages=messages, purpose="repair", temperature=self._temperature)
        return await self.program_from("ask_again", request)

    async def write(self, step: str, **values: Any) -> Tested:
        return await self.program_from(step, self.code_request(step, **values))

    async def program_from(self, step: str, request: Request) -> Tested:
        reply = await self.send(step, request)
        tested = await self.test(Solution(reply.text, truncated=reply.truncated))
        if tested.program is None:
            self.note_format_error()
        return tested

    async def test(self, solution: Solution) -> Tested:
        return await self._tests.run(solution, self.context)

    def show_test(self, case: Case) -> str:
        parts = {"source": case.source, "stdin": case.stdin, "expected": case.expected or ""}
        return SHARED.render("test", kind=self._kind_of(case), **_quoted(parts))

    def show_failure(self, result: CaseResult) -> str:
        parts = _quoted({"actual": result.actual, "error": result.error})
        test = self.show_test(result.case)
        return SHARED.render("failure", kind=self._kind_of(result.case), test=test, **parts)

    def attempt(self, tested: Tested, supersedes: bool) -> Attempt:
        """With the turns since the last one."""
        turns, self._turns = self._turns, []
        tests = [
            _quoted({"test": r.case.source or r.case.stdin, "status": r.status, "actual": r.actual, "error": r.error})
            for r in tested.results
        ]
        trace = traces.Repair(type="repair", turns=turns, program=tested.program or "", tests=tests)
        reply = turns[-1]["reply"] if turns else ""
        return tested.attempt(reply=reply, supersedes=supersedes, trace=trace, tags=self.tags)

    def _kind_of(self, case: Case) -> str:
        """A script's helper is tested by asserts, like any function."""
        return "function" if self.problem.kind == "stdio" and case.source else self.problem.kind


def _quoted(parts: dict[str, str]) -> dict[str, str]:
    return {name: clip(text.strip()) for name, text in parts.items()}
