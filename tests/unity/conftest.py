import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from unity_host import build_host, driving


@pytest.fixture(scope="session")
def builds(request):
    return request.config.cache.mkdir("unity-host")


@pytest.fixture(scope="session")
def host(builds):
    return build_host(builds)


@pytest.fixture
def ask(host):
    with driving(host) as asking:
        yield asking


@pytest.fixture(scope="session")
def query(host):
    """For requests that leave nothing behind, and so can share a process."""
    with driving(host) as asking:
        yield asking
