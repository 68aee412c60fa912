"""Grades a function by what a reference gives on the same inputs, under EvalPlus's rules.

The program returns a fingerprint of each result. Only where that is not the reference's does the value itself travel,
to a second session that compares the two.
"""

import json
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from filelock import AsyncFileLock
from pydantic import TypeAdapter, ValidationError

from harness.contracts.problems import Problem, Solution, Verdict
from harness.contracts.sandbox import Guest, Limits, Outcome, Sandbox, Session
from harness.digests import digest
from harness.errors import InfrastructureError
from harness.paths import cache_dir, make_folder, replace_file

from .executor import guest_of
from .verdicts import Fault, grade_with

LEAST_SECONDS, TIMES_THE_REFERENCE, SECONDS_IN_ALL = 4.0, 4, 60.0
_MEMORY_MB = 4096
_TRUSTED = Limits(seconds=600, memory_mb=2 * _MEMORY_MB)
_FIRST_SLICE, _SLICE_SECONDS = 8, 0.05  # most wrong programs fail at once, and might hang on a later input
_SLICE = TypeAdapter(tuple[list[str], str | None])


@dataclass(frozen=True)
class _Expected:
    inputs: str  # as the guest packs them
    prints: list[str]
    slowest: float
    first_float: int  # from this result on, a tolerance applies


@dataclass(frozen=True)
class ReferenceTests:
    reference: str
    entry_point: str
    inputs: str  # Python text: a list of argument lists
    tolerance: float = 0.0
    form: Literal["value", "set", "found"] = "value"  # compare results as they are, as sets, or by not being None
    oracle: str = ""  # a lambda of the result and the arguments: True or False, or None to leave it to the usual rule

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        async def first_fault(program: str) -> Fault | None:
            expected = await self._expected(sandbox)
            async with AsyncExitStack() as sessions:
                return await _Trial(self, expected, sandbox, sessions).run(program)

        return await grade_with(problem, solution, first_fault)

    @cached_property
    def _asked(self) -> tuple[str, str, str, str]:
        return self.reference, self.entry_point, self.inputs, self.form

    async def _expected(self, sandbox: Sandbox) -> _Expected:
        """Computed once on a machine."""
        path = cache_dir() / "expected" / f"{digest([self._asked, _guest().modules])[:32]}.json"
        if not path.exists():
            make_folder(path.parent, "set HARNESS_CACHE to a folder you can write to")
            async with AsyncFileLock(path.with_suffix(".lock"), run_in_executor=False):
                if not path.exists():
                    async with sandbox.session(_guest(), limits=_TRUSTED) as session:
                        replace_file(path, [json.dumps(self._trusted(await session.call("expect", *self._asked)))])
        return _Expected(**json.loads(path.read_bytes()))

    def _trusted(self, outcome: Outcome) -> Any:
        if outcome.status != "returned":
            why = outcome.error or outcome.status
            raise InfrastructureError(
                f"The environment is at fault: the reference for {self.entry_point} fails ({why})."
            )
        return outcome.value


@dataclass
class _Trial:
    """Of one program."""

    tests: ReferenceTests
    expected: _Expected
    sandbox: Sandbox
    sessions: AsyncExitStack
    _judge: Session | None = None

    async def run(self, program: str) -> Fault | None:
        tests, wanted = self.tests, self.expected.prints
        seconds = max(LEAST_SECONDS, TIMES_THE_REFERENCE * self.expected.slowest)
        opening = self.sandbox.session(_guest(), limits=Limits(seconds + _SLICE_SECONDS, _MEMORY_MB))
        session = await self.sessions.enter_async_context(opening)
        given = program, tests.entry_point, self.expected.inputs, tests.form
        outcome, done, spent = await session.call("begin", *given, _FIRST_SLICE, _SLICE_SECONDS), 0, 0.0
        while True:
            if outcome.status == "timeout":
                return "timeout", f"No result within {seconds:.3g} s, at or after input {done + 1} of {len(wanted)}."
            try:
                prints, error = _SLICE.validate_python(outcome.value)
            except ValidationError:
                prints, error = [], outcome.error
            if not (prints or error) or done + len(prints) > len(wanted):
                return "crashed", "The program interfered with its test runner."
            doubtful = [index for index, found in enumerate(prints, done) if not found or found != wanted[index]]
            for indices in filter(None, (doubtful[:1], doubtful[1:])):  # the first is usually enough
                if fault := await self._compare(session, indices):
                    return fault
            done, spent = done + len(prints), spent + outcome.seconds
            if error:
                return "crashed", f"Input {done + 1} of {len(wanted)}: {error}"
            if done == len(wanted):
                return None
            if spent > SECONDS_IN_ALL:
                return "timeout", f"Only {done} of {len(wanted)} inputs within {SECONDS_IN_ALL:g} s."
            outcome = await session.call("proceed", len(wanted), _SLICE_SECONDS)

    async def _compare(self, program: Session, indices: list[int]) -> Fault | None:
        tests, expected = self.tests, self.expected
        sent = await program.call("values", indices)
        if not isinstance(sent.value, list) or len(sent.value) != len(indices):
            return "wrong", f"Input {indices[0] + 1} of {len(expected.prints)}: another result, too large to show."
        if self._judge is None:
            limits = Limits(SECONDS_IN_ALL, _TRUSTED.memory_mb)
            self._judge = await self.sessions.enter_async_context(self.sandbox.session(_guest(), limits=limits))
        reference = tests.reference, tests.entry_point, expected.inputs, tests.form
        rule = tests.tolerance, expected.first_float, tests.oracle
        judged = await self._judge.call("judge", reference, rule, list(zip(indices, sent.value, strict=True)))
        match judged.status, judged.value:
            case "returned", None:
                return None
            case "returned", [int(index), str(shown)]:
                return "wrong", f"Input {index + 1} of {len(expected.prints)}: {tests.entry_point}{shown}"
        # The reference has run these inputs before, so it is the program's value that was too much.
        return "wrong", f"Input {indices[0] + 1} of {len(expected.prints)}: a result that cannot be compared."


def _guest() -> Guest:
    return guest_of("differential", "values", "batches")
