"""The response cache, shared between runs."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace

import diskcache

from ..contracts.model import Model, ModelWrapper, Reply, Request
from ..digests import digest
from ..paths import make_folder, response_cache_dir
from ..records.reader import load
from ..records.redaction import redacted
from ..records.weights import weight_facts
from ..records.writer import dump
from .thinking import lacked_allowance

SIZE_LIMIT = 4 * 2**30  # past this, the oldest replies go


class CachedModel(ModelWrapper):
    """A reused reply keeps its original usage and seconds, so that no method looks free.

    Each entry's tag is its time. None older than `since` is reused, nor any from before the model was `forget`-ten.
    """

    def __init__(self, model: Model, since: float = 0.0) -> None:
        super().__init__(model)
        self._store = _open()
        self._model_key = _name(model)
        self._since = max(since, self._store.get(f"since {_name(model)}", 0.0, retry=True))
        self._snapshot = ""

    async def start(self) -> Mapping[str, str]:
        facts = await self._model.start()
        # Known only now, and they change replies: what "auto" came to, and which weights a name stands for today.
        known = weight_facts(facts)
        parts = [redacted(self.identity), known.pop("dtype", None), known.pop("revision", None)]
        self._model_key = digest([*parts, *sorted(known.items())])
        self._snapshot = self._store.get(f"snapshot {self._model_key}", "", retry=True)
        return facts

    async def generate(self, request: Request) -> Reply:
        key = self._model_key + request.key
        stored, written = self._store.get(key, tag=True, retry=True)
        if stored and (written or 0.0) >= self._since:
            reply = load(Reply, json.loads(stored))
            if reply.snapshot in ("", self._snapshot) and not lacked_allowance(reply):
                return replace(reply, reused=True)
        reply = await self._model.generate(request)
        if reply.snapshot not in ("", self._snapshot):
            self._snapshot = reply.snapshot
            self._store.set(f"snapshot {self._model_key}", reply.snapshot, retry=True)
        if not request.spent_by(reply):  # the key does not hold the budget
            self._store.set(key, dump(reply), tag=time.time(), retry=True)
        return reply

    async def close(self) -> None:
        self._store.close()
        await self._model.close()


def forget(model: Model, since: float) -> None:
    """For every run, since the weights behind its name may have changed."""
    if response_cache_dir().exists():
        with _open() as store:
            store.set(f"since {_name(model)}", since, retry=True)


def _name(model: Model) -> str:
    return digest(redacted(model.identity))


def _open() -> diskcache.Cache:
    folder = make_folder(response_cache_dir(), "set HARNESS_CACHE to a folder you can write to, or add cache=false")
    return diskcache.Cache(folder, size_limit=SIZE_LIMIT)
