"""HTTP, and what each failure means for a run. The `openai` SDK would double the start-up and the work of a request."""

import asyncio
import contextlib
import os
import re
import ssl
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import tenacity
from pydantic import ValidationError

from ...errors import ContextOverflowError, FilteredError, InfrastructureError, UsageError
from ...records.redaction import scrubbed, without_keys
from .complaints import Complaint, as_json
from .dialect import RefusedError
from .wire import SELF_HOSTED, Answer, Completion, Counts, ListedModel, Listing

_LONGEST_COMPLAINT = 300
_CLOCK_SECONDS = 5
_LONGEST_WAIT = 120
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_BACK_OFF = tenacity.wait_exponential(multiplier=0.4, max=8) + tenacity.wait_random(0, 0.2)


class _PassingError(InfrastructureError):
    """Worth another try, after `seconds` if the server asked for that."""

    def __init__(self, message: str, seconds: float = 0.0) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    said: Any


class Connection:
    def __init__(self, url: str, name: str, *, concurrency: int, retries: int, timeout: float) -> None:
        self._url, self._name = url, name
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has; set it again.")
        headers = {header: os.environ.get(variable, "").strip() for header, variable in _ACCOUNT_HEADERS.items()}
        headers |= {"Authorization": f"Bearer {self._key or 'none'}", "Accept": "application/json"}
        is_secure = urlsplit(url).scheme == "https"
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=concurrency, ssl=_trusted() if is_secure else True),
            headers={header: value for header, value in headers.items() if value},
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=min(timeout, 10)),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=_proxy_for(url),
        )
        self._slots = asyncio.Semaphore(concurrency)
        self._retries = retries
        self._no_credit = ""

    async def describe(self) -> dict[str, str]:
        """Facts for the record. Most servers refuse a wrong name when asked, but llama.cpp answers to any."""
        listed, now = await self._models()
        for model in listed:
            if self._name in (model.id, *model.aliases):
                # Where `created` is the time of the request, it says nothing about the weights.
                is_clock = model.owned_by in SELF_HOSTED or not isinstance(model.created, int | float)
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
            twice = tenacity.AsyncRetrying(stop=tenacity.stop_after_attempt(2), reraise=True)
            response: _Response = await twice(self._send, "/models")
            date = parsedate_tz(response.headers.get("date"))
            return Listing.model_validate(response.said).data, mktime_tz(date) if date else time.time()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise InfrastructureError(self._unreachable(error)) from None
        except (aiohttp.ClientError, TimeoutError, ValidationError):
            pass  # A key may be good for generating and not for listing, so only a request can tell.
        return [], 0.0

    async def complete(self, path: str, body: Mapping[str, Any]) -> Answer:
        """Raises `RefusedError` for a request that might be accepted in other words."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, _PassingError) and e.seconds <= _LONGEST_WAIT),
            stop=tenacity.stop_after_attempt(self._retries + 1),
            wait=_wait,
        )
        async with self._slots:
            try:
                return await retrying(self._post, path, body)
            except tenacity.RetryError as error:
                raise InfrastructureError(str(error.last_attempt.exception())) from None

    async def close(self) -> None:
        await self._session.close()

    async def _post(self, path: str, body: Mapping[str, Any]) -> Answer:
        if self._no_credit:
            raise UsageError(self._no_credit)
        began = time.monotonic()
        try:
            status, headers, said = await self._send(path, {"model": self._name, **body})
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _PassingError(self._unreachable(error)) from None  # the library's error holds the key
        seconds = time.monotonic() - began
        complaint = Complaint.within(said) if 200 <= status < 300 else Complaint.parse(status, said)
        if complaint is not None:
            if complaint.kind == "cut short":
                return Answer.cut_short(seconds, body)
            raise self._failure(complaint, headers)
        try:
            completion = Completion.model_validate(said)
        except ValidationError as error:
            why = error.errors()[0]
            place = ".".join(map(str, why["loc"])) or "body"
            raise InfrastructureError(
                f"The server at {self._url} sent something other than a completion ({place}: {why['msg']})."
            ) from None
        served = _shown(completion.model), _shown(completion.system_fingerprint).replace(" ", "_")
        return Answer(completion.choices[0], completion.usage or Counts(), seconds, body, *served)

    async def _send(self, path: str, body: Mapping[str, Any] | None = None) -> _Response:
        method = "GET" if body is None else "POST"
        async with self._session.request(method, self._url.rstrip("/") + path, json=body) as response:
            text = (await response.read()).decode(errors="replace")
        # Pydantic's own parser refuses half a surrogate pair. What is no JSON at all is left for it to refuse.
        return _Response(response.status, response.headers, as_json(without_keys(text)))

    def _unreachable(self, error: Exception) -> str:
        is_slow = not isinstance(error, aiohttp.ClientError)
        what = "did not answer within model.timeout" if is_slow else "is down"
        return f"The server at {self._url} {what}; check it and model.url, then run again."

    def _failure(self, complaint: Complaint, headers: Mapping[str, str]) -> Exception:
        server, status, message = f"The server at {self._url}", complaint.status, self._safe(complaint.message)
        match complaint.kind:
            case "no credit":
                self._no_credit = f"The account at {self._url} has no credit ({message}); add some, then run again."
                return UsageError(self._no_credit)
            case "filtered":
                return FilteredError(f"The server's content filter refused the prompt ({message}).")
            case "too long":
                return ContextOverflowError(f"The prompt is too long for the model ({message}).")
            case "no access":  # without the message, which often quotes a part of the key
                fix = "check OPENAI_API_KEY" if self._key else "set OPENAI_API_KEY"
                return UsageError(f"{server} refused access to {self._name!r} (status {status}); {fix}.")
            case "not found":
                return UsageError(
                    f"{server} has no such model or endpoint ({message}); "
                    "check model.name, model.api, and that model.url ends in /v1."
                )
            case "refused":
                return RefusedError(message, complaint)
        what = "an error" if status == 200 else f"status {status}"
        failure = f"{server} kept answering with {what} ({message})."
        if status in (200, 408, 409, 429) or status >= 500:
            return _PassingError(failure, _retry_after(headers))
        return InfrastructureError(failure)

    def _safe(self, text: str) -> str:
        if self._key:
            edge = r"\b" if self._key.isalnum() and len(self._key) < 8 else ""  # a placeholder such as "x"
            text = re.sub(edge + re.escape(self._key) + edge, "[key]", text)
        return _shown(scrubbed(text)).rstrip(".")


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return error.seconds if isinstance(error, _PassingError) and error.seconds > 0 else _BACK_OFF(state)


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after"))
    return mktime_tz(date) - time.time() if date else 0.0


def _trusted() -> ssl.SSLContext:
    """The system's certificates, on macOS too, unless SSL_CERT_FILE or SSL_CERT_DIR names others."""
    import httpx2

    return httpx2.create_ssl_context()


def _proxy_for(url: str) -> str | None:
    """Left to aiohttp, this would be looked up in a thread for every request, along with passwords in .netrc."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _shown(said: object) -> str:
    return "".join(filter(str.isprintable, " ".join(str(said or "")[:_LONGEST_COMPLAINT].split())))
