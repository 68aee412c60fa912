"""The search: attempts in a fixed order, of which the runner keeps the first that passes the visible tests."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from harness import (
    CODE_KINDS,
    Ability,
    Attempt,
    Context,
    ContextOverflowError,
    FileExemplar,
    Kind,
    Problem,
    Reply,
    Request,
    Solution,
    Traits,
    traces,
)

from .. import coding
from .decoder import GuidedDecoding
from .form import flaw_of
from .options import Asking, Options, Setting, Template
from .preambles import Preamble, greedy_preamble, sampled_preamble, unguided_reply
from .signals import Tracer
from .templates import FILES, function_name, plain_request, shown_examples


@dataclass(frozen=True)
class EgCfg(Options):
    version: ClassVar[int] = 2
    kinds: ClassVar[frozenset[Kind]] = CODE_KINDS
    needs: ClassVar[frozenset[Ability]] = frozenset({"prefill", "guidance"})
    files: ClassVar[Sequence[Path]] = FILES
    traits: ClassVar[Traits] = Traits(control="best_of_n")

    @property
    def control_options(self) -> dict[str, Any]:
        return {f"inner.{option.name}": getattr(self, option.name) for option in fields(Asking)} | {
            "inner.thinking": False
        }

    @property
    def to_sample(self) -> str:
        is_greedy = self.unguided == "greedy" and not any(setting.gamma for setting in self.settings())
        return "method.unguided=sampled" if is_greedy else ""

    def exemplars_for(self, problem: Problem) -> Sequence[FileExemplar]:
        return shown_examples(problem, self.templates)

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        search, settings = _Search(problem, self), self.settings()
        if not problem.visible_tests:  # any program is accepted, so only an oracle asks for a second
            first = replace(settings[0], gamma=0.0)
            greedy = search if self.unguided == "greedy" else _Search(problem, replace(self, unguided="greedy"))
            yield await greedy.attempt(first, context)
            settings = [setting for setting in settings if setting != first or greedy is not search]
            settings = settings[: self.attempts and self.attempts - 1]
        for stage in _stages(settings, self.unguided == "greedy"):
            await search.prepare(stage[0], context)
            async with context.in_order(
                [partial(search.attempt, each) for each in stage], self.concurrency
            ) as attempts:
                async for attempt in attempts:
                    yield attempt


def _stages(settings: list[Setting], greedy: bool) -> Iterator[list[Setting]]:
    """Runs of attempts that may overlap. Only the first of a run writes anything that later attempts share.

    The very first attempt and the greedy replies run alone: they often pass, and then the others would be wasted.
    """
    stage: list[Setting] = []
    prepared: set[Template] = set()
    for index, setting in enumerate(settings):
        alone = index == 0 or (greedy and not setting.gamma)
        if stage and (alone or (greedy and setting.template not in prepared)):
            yield stage
            stage = []
        stage.append(setting)
        if setting.gamma:
            prepared.add(setting.template)
        if alone:
            yield stage
            stage = []
    if stage:
        yield stage


class _Search:
    """What one problem's attempts share: greedy replies and preambles by template, traces and verdicts by program."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self._problem, self._options = problem, options
        self._tests = coding.VisibleTests(problem)
        self._tracer = Tracer(problem, options, self._tests)
        self._greedy: dict[Template, Reply] = {}
        self._preambles: dict[Template, Preamble] = {}

    async def attempt(self, setting: Setting, context: Context) -> Attempt:
        trace = traces.GuidedDecoding(type="egcfg", settings=self._shown(setting), preamble="", lines=[])
        tags: dict[str, bool | int] = {"guided": setting.gamma > 0}
        try:
            if setting.gamma:
                preamble = await self._preamble(setting, context)
                decoding = GuidedDecoding(self._problem, self._options, setting, preamble, self._tracer, context)
                solution = await decoding.run(self._plain(setting))
                trace |= {"preamble": preamble.text, "lines": decoding.lines}
                flaw = flaw_of(solution.text[preamble.code_start :], function_name(self._problem))
                tags |= {"spoilt": True, flaw: True} if flaw else {"spoilt": False}
            else:
                reply = await self._unguided(setting, context)
                solution = Solution(reply.text, truncated=reply.truncated)
        except ContextOverflowError as error:  # the other template may still fit
            solution = Solution(failure="no_answer", reason=str(error))
        if not self._problem.visible_tests:
            tags["no_visible_tests"] = True
        if setting.gamma != 1:  # where the plain prompt's choice is never computed
            tags["changed_tokens"] = sum(len(line["changes"]) for line in trace["lines"])
        return (await self._tests.run(solution, context)).attempt(trace=trace, tags=tags)

    async def prepare(self, setting: Setting, context: Context) -> None:
        """Write a shared preamble outside any attempt, since one that ran ahead and is dropped counts for nothing."""
        if setting.gamma and self._options.unguided == "greedy":
            with suppress(ContextOverflowError):  # each attempt meets it again, and reports it
                await self._preamble(setting, context)

    async def _preamble(self, setting: Setting, context: Context) -> Preamble:
        plain, template = self._plain(setting), setting.template
        if self._options.unguided == "sampled":
            return (await sampled_preamble(self._problem, plain, context, self._options, setting.temperature))[0]
        if template not in self._preambles:
            self._preambles[template] = await greedy_preamble(self._problem, plain, context, self._greedy.get(template))
        return self._preambles[template]

    async def _unguided(self, setting: Setting, context: Context) -> Reply:
        plain = self._plain(setting)
        if self._options.unguided == "greedy":
            self._greedy[setting.template] = await unguided_reply(self._problem, plain, context)
            return self._greedy[setting.template]
        _, reply = await sampled_preamble(self._problem, plain, context, self._options, setting.temperature)
        sampled = replace(plain, temperature=setting.temperature, top_p=self._options.top_p)
        return reply or await context.generate(sampled)

    def _plain(self, setting: Setting) -> Request:
        # A reply that is continued line by line has no place for a thought.
        return replace(plain_request(self._problem, setting.template, self._options), thinking=False)

    def _shown(self, setting: Setting) -> dict[str, Any]:
        is_greedy = not setting.gamma and self._options.unguided == "greedy"
        return {"template": setting.template, "gamma": 0.0} if is_greedy else dict(vars(setting))
