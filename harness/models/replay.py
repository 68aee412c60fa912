"""Answers from a run's recorded calls, while programs really run and are graded again."""

import difflib
import json
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..contracts.model import Ability, Model, ModelWrapper, Reply, Request
from ..contracts.traits import Traits
from ..digests import digest, without_defaults
from ..errors import ContextOverflowError, FilteredError, InfrastructureError, UsageError
from ..records.reader import load, read_calls, read_run, read_samples, solving_run
from ..records.schema import Call
from ..records.writer import dump
from .thinking import lacked_allowance


class Recording:
    """The model calls behind a run's samples."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def tries(self) -> set[str]:
        return {sample.try_id for sample in read_samples(self.folder)}

    def calls(self) -> Iterator[Call]:
        return (call for call in read_calls(self.folder, self.tries.__contains__) if call.type == "model")

    def reply(self, request: Request) -> Reply | None:
        origin = request.origin
        by_place = self._results.get((origin.problem_id, origin.sample, request.key))
        if not by_place:
            # A model that never thinks answers alike with thinking on and off.
            reply = None if request.thinking else self.reply(replace(request, thinking=True))
            return None if reply is None or reply.thought else reply
        result = by_place.get(origin.place) or next(iter(by_place.values()))
        if "overflow" in result:
            raise ContextOverflowError(result["overflow"])
        if "filtered" in result:
            raise FilteredError(result["filtered"])
        return replace(load(Reply, result), reused=True)

    @cached_property
    def _results(self) -> dict[tuple[str, int, str], dict[str, dict[str, Any]]]:
        results: dict[tuple[str, int, str], dict[str, dict[str, Any]]] = {}
        for call in self.calls():
            results.setdefault((call.id, call.sample, call.key), {})[call.place] = call.result
        return results


class Unfinished(Recording):
    """The calls of the tries that were cut short, which a resume need not pay for again."""

    def __init__(self, folder: Path, finished: Container[str]) -> None:
        super().__init__(folder)
        self._finished = finished

    def calls(self) -> Iterator[Call]:
        calls = read_calls(self.folder, lambda try_id: try_id not in self._finished)
        with suppress(UsageError):  # what follows a damaged line is asked for again
            yield from (call for call in calls if call.type == "model" and "text" in call.result)


class NotRecordedError(InfrastructureError):
    def __init__(self, recording: Recording, request: Request) -> None:
        self._recording, self._request = recording, request

    def __str__(self) -> str:
        """Made only when asked for, since it reads the recording again."""
        origin = self._request.origin
        difference = f"the recording has no call at place {origin.place} of problem {origin.problem_id}."
        for call in self._recording.calls():
            if (call.id, call.sample, call.place) == (origin.problem_id, origin.sample, origin.place):
                asked = json.loads(dump(without_defaults(self._request)))
                lines = difflib.unified_diff(_lines(call.request), _lines(asked), "recorded", "asked", lineterm="")
                difference = "\n".join(lines)
                break
        return f"This request was not recorded in {self._recording.folder}:\n{difference}"


class ReplayModel:
    traits = Traits(offline=True)

    def __init__(self, run: Path) -> None:
        recorded = read_run(run)
        if recorded.exported:
            raise UsageError(f"{run} is an export, which holds no calls; replay the run that it was made from.")
        self._recording = Recording(solving_run(run))
        tries = digest(sorted(self._recording.tries))
        self.identity = {"back end": "replay", "of": recorded.identity["model"], "tries": tries}
        self.abilities: frozenset[Ability] = frozenset(recorded.identity["abilities"])

    async def start(self) -> Mapping[str, str]:
        return {"hardware": "replay"}

    async def generate(self, request: Request) -> Reply:
        if reply := self._recording.reply(request):
            return reply
        raise NotRecordedError(self._recording, request)

    async def close(self) -> None:
        self._recording = Recording(self._recording.folder)


class ReusingModel(ModelWrapper):
    """Asks `model` only what none of the recordings can answer."""

    def __init__(self, model: Model, recordings: Sequence[Recording]) -> None:
        super().__init__(model)
        self._recordings = recordings

    async def generate(self, request: Request) -> Reply:
        for recording in self._recordings:
            with suppress(UsageError):  # damage in another run must not stop this one
                if (reply := recording.reply(request)) and not lacked_allowance(reply):
                    return reply
        return await self._model.generate(request)


def _lines(request: Mapping[str, Any]) -> list[str]:
    settings = [f"{name}: {value!r}" for name, value in sorted(request.items()) if name not in ("messages", "prefill")]
    turns = [f"[{message['role']}] {message['content']}" for message in request["messages"]]
    return "\n".join([*settings, *turns, f"[prefill] {request.get('prefill', '')}"]).splitlines()
