import pytest
from helpers import quick_negative
from paintover.serving.server import ANY_LOCAL_PORT, Server


@pytest.fixture
def server():
    with (server := Server(quick_negative(), ANY_LOCAL_PORT)).running():
        yield server
