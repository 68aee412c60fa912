"""Problems generated from a seed, so that no model was trained on them."""

import random
from dataclasses import dataclass
from functools import cache

from harness import (
    Catalog,
    Environment,
    Exemplar,
    Problem,
    Sandbox,
    Solution,
    Traits,
    UsageError,
    Verdict,
    derive_seed,
    digest,
    replies,
)

from . import long, short
from .items import Item, read_data

VERSION = 1
"""Raise it when a generator's output changes."""

BOUNDS = {"size": (3, 50), "length": (1_000, 1_000_000), "count": (1, 100_000)}
TASKS = short.TASKS | long.TASKS


@dataclass(frozen=True)
class Fresh:
    size: int = 6
    length: int = 4000
    count: int = 250
    seed: int = 0

    grader_version = f"{VERSION}.{replies.VERSION}"
    environment = Environment()
    traits = Traits(size_option="size")

    def __post_init__(self) -> None:
        for option, (least, most) in BOUNDS.items():
            if not least <= (value := getattr(self, option)) <= most:
                raise UsageError(f"bench.{option}={value} is out of range; choose a number from {least} to {most}.")

    def load(self) -> Catalog:
        # `count` is left out: a problem depends on its id alone, and the runner hashes the ids itself.
        identity = {
            "version": VERSION,
            "size": self.size,
            "length": self.length,
            "seed": self.seed,
            "text": digest([read_data("tasks"), read_data("vocabulary")]),
        }
        return Catalog(
            tasks={task: [f"{task}/{index}" for index in range(self.count)] for task in TASKS},
            kind="question",
            digest=digest(identity),
            identity=identity,
            default_tasks=tuple(short.TASKS),
        )

    def problem(self, problem_id: str) -> Problem:
        task = problem_id.partition("/")[0]
        item = self._item(problem_id)
        return Problem(
            id=problem_id,
            task=task,
            kind="question",
            statement=item.question,
            instruction=read_data("tasks")[task]["instruction"],
            context=item.context,
            answer_format=read_data("tasks")[task]["answer_format"],
            family=f"fresh/{task}",
            library=_library(),
        )

    def reference(self, problem_id: str) -> str:
        return self._item(problem_id).answer

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return replies.grade_answer(problem, solution, self.reference(problem.id))

    def _item(self, problem_id: str) -> Item:
        task, _, index = problem_id.partition("/")
        rng = random.Random(derive_seed("fresh", self.seed, problem_id))
        if task in long.TASKS:
            return long.TASKS[task](rng, self.length)
        generate, outcomes = short.TASKS[task]
        outcome = self._outcome(task, int(index), outcomes)
        shown = {exemplar.question for exemplar in _library()[f"fresh/{task}"]}
        while (item := generate(rng, self.size, outcome)).question in shown:
            pass
        return item

    def _outcome(self, task: str, index: int, outcomes: int) -> int:
        """Each block of `outcomes` problems has every answer once, shuffled so that the id does not tell which."""
        block, place = divmod(index, outcomes)
        rng = random.Random(derive_seed("outcomes", self.seed, self.size, task, block))
        return rng.sample(range(outcomes), outcomes)[place]


@cache
def _library() -> dict[str, tuple[Exemplar, ...]]:
    return {
        f"fresh/{task}": tuple(Exemplar(**entry) for entry in read_data("tasks")[task]["exemplars"])
        for task in short.TASKS
    }
