"""What the environment says about the way to a server."""

import pytest

from harness.models.server import ServerModel
from tests.models.mock_server import MockServer
from tests.models.serving import asking, serving


async def test_the_organisation_and_project_to_bill_are_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.delenv("OPENAI_PROJECT_ID", raising=False)
    async with serving(lambda _: "4") as (model, server):
        await model.generate(asking())
    _, headers = server.last_call
    assert (headers["OpenAI-Organization"], headers["OpenAI-Project"]) == ("org-1", None)


@pytest.mark.parametrize(("bypassed", "answer"), [("", "proxy"), ("127.0.0.1", "server")])
async def test_a_proxy_is_used_unless_the_host_is_exempt(monkeypatch, bypassed, answer):
    with MockServer(lambda _: "server") as server, MockServer(lambda _: "proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", bypassed)
        monkeypatch.delenv("NO_PROXY", raising=False)
        model = ServerModel(server.url, "mock")
        try:
            assert (await model.generate(asking())).text == answer
        finally:
            await model.close()
