"""The response cache, shared between runs."""

import json
from collections.abc import Mapping
from dataclasses import replace

import diskcache

from ..contracts.model import Model, Reply, Request
from ..digests import digest
from ..paths import response_cache_dir
from ..records.reading import load
from ..records.writing import dump
from .keys import request_key

SIZE_LIMIT = 4 * 2**30  # past this, the oldest replies go


class CachedModel:
    """A reused reply keeps its original usage and seconds, so that no method looks free."""

    def __init__(self, model: Model, *, refresh: bool = False) -> None:
        self._model = model
        self._refresh = refresh
        self._store = diskcache.Cache(response_cache_dir(), size_limit=SIZE_LIMIT)
        self.identity = model.identity
        self.abilities = model.abilities
        self._model_key = digest(self.identity)

    async def start(self) -> Mapping[str, str]:
        facts = await self._model.start()
        # Known only now, and they change replies: what "auto" came to, and where a Hub name points today.
        self._model_key = digest([self.identity, facts.get("dtype"), facts.get("revision")])
        return facts

    async def generate(self, request: Request) -> Reply:
        key = self._model_key + request_key(request)
        if not self._refresh and (stored := self._store.get(key, retry=True)):
            return replace(load(Reply, json.loads(stored)), reused=True)
        reply = await self._model.generate(request)
        self._store.set(key, dump(reply), retry=True)
        return reply

    async def close(self) -> None:
        self._store.close()
        await self._model.close()
