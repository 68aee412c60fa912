from functools import cache

import pytest

from harness import Environment, UsageError
from harness.sandboxes import ApptainerLauncher, DockerLauncher, NamespaceLauncher, UnconfinedLauncher

LAUNCHERS = {
    "docker": DockerLauncher,
    "namespace": NamespaceLauncher,
    "apptainer": ApptainerLauncher,
    "unconfined": UnconfinedLauncher,
}


@cache
def refusal(name):
    try:
        LAUNCHERS[name]().check()
    except UsageError as error:
        return str(error)
    return None


@pytest.fixture(scope="package", params=LAUNCHERS)
def launcher(request):
    """Each class of launcher that works here."""
    if reason := refusal(request.param):
        pytest.skip(reason)
    return LAUNCHERS[request.param]


@pytest.fixture(scope="package")
async def box(launcher):
    async with launcher(concurrency=2, sessions=4).open(Environment()) as running:
        yield running
