"""HTTP through the `openai` SDK, and what each failure means for a run."""

import asyncio
import json
import os
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2
import openai
from pydantic import ValidationError

from ...errors import ContextOverflowError, InfrastructureError, UsageError
from ...redaction import scrubbed, without_keys
from .wire import NEUTRAL_EXTENSIONS, Answer, Completion, Counts, ListedModel, Listing

_DISPENSABLE = (
    *("stop", "logit_bias", "seed", "presence_penalty", "frequency_penalty", "return_tokens_as_token_ids"),
    *NEUTRAL_EXTENSIONS,
)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|(prompt|input) is too long", re.I)
_LONGEST_COMPLAINT = 300
# Where `created` is the time of the request, it says nothing about the weights.
_LIST_THE_CLOCK = ("vllm", "llamacpp", "sglang")
_CLOCK_SECONDS = 5


class _RefusedError(Exception):
    """The server understood the request, and will never accept it."""


class Connection:
    def __init__(self, url: str, name: str, *, concurrency: int, retries: int, timeout: float) -> None:
        self._url, self._name = url, name
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has; set it again.")
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=retries,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            # The SDK's default transport looks through all its connections twice a request.
            http_client=openai.DefaultAioHttpClient(limits=httpx2.Limits(max_connections=concurrency)),
        )
        self._slots = asyncio.Semaphore(concurrency)
        self._unsupported: set[str] = set()
        self._has_answered = False

    async def describe(self) -> dict[str, str]:
        """Facts for the record. Most servers refuse a wrong name when asked, but llama.cpp answers to any."""
        listed, now = await self._models()
        for model in listed:
            if self._name in (model.id, *model.aliases):
                is_clock = model.owned_by in _LIST_THE_CLOCK or not isinstance(model.created, int | float)
                created = None if is_clock or abs(model.created - now) < _CLOCK_SECONDS else model.created
                facts = {"served by": model.owned_by, "root": model.root, "size": model.size, "created": created}
                return {name: _shown(value) for name, value in facts.items() if value}
        if any(model.owned_by == "llamacpp" for model in listed):
            names = ", ".join(repr(model.id) for model in listed)
            raise UsageError(f"The server at {self._url} has no model {self._name!r}; set model.name to {names}.")
        return {}

    async def _models(self) -> tuple[list[ListedModel], float]:
        """With the server's time. Empty where the server does not say."""
        try:
            response = await self._client.get("/models", cast_to=httpx2.Response, options={"max_retries": 1})
            date = parsedate_tz(response.headers.get("date"))
            return Listing.model_validate(_json(response)).data, mktime_tz(date) if date else time.time()
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise self._failure(error) from None
        except (openai.APIStatusError, ValidationError):
            pass  # A key may be good for generating and not for listing, so only a request can tell.
        return [], 0.0

    async def complete(self, path: str, body: Mapping[str, Any]) -> Answer:
        """Leaves out a dispensable field that the server refuses by name, and remembers it if that helped."""
        async with self._slots:
            left_out = set(self._unsupported)
            while True:
                sent = {name: value for name, value in body.items() if name not in left_out}
                try:
                    answer = await self._post(path, sent)
                except _RefusedError as refusal:
                    left_out.add(self._culprit(str(refusal), sent))
                else:
                    self._unsupported |= left_out
                    self._has_answered = True
                    return answer

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, path: str, body: Mapping[str, Any]) -> Answer:
        try:
            response = await self._client.post(path, body={"model": self._name, **body}, cast_to=httpx2.Response)
            completion = Completion.model_validate(_json(response))
        except openai.APIError as error:
            raise self._failure(error) from None  # the SDK's error holds the key
        except ValidationError as error:
            why = error.errors()[0]
            place = ".".join(map(str, why["loc"])) or "body"
            raise InfrastructureError(
                f"The server at {self._url} sent something other than a completion ({place}: {why['msg']})."
            ) from None
        served = _shown(completion.model), _shown(completion.system_fingerprint).replace(" ", "_")
        seconds = response.elapsed.total_seconds()
        return Answer(completion.choices[0], completion.usage or Counts(), seconds, body, *served)

    def _culprit(self, complaint: str, sent: Mapping[str, Any]) -> str:
        for name in _DISPENSABLE:
            if name in sent and re.search(rf"\b{name}\b", complaint):
                return name
        if self._has_answered:  # so the settings are right, and the other problems can go on
            raise InfrastructureError(f"The server refused this request ({complaint}).") from None
        raise UsageError(
            f"The server refused the request ({complaint}); check model.name and the other model options."
        ) from None

    def _failure(self, error: openai.APIError) -> Exception:
        if not isinstance(error, openai.APIStatusError):
            is_slow = isinstance(error.__cause__, httpx2.ReadTimeout)
            what = "did not answer within model.timeout" if is_slow else "is down"
            return InfrastructureError(f"The server at {self._url} {what}; check it and model.url, then run again.")
        status, complaint = error.status_code, self._complaint(error)
        if status in (401, 403):  # without the complaint, which often quotes a part of the key
            fix = "check OPENAI_API_KEY" if self._key else "set OPENAI_API_KEY"
            return UsageError(f"The server at {self._url} refused access to {self._name!r} (status {status}); {fix}.")
        if status in (404, 405, 501):
            return UsageError(
                f"The server at {self._url} has no such model or endpoint ({complaint}); "
                "check model.name, model.api, and that model.url ends in /v1."
            )
        if status in (400, 413, 422):
            if _TOO_LONG.search(f"{error.code} {complaint}"):
                return ContextOverflowError(f"The prompt is too long for the model ({complaint}).")
            return _RefusedError(complaint)
        return InfrastructureError(f"The server at {self._url} kept answering with status {status} ({complaint}).")

    def _complaint(self, error: openai.APIStatusError) -> str:
        body = error.body
        text = str(body.get("message") or body if isinstance(body, dict) else body)
        if error.param and error.param not in text:
            text = f"{error.param}: {text}"
        if self._key:
            edge = r"\b" if self._key.isalnum() and len(self._key) < 8 else ""  # a placeholder such as "x"
            text = re.sub(edge + re.escape(self._key) + edge, "[key]", text)
        return _shown(scrubbed(text)).rstrip(".")


def _json(response: httpx2.Response) -> Any:
    """Pydantic's own parser refuses half a surrogate pair. What is no JSON at all is left for it to refuse."""
    text = without_keys(response.content.decode(errors="replace"))
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _shown(said: object) -> str:
    return "".join(filter(str.isprintable, " ".join(str(said or "")[:_LONGEST_COMPLAINT].split())))
