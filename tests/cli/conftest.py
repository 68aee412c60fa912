import pytest

from tests.cli.driving import Harness, sorts_words
from tests.models.mock_server import MockServer


@pytest.fixture
def harness(tmp_path, capsys):
    with MockServer(sorts_words) as server:
        yield Harness(tmp_path / "runs", server, capsys)
