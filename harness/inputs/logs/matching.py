"""Finds the problem that a logged reply answers, by its text: other tools number problems in their own ways."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...contracts.problems import Benchmark, Catalog
from ...digests import digest
from ...grouping import grouped
from ..alignment import all_given, normalised
from .logged import Logged

_RUN = 6  # tokens by which a statement is looked up


class Matcher:
    def __init__(self, benchmark: Benchmark, catalog: Catalog) -> None:
        self._benchmark = benchmark
        ids = (problem_id for own in catalog.tasks.values() for problem_id in own)
        self._ids = grouped(ids, lambda problem_id: normalised(benchmark.problem(problem_id).statement))
        self._known: dict[tuple[str, str], str | None] = {}
        self._first: dict[str, Logged] = {}
        self._uses: Counter[str] = Counter()

    def id_of(self, logged: Logged) -> str | None:
        key = logged.item, digest(logged.texts)
        if key not in self._known:
            self._known[key] = self._find(logged)
        return self._known[key]

    def _find(self, logged: Logged) -> str | None:
        statement = next(filter(self._ids.__contains__, map(normalised, logged.texts)), None)
        is_exact = statement is not None
        if not (statement := statement or next(filter(None, map(self._quoted, logged.texts)), None)):
            return None
        found = self._among(self._ids[statement], logged)
        self._uses[found] += 1
        first = self._first.setdefault(found, logged)
        if not is_exact and first.texts != logged.texts:
            raise logged.place.error(
                f"this and {first.place.place} both quote the problem {found!r}, in different prompts; "
                "give each prompt a file of its own, and check that bench= is the benchmark that was run"
            )
        return found

    def _among(self, ids: Sequence[str], logged: Logged) -> str:
        """Problems with one statement may differ in their tests or input, or be true repeats."""
        if len(ids) == 1:
            return ids[0]
        words = set(" ".join(map(normalised, logged.texts)).split())

        def fit(problem_id: str) -> tuple[float, bool, int, bool]:
            problem = self._benchmark.problem(problem_id)
            own = set(normalised(f"{problem.context}\n{all_given(problem)}").split())
            same_number = logged.item.rpartition("/")[2] == problem_id.rpartition("/")[2]
            return -len(own - words), problem.task in logged.item, -self._uses[problem_id], same_number

        return max(ids, key=fit)

    def _quoted(self, text: str) -> str | None:
        """The last that the text holds whole, since examples come before the question."""
        text = normalised(text)
        anchors = {None, *_runs(text)} & self._by_anchor.keys()
        quoted = (statement for anchor in anchors for statement in self._by_anchor[anchor] if statement in text)
        return max(quoted, key=lambda statement: (text.rfind(statement) + len(statement), len(statement)), default=None)

    @cached_property
    def _by_anchor(self) -> dict[int | None, list[str]]:
        """Each statement under its rarest run of tokens, so that a prompt is compared with only a few."""
        counts = Counter(run for statement in self._ids for run in _runs(statement))
        return grouped(self._ids, lambda statement: min(_runs(statement), key=counts.__getitem__, default=None))


def _runs(text: str) -> Iterator[int]:
    tokens = text.split()
    return map(hash, zip(*(tokens[start:] for start in range(_RUN)), strict=False))
