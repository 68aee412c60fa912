"""An OpenAI-compatible server on loopback, with scripted replies, fixed latency and seeded faults.

    with MockServer(lambda body: "So the answer is 4.", latency=0.05, fault_rate=1 / 3) as server:
        ...  # model=server model.url={server.url} model.name=mock

    python -m tests.models.mock_server --reply "So the answer is 4."  # prints its URL, then serves

A word with the space before it counts as a token, and so does a newline.
"""

import argparse
import contextlib
import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

Body = dict[str, Any]


@dataclass(frozen=True)
class Raw:
    """An HTTP response, sent as it is. Status 0 drops the connection instead."""

    status: int = 200
    body: Body | list[Body] | str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None, **fields: Any) -> Raw:
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


DROPPED = Raw(0)
RATE_LIMITED = refusal(429, "Too many requests.", {"Retry-After": "0.01"})
BROKEN = refusal(500, "Internal error.", {"Retry-After": "0.01"})

Scripted = str | Body | Raw
"""What the model would write if no limit cut it, or a whole JSON reply, or a whole response."""


def prompt_of(body: Body) -> str:
    """All the text of a request, to either endpoint."""
    return (
        "\n".join(message["content"] or "" for message in body["messages"])
        if "messages" in body
        else str(body["prompt"])
    )


def tokens_of(text: str) -> list[str]:
    return re.findall(r"\n| ?\S+|\s", text)


def completion(body: Body, text: str) -> Body:
    """The reply of a server that honours the request's stops and token limit."""
    tokens = tokens_of(text)
    limit = body.get("max_tokens") or body.get("max_completion_tokens") or len(tokens)
    text, finish = "".join(tokens[:limit]), "length" if len(tokens) > limit else "stop"
    choice: Body = {"index": 0}
    if found := [(text.index(stop), stop) for stop in body.get("stop") or () if stop in text]:
        position, choice["stop_reason"] = min(found)
        text, finish = text[:position], "stop"
    choice |= {"message": {"role": "assistant", "content": text}} if "messages" in body else {"text": text}
    usage = {"prompt_tokens": len(prompt_of(body).split()), "completion_tokens": len(tokens_of(text))}
    return {"model": body["model"], "choices": [choice | {"finish_reason": finish}], "usage": usage}


class MockServer:
    """Answers from a list, in order, or from a function of the request's JSON body."""

    def __init__(
        self,
        script: Callable[[Body], Scripted] | Iterable[Scripted],
        *,
        latency: float = 0.0,
        fault_rate: float = 0.0,  # the share of replies that are a 429, a 500 or a dropped connection
        seed: int = 0,
        name: str = "mock",
        owner: str = "mock",  # as the list of models shows it
        key: str | None = None,
        port: int = 0,
    ) -> None:
        if callable(script):
            self.script = script
        else:
            replies = list(script)
            self.script = lambda _: replies.pop(0)
        self.latency, self.fault_rate, self.name, self.owner, self.key = latency, fault_rate, name, owner, key
        self.listed: Body = {}  # more fields of its entry in the list of models
        self.said: Body = {}  # and of each reply
        self.requests: list[Body] = []
        self.faults = self.in_flight = self.most_in_flight = 0
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._http = _Listener(("127.0.0.1", port), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    def respond(self, path: str, authorization: str, body: Body) -> Raw:
        if self.key is not None and authorization != f"Bearer {self.key}":
            return refusal(401, f"Incorrect API key provided: {authorization.removeprefix('Bearer ')}.")
        if path == "/v1/models":
            return Raw(200, {"object": "list", "data": [{"id": self.name, "owned_by": self.owner, **self.listed}]})
        if path not in ("/v1/chat/completions", "/v1/completions"):
            return refusal(404, "Not found.")
        if body["model"] != self.name:
            return refusal(404, f"The model `{body['model']}` does not exist.")
        with self._lock:
            self.requests.append(body)
            if self._random.random() < self.fault_rate:
                self.faults += 1
                return self._random.choice([RATE_LIMITED, BROKEN, DROPPED])
            scripted = self.script(body)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        time.sleep(self.latency)
        with self._lock:
            self.in_flight -= 1
        if isinstance(scripted, Raw):
            return scripted
        return Raw(200, completion(body, scripted) | self.said if isinstance(scripted, str) else scripted)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024
    mock: MockServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: _Listener

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a client that gave up
            super().handle()

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(size)
        response, self.server.mock.last_call = DROPPED, (self.path, self.headers)
        if len(sent) == size:
            response = self.server.mock.respond(
                urlsplit(self.path).path, self.headers["Authorization"] or "", json.loads(sent or "{}")
            )
        if response.status == 0:
            self.close_connection = True
            return
        payload = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response_only(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(payload)), **response.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve one fixed reply as the model 'mock', until interrupted.")
    parser.add_argument("--reply", default="So the answer is 4.")
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--fault-rate", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--port", type=int, default=0)
    options = vars(parser.parse_args())
    reply = options.pop("reply")
    with MockServer(lambda _: reply, **options) as server, contextlib.suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
