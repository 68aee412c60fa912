"""Whether outputs belong to the problems that their ids name. Numbered from 1 instead of 0, they would all be wrong."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from ..contracts.problems import Benchmark, Catalog, Problem, Solution
from ..errors import UsageError
from ..replies import folded, read_answer
from .outputs import RecordedOutput, read_outputs
from .rows import Row
from .shifts import Shift, plain_shift

_READ_CHARACTERS = 50_000  # from the end of a text
_MOST_SEARCHES = 40  # for the problem that a row asks instead; each reads a whole task
_TOKEN = re.compile(r"[a-z]+|\d+|\S")


def read_aligned_outputs(path: Path, benchmark: Benchmark, catalog: Catalog) -> dict[str, list[RecordedOutput]]:
    outputs = read_outputs(path, {problem_id for ids in catalog.tasks.values() for problem_id in ids})
    require_aligned(path, benchmark, catalog, outputs)
    return outputs


def require_aligned(
    path: Path, benchmark: Benchmark, catalog: Catalog, outputs: Mapping[str, Sequence[RecordedOutput]]
) -> None:
    check = _Check(path, benchmark, catalog, outputs)
    check.ids([problem_id for ids in catalog.tasks.values() for problem_id in ids])
    if not check.questions():
        check.replies()


class _Check:
    def __init__(
        self, path: Path, benchmark: Benchmark, catalog: Catalog, outputs: Mapping[str, Sequence[RecordedOutput]]
    ) -> None:
        self.path, self.benchmark, self.catalog, self.outputs = path, benchmark, catalog, outputs
        self.order = sorted((problem_id for ids in catalog.tasks.values() for problem_id in ids), key=_numbered)
        self.problem: Callable[[str], Problem] = cache(benchmark.problem)
        self.statement = cache(lambda problem_id: normalised(self.problem(problem_id).statement))

    def ids(self, known: Sequence[str]) -> None:
        if not (unknown := self.outputs.keys() - known):
            return
        first = min(unknown, key=lambda problem_id: self.outputs[problem_id][0].line)
        fix = f"ids here look like {known[0]!r}"
        given, numbered = set(map(_numbered, self.outputs)), set(map(_numbered, known))
        for step, verb in ((-1, "subtract 1 from"), (1, "add 1 to")):
            if len(given) > 1 and all((stem, number + step) in numbered for stem, number in given):
                fix = f"ids here start at {self._first_like(first)!r}, so if the file's are shifted, {verb} each"
        raise self._error(self.outputs[first][0], f"there is no problem {first[:80]!r}; {fix}")

    def questions(self) -> bool:
        """Whether every id is proved by the question beside it."""
        asked = {(id_, output.asked): output for id_, outputs in self.outputs.items() for output in reversed(outputs)}
        uses = Counter(text for _, text in asked)
        doubtful = [
            (problem_id, output, spaced)
            for (problem_id, text), output in asked.items()
            if text and self.statement(problem_id) not in (spaced := normalised(text))
        ]
        for problem_id, output, spaced in doubtful[:: len(doubtful) // _MOST_SEARCHES + 1]:
            if other := self._asked_instead(problem_id, spaced):
                raise self._error(
                    output, f"the question is that of {other!r}, not of {problem_id!r}; {self._fix(problem_id, other)}"
                )
        # A question may have been reworded or laid out anew, so from here on it need only resemble its problem's.
        pairs = {problem_id: _pairs(spaced) for problem_id, _, spaced in doubtful}
        own_pairs = cache(lambda problem_id: _pairs(self.statement(problem_id)))
        if shift := plain_shift(self.order, pairs, lambda id_, other: _shared(pairs[id_], own_pairs(other))):
            raise self._shifted(shift, "questions")
        for problem_id, output, spaced in doubtful:
            is_a_question = len(output.asked.split()) >= 5 and uses[output.asked] == 1  # and no name or system prompt
            shown = (own_pairs(problem_id), _pairs(normalised(self.problem(problem_id).context)))
            if is_a_question and max(_shared(_pairs(spaced), part) for part in shown) < 0.25:
                raise self._error(
                    output,
                    f"the question is not that of {problem_id!r} ({self.problem(problem_id).statement[:60]!r}); check "
                    "the benchmark, its split and the ids, or drop the field if you reworded the questions",
                )
        return not doubtful and "" not in uses and len(uses) > len(asked) / 2

    def replies(self) -> None:
        """Right answers betray a shift, and so do the names and numbers that even a wrong reply repeats."""
        texts = {problem_id: outputs[0].text for problem_id, outputs in self.outputs.items()}
        if self.catalog.kind == "question":
            answers = {problem_id: self._answer(problem_id, text) for problem_id, text in texts.items()}
            expected = cache(lambda problem_id: self._answer(problem_id, self.benchmark.reference(problem_id) or ""))
            answered = [problem_id for problem_id, answer in answers.items() if answer is not None]
            if shift := plain_shift(self.order, answered, lambda id_, other: answers[id_] == expected(other)):
                raise self._shifted(shift, "answers")
        words = {problem_id: _words(text) for problem_id, text in texts.items()}
        uses = Counter(word for found in words.values() for word in found)
        rare = {id_: {word for word in found if uses[word] <= max(2, len(words) / 10)} for id_, found in words.items()}
        given = cache(lambda problem_id: _words(all_given(self.problem(problem_id))))
        if shift := plain_shift(self.order, rare, lambda id_, other: max(0, len(rare[id_] & given(other)) - 1)):
            raise self._shifted(shift, "outputs")

    def _answer(self, problem_id: str, reply: str) -> str | None:
        return read_answer(self.problem(problem_id), Solution(reply))

    def _asked_instead(self, problem_id: str, text: str) -> str | None:
        """The last problem that the text quotes whole, unless that is an example ahead of its own."""
        own = self.statement(problem_id)
        quoted = [
            (text.rfind(statement) + len(statement), len(statement), other)
            for other in self.catalog.tasks[self.problem(problem_id).task]
            if (statement := self.statement(other)) in text and statement not in own
        ]
        if not quoted:
            return None
        end, _, other = max(quoted)
        only_its_own = _pairs(own) - _pairs(self.statement(other))
        return other if 2 * len(only_its_own & _pairs(text[end:])) <= len(only_its_own) else None

    def _shifted(self, shift: Shift, evidence: str) -> UsageError:
        return self._error(
            self.outputs[shift.example][0],
            f"the ids look shifted: {shift.example!r} fits {shift.meant!r}, and {shift.fits} of {shift.rows} "
            f"{evidence} fit that neighbour where {shift.own_fits} fit their own problem; "
            + self._fix(shift.example, shift.meant),
        )

    def _fix(self, given: str, meant: str) -> str:
        (stem, number), (meant_stem, meant_number) = _numbered(given), _numbered(meant)
        if stem != meant_stem or not 0 < abs(step := meant_number - number) <= 2:
            return "give each output the id of its problem"
        change = f"add {step} to" if step > 0 else f"subtract {-step} from"
        return f"ids here start at {self._first_like(given)!r}, so {change} each shifted id"

    def _first_like(self, problem_id: str) -> str:
        return next(other for other in self.order if _numbered(other)[0] == _numbered(problem_id)[0])

    def _error(self, output: RecordedOutput, cause_and_fix: str) -> UsageError:
        return Row(self.path, output.line, {}, output.unit).error(cause_and_fix)


def _numbered(problem_id: str) -> tuple[str, int]:
    """Ids without a number are all alike, so that sorting leaves them in the benchmark's order."""
    stem = problem_id.rstrip("0123456789")
    return (stem, int(problem_id[len(stem) :][-18:])) if stem != problem_id else ("", -2)


def normalised(text: str) -> str:
    """Alike whatever its case, spacing and typography."""
    return f" {' '.join(_TOKEN.findall(folded(text[-_READ_CHARACTERS:])))} "


def _pairs(spaced: str) -> set[tuple[str, str]]:
    return set(pairwise(token for token in spaced.split() if token.isalnum()))


def _shared(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


def _words(text: str) -> set[str]:
    """Names in code count whole and in their parts."""
    text = text[-_READ_CHARACTERS:].casefold()
    return {*re.findall(r"\w+", text), *re.findall(r"[^\W_]+", text)}


def all_given(problem: Problem) -> str:
    return "\n".join([problem.statement, problem.entry_point, *(case.source for case in problem.visible_tests)])
