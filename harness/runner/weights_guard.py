"""Stops a run from taking a reply of other weights than those that it began with."""

from collections.abc import Mapping
from dataclasses import replace

from ..contracts.model import Model, ModelWrapper, Reply, Request
from ..records.schema import Process, Run
from ..records.weights import Facts, changed_weights
from ..records.writer import RunFolder


class OtherWeightsError(Exception):
    """The job belongs in another run."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts


class ProcessRecord:
    """Keeps one process's entry in run.json, checked under the folder's lock against those of the others."""

    def __init__(self, folder: RunFolder, name: str, process: Process) -> None:
        self._folder, self._name = folder, name
        self._store(process)

    def notice(self, facts: Facts) -> None:
        if not facts.items() <= self.process.model.items():
            self._store(replace(self.process, model={**self.process.model, **facts}))

    def finish(self, seconds: float, solved: int) -> None:
        self._store(replace(self.process, seconds=seconds, solved=solved))

    def _store(self, process: Process) -> None:
        def with_process(run: Run) -> Run:
            if changed_weights(run, process.model):
                raise OtherWeightsError(process.model)
            return replace(run, sittings=run.sittings | {self._name: process})

        self._folder.update(with_process)
        self.process = process


class WatchedModel(ModelWrapper):
    """`role` goes before the names of its facts: "child " for a model that the method brings."""

    def __init__(self, model: Model, record: ProcessRecord, role: str = "") -> None:
        super().__init__(model)
        self._record, self._role = record, role

    async def start(self) -> Mapping[str, str]:
        facts = await self._model.start()
        self._record.notice({self._role + name: value for name, value in facts.items()})
        return facts

    async def generate(self, request: Request) -> Reply:
        reply = await self._model.generate(request)
        if reply.snapshot:
            self._record.notice({f"{self._role}snapshot": reply.snapshot})
        if reply.fingerprint and not self._role:
            seen = {*self._record.process.model.get("fingerprints", "").split(), reply.fingerprint}
            if len(seen) <= 32:  # a server that makes one up for each reply says nothing by it
                self._record.notice({"fingerprints": " ".join(sorted(seen))})
        return reply
