"""The prompts and exemplars that the user's files put in place of a method's own."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..contracts.config import Options
from ..contracts.method import Method
from ..contracts.problems import Catalog, FileExemplar, Problem
from ..digests import digest, without_defaults
from ..errors import UsageError
from ..prompts import Prompts, Templates, prompts_at
from .instantiate import resolve
from .objects import OBJECT

OPTIONS = ("prompts", "exemplars")


def set_apart(method: Options) -> tuple[Options, dict[str, Path]]:
    """The method's own options, and the files. A class that has an option of such a name keeps it."""
    given = [name for name in OPTIONS if name in method]
    if given and OBJECT not in method:
        parameters = inspect.signature(resolve(method.get("_target_"), "method.")).parameters
        given = [name for name in given if name not in parameters]
    files = {name: Path(str(method[name])).expanduser() for name in given if method[name] is not None}
    return {name: value for name, value in method.items() if name not in given}, files


def prompts_of(method: Method) -> list[Prompts]:
    return [*dict.fromkeys(filter(None, map(prompts_at, method.files)))]


def exemplars_of(method: Method, problem: Problem) -> Sequence[FileExemplar]:
    shown: Sequence[FileExemplar] = method.exemplars_for(problem) if hasattr(method, "exemplars_for") else ()
    return shown


@dataclass(frozen=True)
class Replacements:
    templates: Mapping[Path, Templates] = field(default_factory=dict)
    exemplars: Mapping[str, tuple[FileExemplar, ...]] = field(default_factory=dict)  # by task; "" serves the rest
    identity: Mapping[str, str] = field(default_factory=dict)  # what they say, however it is saved

    @classmethod
    def read(cls, files: Mapping[str, Path], method: Method, catalog: Catalog) -> "Replacements":
        from ..inputs.own_exemplars import read_exemplars
        from ..inputs.own_prompts import read_prompts

        found, said = cls(), dict[str, Any]()
        if "prompts" in files:
            if not (ours := prompts_of(method)):
                raise UsageError("Option method.prompts has no effect, as the method's `files` hold no `Prompts`.")
            templates, said["prompts"] = read_prompts(files["prompts"], ours)
            found = replace(found, templates=templates)
        if "exemplars" in files:
            found = replace(found, exemplars=read_exemplars(files["exemplars"], catalog.tasks))
            said["exemplars"] = {task: list(map(without_defaults, own)) for task, own in found.exemplars.items()}
        return replace(found, identity={name: digest(texts) for name, texts in said.items()})

    def shown(self, problem: Problem) -> Problem:
        own = self.exemplars.get(problem.task) or self.exemplars.get("")
        return replace(problem, library={**problem.library, problem.family: own}) if own else problem

    def check_exemplars(self, method: Method, problems: Iterable[Problem]) -> list[Problem]:
        """Returns one problem for each task that shows any of them."""
        asked = {" ".join(each.question.split()): each for own in self.exemplars.values() for each in own}
        firsts: dict[str, Problem] = {}
        for problem in problems:
            firsts.setdefault(problem.task, problem)
            own = asked.get(" ".join(problem.statement.split()))
            if own and all(own.question != official.question for official in problem.exemplars):
                raise UsageError(f"{own.place}: this is the benchmark's problem {problem.id}; choose another question.")
        shown = map(self.shown, firsts.values())
        return [problem for problem in shown if any(exemplar.place for exemplar in exemplars_of(method, problem))]
