import os
from pathlib import Path

import pytest
from hypothesis import settings

from harness import Environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if "slow" in item.keywords])
        items[:] = [item for item in items if "slow" not in item.keywords]


def _given_folder(path, what):
    if path is None or not path.is_dir():
        (pytest.fail if os.environ.get("HARNESS_REQUIRE_DATA") else pytest.skip)(f"needs {what}; see docs/testing.md")
    return path.resolve()


@pytest.fixture(scope="session")
def data_dir():
    given = os.environ.get("HARNESS_DATA")
    return _given_folder(Path(given) if given else None, "the benchmark data in HARNESS_DATA")


@pytest.fixture(scope="session")
def recorded_dir(data_dir):
    return _given_folder(data_dir.parent / "recorded", "recorded model outputs beside HARNESS_DATA")


@pytest.fixture(autouse=True)
def own_response_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
async def sandbox():
    from harness.sandboxes import AutoLauncher

    async with AutoLauncher().open(Environment()) as running:
        yield running


@pytest.fixture
def harness(tmp_path, capsys):
    from tests.cli.driving import Harness, sorts_words
    from tests.models.mock_server import MockServer

    with MockServer(sorts_words) as server:
        yield Harness(tmp_path / "runs", server, capsys)
