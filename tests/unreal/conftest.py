import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from unreal_driving import driving
from unreal_host import build_host


@pytest.fixture(scope="session")
def host(request):
    return build_host(request.config.cache.mkdir("unreal-host"))


@pytest.fixture
def core(host, tmp_path):
    with driving(host, tmp_path) as driver:
        yield driver
