"""EG-CFG's prompts without its guidance: what its control samples from."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from harness import CODE_KINDS, Ability, Attempt, Context, FileExemplar, Kind, Problem, Solution

from .options import Asking
from .preambles import unguided_reply
from .templates import FILES, plain_request, shown_examples


@dataclass(frozen=True)
class Unguided(Asking):
    """One greedy reply to the first template. `best_of_n` takes the templates in turn."""

    thinking: bool = True

    version: ClassVar[int] = 1
    kinds: ClassVar[frozenset[Kind]] = CODE_KINDS
    needs: ClassVar[frozenset[Ability]] = frozenset()
    files: ClassVar[Sequence[Path]] = FILES
    to_sample: ClassVar[str] = "method=best_of_n method.n=1 method.greedy_first=false"

    @property
    def forms(self) -> list["Unguided"]:
        return [replace(self, templates=(template,)) for template in dict.fromkeys(self.templates)]

    def exemplars_for(self, problem: Problem) -> Sequence[FileExemplar]:
        return shown_examples(problem, self.templates)

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        request = replace(plain_request(problem, self.templates[0], self), thinking=self.thinking)
        reply = await unguided_reply(problem, request, context)
        yield Attempt(Solution(reply.text, truncated=reply.truncated))
