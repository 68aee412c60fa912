"""The few-shot examples that methods show: worked replies, and programs for the same questions."""

import ast
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from harness import Exemplar, FileExemplar, Problem, UsageError, derive_seed

from .inliner import inline

__all__ = ["FOLDER", "ProgramExemplar", "file_examples", "program_examples", "worked_examples"]

FOLDER = Path(__file__).parent
GENERAL = "general"
CROSS_TASK_SHOTS = 3

T = TypeVar("T")
Part = Literal["answer", "reasoning", "program"]


@dataclass(frozen=True)
class ProgramExemplar:
    question: str
    program: str  # ends by assigning `answer`; a semantic step calls an undefined function
    simulated: tuple[Any, ...]  # the value of each semantic step, in execution order
    answer: str
    place: str = ""  # the file and line of one that the user gave

    @property
    def inlined(self) -> str:
        """The program in pure Python, with the values of its semantic steps written in."""
        return inline(self.program, self.simulated)


def worked_examples(problem: Problem, shots: int | None) -> tuple[Exemplar, ...]:
    """The problem's own examples, or the general set when it has none. `shots=None` means all."""
    return _first(problem.exemplars or _general_questions(), shots, problem)


def program_examples(
    problem: Problem, shots: int | None, cross_task: bool = False, seed: int = 0
) -> tuple[ProgramExemplar, ...]:
    """Programs for the problem's own examples, or with `cross_task` one from each of `shots` other families.

    The general set stands in when there are none of its own, or too few other families.
    """
    if own := _own(problem):
        found = tuple(ProgramExemplar(e.question, e.program, e.simulated, e.answer, e.place) for e in own)
    elif cross_task:
        shots = CROSS_TASK_SHOTS if shots is None else shots
        found = _one_from_each_other_family(problem, seed)
        if len(found) < shots and len(found) < len(_general_programs()):
            found = ()
    else:
        found = _programs(problem.family, problem.exemplars)
    return _first(found or _general_programs(), shots, problem)


def file_examples(problem: Problem, shots: int | None, part: Part) -> tuple[FileExemplar, ...]:
    """For a method's `exemplars_for`: those whose `part` it shows, with their other parts too."""
    if problem.kind != "question":
        return ()
    if own := _first(_own(problem), shots, problem) if _own(problem) else ():
        for example in own:
            _require(example, part)
        return own
    worked, programs = worked_examples(problem, None), program_examples(problem, None)
    reasonings = {each.question: each.reasoning for each in (*worked, *_general_questions())}
    code = {each.question: (each.program, each.simulated) for each in programs}
    shown: tuple[Exemplar | ProgramExemplar, ...] = programs if part == "program" else worked
    return tuple(
        FileExemplar(each.question, each.answer, reasonings[each.question], *code.get(each.question, ("", ())))
        for each in _first(shown, shots, problem)
    )


def _own(problem: Problem) -> tuple[FileExemplar, ...]:
    return tuple(each for each in problem.exemplars if isinstance(each, FileExemplar) and each.place)


def _require(example: FileExemplar, part: Part) -> None:
    if not getattr(example, part).strip():
        raise UsageError(f'{example.place}: this method shows an exemplar\'s "{part}"; add it.')
    if part != "program":
        return
    try:
        tree = ast.parse(example.program)
        inline(example.program, example.simulated)
    except SyntaxError as error:
        raise UsageError(f"{example.place}: line {error.lineno} of the program is broken ({error.msg}).") from None
    except (StopIteration, KeyError, ValueError, TypeError, RecursionError, MemoryError):
        raise UsageError(
            f'{example.place}: "simulated" needs a value for each step with ret_type, and such a step stands at the '
            "top level, or directly in a loop over a variable that holds a literal list or dict."
        ) from None
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    if all(node.id != "answer" for node in names):
        raise UsageError(f"{example.place}: the program must assign `answer`, which each method renames as it needs.")


def _first(examples: tuple[T, ...], shots: int | None, problem: Problem) -> tuple[T, ...]:
    if shots is not None and not 0 <= shots <= len(examples):
        raise UsageError(
            f"Task {problem.task} has {len(examples)} exemplars, not {shots}; "
            f"set method.shots to a number from 0 to {len(examples)}."
        )
    return examples[:shots]


def _one_from_each_other_family(problem: Problem, seed: int) -> tuple[ProgramExemplar, ...]:
    # The draw ignores the problem's id, so that a whole family shares one prompt prefix.
    rng = random.Random(derive_seed("cross-task", seed, problem.family))
    others = [_programs(name, problem.library[name]) for name in sorted(problem.library) if name != problem.family]
    drawn = [rng.choice(programs) for programs in others if programs]
    rng.shuffle(drawn)
    return tuple(drawn)


@cache
def _programs(family: str, official: tuple[Exemplar, ...]) -> tuple[ProgramExemplar, ...]:
    """Join a family's programs with its questions, which belong to the benchmark."""
    if not official or family not in _families():
        return ()
    return tuple(
        _join(entry, official[entry["official"]]) for entry in _entries(family) if entry["official"] < len(official)
    )


@cache
def _general_questions() -> tuple[Exemplar, ...]:
    return tuple(Exemplar(entry["question"], entry["answer"], entry["reasoning"]) for entry in _entries(GENERAL))


@cache
def _general_programs() -> tuple[ProgramExemplar, ...]:
    return tuple(map(_join, _entries(GENERAL), _general_questions()))


def _join(entry: dict[str, Any], worked: Exemplar) -> ProgramExemplar:
    return ProgramExemplar(worked.question, entry["program"], tuple(entry.get("simulated", ())), worked.answer)


@cache
def _families() -> frozenset[str]:
    return frozenset(path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.yaml")) - {GENERAL}


@cache
def _entries(family: str) -> tuple[dict[str, Any], ...]:
    return tuple(yaml.load((FOLDER / f"{family}.yaml").read_bytes(), yaml.CSafeLoader))
