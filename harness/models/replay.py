"""Answers from a run's recorded calls, while programs really run and are graded again."""

import difflib
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..contracts.model import Ability, Reply, Request
from ..digests import digest
from ..errors import ContextOverflowError, InfrastructureError, UsageError
from ..records.reading import load, read_calls, read_run, read_samples
from ..records.writing import dump
from .keys import request_key, without_defaults


class ReplayModel:
    def __init__(self, run: Path) -> None:
        self._folder = run
        recorded = read_run(run)
        if recorded.exported:
            raise UsageError(f"{run} is an export, which holds no calls; replay the run that it was made from.")
        self._tries = {sample.try_id for sample in read_samples(run)}
        self._results: dict[tuple[str, int, str], dict[str, dict[str, Any]]] = {}
        self.identity = {"back end": "replay", "of": recorded.identity["model"], "tries": digest(sorted(self._tries))}
        self.abilities: frozenset[Ability] = frozenset(recorded.identity["abilities"])

    async def start(self) -> Mapping[str, str]:
        if not self._results:
            for call in read_calls(self._folder):
                if call.type == "model" and call.try_id in self._tries:
                    self._results.setdefault((call.id, call.sample, call.key), {})[call.place] = call.result
        return {"hardware": "replay"}

    async def generate(self, request: Request) -> Reply:
        origin = request.origin
        by_place = self._results.get((origin.problem_id, origin.sample, request_key(request)))
        if not by_place:
            raise InfrastructureError(f"This request was not recorded in {self._folder}:\n{self._difference(request)}")
        result = by_place.get(origin.place) or next(iter(by_place.values()))
        if "overflow" in result:
            raise ContextOverflowError(result["overflow"])
        return replace(load(Reply, result), reused=True)

    async def close(self) -> None:
        self._results.clear()

    def _difference(self, request: Request) -> str:
        origin = request.origin
        for call in read_calls(self._folder):
            here = (call.type, call.id, call.sample, call.place) == (
                "model",
                origin.problem_id,
                origin.sample,
                origin.place,
            )
            if here and call.try_id in self._tries:
                asked = json.loads(dump(without_defaults(request)))
                return "\n".join(
                    difflib.unified_diff(_lines(call.request), _lines(asked), "recorded", "asked", lineterm="")
                )
        return f"the recording has no call at place {origin.place} of problem {origin.problem_id}."


def _lines(request: Mapping[str, Any]) -> list[str]:
    settings = [f"{name}: {value!r}" for name, value in sorted(request.items()) if name not in ("messages", "prefill")]
    turns = [f"[{message['role']}] {message['content']}" for message in request["messages"]]
    return "\n".join([*settings, *turns, f"[prefill] {request.get('prefill', '')}"]).splitlines()
