import pytest
from helpers import quick_negative
from paintover.serving.server import Server
from paintover.wire.addresses import ANY_LOCAL_PORT


@pytest.fixture
def server():
    with (server := Server(quick_negative(), ANY_LOCAL_PORT)).running():
        yield server
