"""The run that a candidate is held to, and what makes a comparison with it mean nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..digests import digest
from ..errors import UsageError
from ..records.account import Account
from ..records.reader import read_samples
from ..records.schema import Key, Sample
from ..text import plural


class Posed(NamedTuple):
    """Fingerprints of a problem: all that a method saw, and its question with its answer, which exports lack."""

    whole: str
    essence: str

    @classmethod
    def of(cls, problem_digest: str, question: str, reference: str | None) -> "Posed":
        return cls(problem_digest, digest([question, reference]) if question else "")


class Graded(NamedTuple):
    id: str
    sample: int
    task: str
    status: str
    correct: bool
    correct_strict: bool | None
    posed: Posed

    @classmethod
    def of(cls, sample: Sample) -> "Graded":
        posed = Posed.of(sample.problem_digest, sample.question, sample.reference)
        return cls(*sample.key, sample.task, sample.status, bool(sample.correct), sample.correct_strict, posed)


class Baseline:
    """It holds what the report counts, and the problems of every finished command."""

    def __init__(self, folder: Path) -> None:
        account = Account.read(folder)
        self.folder, self.run = folder, account.run
        if account.lost:
            raise UsageError(
                f"The baseline {folder} has lost {account.lost:,} of its "
                f"{plural(account.lost + len(account.marks), 'sample')}; restore its samples.jsonl, or make it again."
            )
        if all(mark.correct is None for mark in account.marks.values()):
            raise UsageError(f"The baseline {folder} has no graded sample; finish that run, or name another.")
        finished = [result for result in map(account.asked_by, self.run.selections) if result.complete]
        if not finished:
            raise UsageError(f"The baseline {folder} is unfinished; resume that run, or name another.")
        self.notes = list(dict.fromkeys(note for result in account.results or finished for note in result.notes))
        keys = {key for result in (*account.results, *finished) for key in result.keys}
        self.samples: dict[Key, Graded] = {
            each.key: Graded.of(each) for each in read_samples(folder) if each.key in keys
        }
        self.depths = {problem_id: index + 1 for problem_id, index in sorted(self.samples)}

    def require_same_problems(self, bench: str, problems: Mapping[str, Posed]) -> None:
        """Equal ids mean little: any two files have a row 7. A new instruction or a few mended questions may pass."""
        if bench != self.run.bench:
            raise UsageError(
                f"The baseline's benchmark is {self.run.bench} and the candidate's {bench}; name runs that share it."
            )
        shared = {each.id: (each.posed, problems[each.id]) for each in self.samples.values() if each.id in problems}
        others = [
            problem_id
            for problem_id, (old, new) in shared.items()
            if old.whole != new.whole and not (old.essence and old.essence == new.essence)
        ]
        if 2 * len(others) > len(shared):
            raise UsageError(
                f"{len(others):,} of the baseline's {plural(len(shared), 'problem')} are other problems in the "
                f"candidate, such as {others[0]!r}; compare runs on the same data."
            )
