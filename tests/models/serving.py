"""Shorthands shared by the tests of the back ends."""

from contextlib import asynccontextmanager

from harness import Message, Request
from harness.models.server import ServerModel

from .mock_server import MockServer

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def asking(question="Q: What is 2 + 2?\nA:", max_tokens=50, **fields):
    return Request((Message("user", question),), max_tokens, **fields)


@asynccontextmanager
async def serving(script, mock=None, *, known=False, **options):
    """A `ServerModel` with `options`, and the mock behind it. A `known` one has shown that it does not think."""
    with MockServer(script, **(mock or {})) as server:
        model = ServerModel(server.url, **{"name": "mock", **options})
        try:
            if known:
                script, server.script = server.script, lambda _: "4"
                await model.generate(asking())
                server.script = script
                server.requests.clear()
            yield model, server
        finally:
            await model.close()
