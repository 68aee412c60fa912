"""Replies made elsewhere, standing in for a model so that `score` needs no second grading path."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..contracts.model import Ability, Reply, Request
from ..contracts.problems import Benchmark, Catalog
from ..contracts.traits import Traits
from ..digests import digest
from ..errors import UsageError

if TYPE_CHECKING:
    from ..inputs.outputs import TheirVerdict

REFERENCE = "reference"
# A run's hash is part of the record format, so it cannot follow the fields of `Reply`.
_HASHED_BESIDE = {"reasoning": "", "seconds": 0.0, "token_ids": (), "changes": (), "notes": (), "reused": False} | {
    "usage": dict.fromkeys(("prompt", "cached", "generated", "cost"))
}


class RecordedModel:
    abilities: frozenset[Ability] = frozenset()
    traits = Traits(offline=True, imported=True)

    def __init__(self, replies: Mapping[str, Sequence[Reply]]) -> None:
        self.replies = replies
        self.notes: Sequence[str] = ()
        self.verdicts: Mapping[tuple[str, int], Mapping[str, TheirVerdict]] = {}  # of the tool that logged them
        self.counts = {problem_id: len(samples) for problem_id, samples in replies.items()}
        hashed = {
            problem_id: [_HASHED_BESIDE | {"text": reply.text, "finish": reply.finish} for reply in samples]
            for problem_id, samples in replies.items()
        }
        self.identity = {"back end": "recorded", "outputs": digest(hashed)}

    @classmethod
    def from_file(
        cls, path: Path, benchmark: Benchmark, catalog: Catalog, requests: Path | None = None
    ) -> "RecordedModel":
        from ..inputs.logs import read_replies

        outputs, notes = read_replies(path, requests, benchmark, catalog)
        model = cls(
            {id_: [Reply(row.text, "length" if row.truncated else "end") for row in outputs[id_]] for id_ in outputs}
        )
        rows = (((id_, index), row) for id_, own in outputs.items() for index, row in enumerate(own))
        model.notes, model.verdicts = notes, {key: row.verdicts for key, row in rows if row.verdicts}
        return model

    @classmethod
    def from_references(cls, benchmark: Benchmark, catalog: Catalog) -> "RecordedModel":
        references = {id_: benchmark.reference(id_) for ids in catalog.tasks.values() for id_ in ids}
        replies = {problem_id: [Reply(text)] for problem_id, text in references.items() if text is not None}
        if not replies:
            raise UsageError("This benchmark's data has no reference solutions; give a file with outputs=FILE.")
        return cls(replies)

    async def start(self) -> Mapping[str, str]:
        return {"hardware": "recorded elsewhere"}

    async def generate(self, request: Request) -> Reply:
        if request.origin.place != "/0":
            raise UsageError(
                "This method asks for more than the one reply that an output holds; "
                "score with direct, cot, pot, pal or coc method.variant=python."
            )
        return self.replies[request.origin.problem_id][request.origin.sample]

    async def close(self) -> None:
        pass
