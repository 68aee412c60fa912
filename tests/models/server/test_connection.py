"""What the environment says about the way to a server."""

import shutil
import ssl
import subprocess

import pytest

from harness import InfrastructureError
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


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
async def test_a_certificate_must_be_trusted(monkeypatch, tmp_path):
    file = tmp_path / "own.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", file, "-out", file], check=True, capture_output=True)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), MockServer(lambda _: "4")
    context.load_cert_chain(file)
    server._http.socket = context.wrap_socket(server._http.socket, server_side=True)
    model = ServerModel(server.url.replace("http", "https"), "mock")
    with server:
        with pytest.raises(InfrastructureError):
            await model.start()
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        try:
            assert (await model.generate(asking())).text == "4"
        finally:
            await model.close()
